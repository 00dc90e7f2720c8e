/* GitHub's Markdown. A target's text appears only as code, where it cannot link, mention or format. */
#include "command/asmdiff/report.h"

#include "support/markup.h"
#include "support/utf8.h"

enum { COMMENT_LIMIT = 64000 /* GitHub takes 65,536 characters */, NAME_LIMIT = 300 };

static void put_code(js_output *out, const char *text, bool in_table) {
    JS_AUTO_BUFFER safe = {0};
    js_text_printable(&safe, text, strnlen(text, NAME_LIMIT));
    js_buffer_put(&safe, strlen(text) > NAME_LIMIT ? "..." : "");
    size_t fence = 1;
    for (size_t i = 0, run = 0; i < safe.size; i++) {
        run = safe.data[i] == '`' ? run + 1 : 0;
        fence = JS_MAX(fence, run + 1);
    }
    for (size_t i = 0; i < fence; i++)
        js_buffer_put(&out->pending, "`");
    js_buffer_put(&out->pending, " ");
    for (size_t i = 0; i < safe.size; i++) {
        js_buffer_put(&out->pending, in_table && safe.data[i] == '|' ? "\\" : "");
        js_buffer_append(&out->pending, &safe.data[i], 1);
    }
    js_buffer_put(&out->pending, " ");
    for (size_t i = 0; i < fence; i++)
        js_buffer_put(&out->pending, "`");
}

static void put_fact_row(js_output *out, const char *name, const char *a, const char *b) {
    if (!*a && !*b)
        return;
    const char *values[JS_SIDES] = {a, b};
    js_output_printf(out, "| %s |", name);
    for (unsigned side = 0; side < JS_SIDES; side++) {
        js_output_printf(out, " ");
        if (*values[side])
            put_code(out, values[side], true);
        js_output_printf(out, " |");
    }
    js_output_printf(out, "\n");
}

static void put_summary(const js_diff *diff, js_output *out) {
    JS_AUTO_BUFFER text = {0};
    JS_AUTO_BUFFER other = {0};
    js_output_printf(out, "## Generated code\n\n| | A | B |\n|---|---|---|\n");
    put_fact_row(out, "source", diff->labels[JS_SIDE_A], diff->labels[JS_SIDE_B]);
    for (const char *const *fact = js_report_facts; *fact; fact++)
        put_fact_row(out, *fact, js_report_fact(diff->sides[JS_SIDE_A], *fact, &text),
                     js_report_fact(diff->sides[JS_SIDE_B], *fact, &other));
    for (size_t i = 0; js_report_caution(diff, i, &text); i++) {
        js_output_printf(out, "\n> **Warning:** ");
        put_code(out, text.data, false);
        js_output_printf(out, "\n");
    }
    const char *heading;
    for (size_t i = 0; (heading = js_report_total(diff, i, &text)); i++)
        js_output_printf(out, "%s- **%s** %s\n", i ? "" : "\n", heading, js_buffer_text(&text));
}

static void put_section(const js_report *report, js_section section, const js_ranking *ranking,
                        js_output *out) {
    JS_AUTO_BUFFER text = {0};
    size_t shown = JS_MIN(ranking->count, report->top);
    js_output_printf(out, "\n### %s (%zu)\n\n| bytes | A | B | method | changes |\n|--:|--:|--:|---|---|\n",
                     js_section_title(section), ranking->count);
    for (size_t i = 0; i < shown; i++) {
        const js_diff_entry *entry = ranking->items[i];
        js_output_printf(out, "| %+" PRId64 " | %" PRId64 " | %" PRId64 " | ", js_diff_growth(entry),
                         js_diff_size(entry, JS_SIDE_A), js_diff_size(entry, JS_SIDE_B));
        put_code(out, js_report_title(entry, &text), true);
        js_output_printf(out, " | %s |\n", js_report_changes(report, entry, &text));
    }
    if (shown < ranking->count)
        js_output_printf(out, "| | | | and %zu more | |\n", ranking->count - shown);
}

/* No line of a unified view can end the fence, because each has a sign and an offset first. */
static bool put_listing(const js_report *report, const js_diff_entry *entry, js_output *out,
                        js_error *error) {
    JS_AUTO_BUFFER text = {0};
    JS_AUTO_VIEW view = {0};
    if (!js_view_build(&view, report->diff, entry, report->style, error))
        return false;
    js_report_title(entry, &text);
    js_output_printf(out, "\n<details%s><summary><code>", report->is_detailed ? " open" : "");
    js_markup_text(&out->pending, js_buffer_text(&text), text.size);
    js_output_printf(out, "</code></summary>\n\n```diff\n");
    js_report_unified(&view, out);
    js_output_printf(out, "```\n\n</details>\n");
    return true;
}

/* Those that fit in a comment, unless they were asked for by name. */
static bool put_listings(const js_report *report, const js_ranking *listed, js_output *out, js_error *error) {
    size_t omitted = 0;
    for (size_t i = 0; i < listed->count; i++) {
        size_t size = out->pending.size;
        if (!put_listing(report, listed->items[i], out, error))
            return false;
        if (out->pending.size > COMMENT_LIMIT && !report->is_detailed) {
            js_buffer_truncate(&out->pending, size);
            omitted++;
        }
    }
    if (omitted)
        js_output_printf(out, "\nThe code of %zu of these methods is left out, to fit in a comment.\n",
                         omitted);
    return true;
}

bool js_report_markdown(const js_report *report, js_output *out, js_error *error) {
    /* A listing may have to be taken back. */
    out->held = true;
    put_summary(report->diff, out);
    JS_AUTO_FREE js_ranking ranking = {0};
    JS_AUTO_FREE js_ranking listed = {0};
    for (js_section section = 0; section < JS_SECTION_COUNT; section++) {
        if (!js_diff_rank(report->diff, section, &ranking, error))
            return false;
        if (ranking.count)
            put_section(report, section, &ranking, out);
        bool has_listings = report->is_detailed || section <= JS_SECTION_EQUAL_SIZE;
        for (size_t i = 0; has_listings && i < JS_MIN(ranking.count, report->top); i++)
            if (!js_vector_push(&listed, ranking.items[i]))
                return js_fail_memory(error);
    }
    return put_listings(report, &listed, out, error);
}
