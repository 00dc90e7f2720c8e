#include "command/asmdiff/report.h"

const char *const js_report_facts[] = {JS_FACT_PROGRAM, JS_FACT_RUNTIME, JS_FACT_JIT, JS_FACT_SETTING, NULL};

static void put_identity(const js_identity *identity, js_buffer *text) {
    js_buffer_put(text, identity->name);
    js_buffer_put(text, identity->signature ? identity->signature : "");
    if (identity->tier)
        js_buffer_printf(text, " [%s]", identity->tier);
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *js_report_title(const js_diff_entry *entry, js_buffer *text) {
    js_buffer_truncate(text, 0);
    const js_identity *a = js_diff_identity(entry);
    put_identity(a, text);
    if (!entry->bodies[JS_SIDE_B])
        return js_buffer_text(text);
    const js_identity *b = &entry->bodies[JS_SIDE_B]->identity;
    if (!same_text(a->name, b->name) || !same_text(a->signature, b->signature)) {
        js_buffer_put(text, " -> ");
        put_identity(b, text);
    } else if (!same_text(a->tier, b->tier)) {
        js_buffer_printf(text, " -> [%s]", b->tier ? b->tier : "no tier");
    }
    return js_buffer_text(text);
}

static const char *separator(const js_buffer *text, const char *between) {
    return text->size ? between : "";
}

const char *js_report_changes(const js_report *report, const js_diff_entry *entry, js_buffer *text) {
    js_buffer_truncate(text, 0);
    js_changes ignored = entry->changes & report->diff->ignored;
    if (entry->changed_count) {
        js_buffer_printf(text, "%" PRIu32 " changed: ", entry->changed_count);
        js_changes_print(entry->changes & ~ignored, text);
    }
    if (entry->unresolved_count)
        js_buffer_printf(text, "%s%" PRIu32 " unresolved", separator(text, "; "), entry->unresolved_count);
    if (ignored) {
        js_buffer_printf(text, "%signored: ", separator(text, "; "));
        js_changes_print(ignored, text);
    }
    if (entry->is_unstable)
        js_buffer_printf(text, "%sunstable in the baseline", separator(text, "; "));
    return js_buffer_text(text);
}

const char *js_report_growth(uint64_t a, uint64_t b, const char *unit, js_buffer *text) {
    js_buffer_truncate(text, 0);
    int64_t growth = (int64_t)(b - a);
    if (a && b && growth)
        js_buffer_printf(text, "%" PRIu64 " -> %" PRIu64 " %s (%+" PRId64 ", %+.2f%%)", a, b, unit, growth,
                         100.0 * (double)growth / (double)a);
    else
        js_buffer_printf(text, "%" PRIu64 " %s", a ? a : b, unit);
    return js_buffer_text(text);
}

const char *js_report_total(const js_diff *diff, size_t index, js_buffer *text) {
    enum { METHODS, SIZE, LENGTH, CHANGES };
    const js_diff_totals *totals = &diff->totals;
    const size_t *counts = totals->verdicts;
    js_buffer_truncate(text, 0);
    switch (index) {
    case METHODS:
        js_buffer_printf(text, "%zu same, %zu different, %zu unresolved, %zu only in A, %zu only in B",
                         counts[JS_VERDICT_SAME], counts[JS_VERDICT_DIFFERENT], counts[JS_VERDICT_UNRESOLVED],
                         counts[JS_VERDICT_ONLY_A], counts[JS_VERDICT_ONLY_B]);
        return "Methods:";
    case SIZE:
        js_report_growth(totals->bytes[JS_SIDE_A], totals->bytes[JS_SIDE_B], "bytes", text);
        js_buffer_put(text, " in the methods of both sides");
        return "Size:";
    case LENGTH:
        js_report_growth(totals->instructions[JS_SIDE_A], totals->instructions[JS_SIDE_B], "instructions",
                         text);
        return "Length:";
    case CHANGES:
        for (unsigned change = 0; change < JS_CHANGE_COUNT; change++)
            if (totals->changes[change])
                js_buffer_printf(text, "%s%s in %zu%s", separator(text, ", "), js_change_name(change),
                                 totals->changes[change], diff->ignored >> change & 1 ? " (ignored)" : "");
        return text->size ? "Changes:" : NULL;
    default:
        return NULL;
    }
}

const char *js_report_row_changes(const js_view_row *row, js_buffer *text) {
    js_buffer_truncate(text, 0);
    js_changes_print(row->changes, text);
    if (row->changes & JS_UNRESOLVED)
        js_buffer_printf(text, "%sunresolved", separator(text, ", "));
    return js_buffer_text(text);
}

const char *js_report_fact(const js_snapshot *side, const char *name, js_buffer *text) {
    js_buffer_truncate(text, 0);
    for (size_t i = 0; i < side->facts.count; i++)
        if (strcmp(side->facts.items[i].name, name) == 0)
            js_buffer_printf(text, "%s%s", separator(text, " "), side->facts.items[i].value);
    return js_buffer_text(text);
}

const char *js_report_caution(const js_diff *diff, size_t index, js_buffer *text) {
    JS_AUTO_BUFFER a = {0};
    JS_AUTO_BUFFER b = {0};
    js_buffer_truncate(text, 0);
    bool are_alike = strcmp(js_report_fact(diff->sides[JS_SIDE_A], JS_FACT_CAUTION, &a),
                            js_report_fact(diff->sides[JS_SIDE_B], JS_FACT_CAUTION, &b)) == 0;
    if (a.size && index-- == 0)
        js_buffer_printf(text, "in %s, %s", are_alike ? "both" : "A", a.data);
    else if (b.size && !are_alike && index-- == 0)
        js_buffer_printf(text, "in B, %s", b.data);
    else if (diff->comparer.is_renumbered && index-- == 0)
        js_buffer_put(text,
                      "the compiler renumbered lambdas or state machines, so those numbers are not compared");
    else if (diff->totals.unstable && index == 0)
        js_buffer_printf(text, "the code of %zu of the methods differs between the baseline's own runs",
                         diff->totals.unstable);
    return text->size ? text->data : NULL;
}
