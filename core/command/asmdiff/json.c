#include "command/asmdiff/report.h"

static json_t *changes_json(js_changes changes) {
    json_t *names = json_array();
    for (unsigned change = 0; change < JS_CHANGE_COUNT; change++)
        if (changes >> change & 1)
            json_array_append_new(names, json_string_nocheck(js_change_name(change)));
    return names;
}

static json_t *side_json(const js_diff *diff, unsigned side) {
    const js_snapshot *snapshot = diff->sides[side];
    json_t *settings = json_array();
    for (size_t i = 0; i < snapshot->facts.count; i++)
        if (strcmp(snapshot->facts.items[i].name, JS_FACT_SETTING) == 0)
            json_array_append_new(settings, js_json_text(snapshot->facts.items[i].value));
    return json_pack("{so ss so so so so}", "source", js_json_text(diff->labels[side]), "cpu",
                     diff->comparer.cpu->name, "program",
                     js_json_text(js_snapshot_fact(snapshot, JS_FACT_PROGRAM)), "runtime",
                     js_json_text(js_snapshot_fact(snapshot, JS_FACT_RUNTIME)), "jit",
                     js_json_text(js_snapshot_fact(snapshot, JS_FACT_JIT)), "settings", settings);
}

static json_t *totals_json(const js_diff_totals *totals) {
    json_t *changes = json_object();
    for (unsigned change = 0; change < JS_CHANGE_COUNT; change++)
        json_object_set_new(changes, js_change_name(change),
                            json_integer((json_int_t)totals->changes[change]));
    json_t *result = json_pack("{sI sI sI sI so}", "size_a", (json_int_t)totals->bytes[JS_SIDE_A], "size_b",
                               (json_int_t)totals->bytes[JS_SIDE_B], "instructions_a",
                               (json_int_t)totals->instructions[JS_SIDE_A], "instructions_b",
                               (json_int_t)totals->instructions[JS_SIDE_B], "changes", changes);
    for (js_verdict verdict = 0; verdict < JS_VERDICT_COUNT; verdict++)
        json_object_set_new(result, js_verdict_name(verdict),
                            json_integer((json_int_t)totals->verdicts[verdict]));
    return result;
}

static json_t *cell_json(const js_view_cell *cell) {
    if (!cell->text)
        return json_null();
    json_t *changed = json_array();
    for (unsigned i = 0; i < JS_VIEW_PARTS; i++) {
        const uint32_t *part = cell->parts[i];
        if ((cell->marked >> i & 1) && part[0] < part[1])
            json_array_append_new(changed, json_stringn(cell->text + part[0], part[1] - part[0]));
    }
    return json_pack("{sI ss? ss so}", "offset", (json_int_t)cell->offset, "label",
                     *cell->label ? cell->label : NULL, "text", cell->text, "changed", changed);
}

static json_t *rows_json(const js_view *view) {
    json_t *rows = json_array();
    for (size_t i = 0; i < view->rows.count; i++) {
        const js_view_row *row = &view->rows.items[i];
        if (!row->is_folded)
            json_array_append_new(rows, json_pack("{so so so sb}", "a", cell_json(&row->cells[JS_SIDE_A]),
                                                  "b", cell_json(&row->cells[JS_SIDE_B]), "changes",
                                                  changes_json(row->changes), "unresolved",
                                                  (row->changes & JS_UNRESOLVED) != 0));
    }
    return rows;
}

static void put_side_fields(js_output *out, const js_diff_entry *entry, unsigned side) {
    const js_body *body = entry->bodies[side];
    char letter = (char)('a' + side);
    if (!body) {
        js_output_printf(out, ", \"size_%c\": null, \"instructions_%c\": null, \"tier_%c\": null", letter,
                         letter, letter);
        return;
    }
    js_output_printf(out, ", \"size_%c\": %zu, \"instructions_%c\": %" PRIu32 ", \"tier_%c\": ", letter,
                     body->code.size, letter, entry->instruction_counts[side], letter);
    js_output_json_text(out, "", body->identity.tier);
}

/* Streamed, since an object for each of a hundred thousand methods would take longer than comparing them. */
static bool put_method(const js_report *report, const js_diff_entry *entry, js_output *out, js_error *error) {
    const js_identity *identity = js_diff_identity(entry);
    js_output_json_text(out, "{\"name\": ", identity->name);
    js_output_json_text(out, ", \"signature\": ", identity->signature);
    js_output_json_text(out, ", \"assembly\": ", identity->assembly);
    if (entry->bodies[JS_SIDE_B] && strcmp(entry->bodies[JS_SIDE_B]->identity.name, identity->name) != 0)
        js_output_json_text(out, ", \"name_b\": ", entry->bodies[JS_SIDE_B]->identity.name);
    put_side_fields(out, entry, JS_SIDE_A);
    put_side_fields(out, entry, JS_SIDE_B);
    js_output_printf(out,
                     ", \"verdict\": \"%s\", \"changed\": %" PRIu32 ", \"unresolved\": %" PRIu32
                     ", \"unstable\": %s, \"changes\": ",
                     js_verdict_name(entry->verdict), entry->changed_count, entry->unresolved_count,
                     entry->is_unstable ? "true" : "false");
    js_output_json_part(out, changes_json(entry->changes));
    if (report->is_detailed) {
        JS_AUTO_VIEW view = {0};
        if (!js_view_build(&view, report->diff, entry, report->style, error))
            return false;
        js_output_printf(out, ", \"lines\": ");
        js_output_json_part(out, rows_json(&view));
    }
    js_output_printf(out, "}");
    return true;
}

bool js_report_json(const js_report *report, js_output *out, js_error *error) {
    const js_diff *diff = report->diff;
    JS_AUTO_BUFFER text = {0};
    json_t *warnings = json_array();
    for (size_t i = 0; js_report_caution(diff, i, &text); i++)
        json_array_append_new(warnings, js_json_text(text.data));
    js_output_json_part(out, json_pack("{so so so so so}", "a", side_json(diff, JS_SIDE_A), "b",
                                       side_json(diff, JS_SIDE_B), "warnings", warnings, "ignored",
                                       changes_json(diff->ignored), "totals", totals_json(&diff->totals)));
    /* Reopens the object. */
    js_buffer_truncate(&out->pending, out->pending.size - 1);
    js_output_printf(out, ", \"methods\": [");
    for (size_t i = 0; i < diff->entries.count; i++) {
        js_output_printf(out, "%s\n", i ? "," : "");
        if (!put_method(report, &diff->entries.items[i], out, error))
            return false;
    }
    js_output_printf(out, "]}\n");
    return true;
}
