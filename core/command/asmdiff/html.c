/* One page that needs no other file and loads nothing. */
#include "command/asmdiff/report.h"

#include "support/markup.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<title>asmdiff</title>\n";

static const char style[] =
    "<style>\n"
    ":root { color-scheme: light dark; --faint: #6b7280; --line: #8884; --red: #c62828; --green: #1b7f3b; }\n"
    "@media (prefers-color-scheme: dark) { :root { --faint: #9ca3af; --red: #ff8a80; --green: #69db8f; } }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 1500px; margin: 0 auto; padding: 8px 24px "
    "48px; }\n"
    "h2 { font-size: 18px; margin: 28px 0 6px; }\n"
    "section { scroll-margin-top: 56px; }\n"
    "table { border-collapse: collapse; width: 100%; table-layout: fixed; }\n"
    "td, th { text-align: left; vertical-align: top; padding: 2px 8px; overflow-wrap: anywhere; }\n"
    ".facts tr, .method { border-top: 1px solid var(--line); }\n"
    ".facts th:first-child { width: 6em; }\n"
    ".facts td, .row, .code { font: 13px/1.5 ui-monospace, monospace; }\n"
    ".warning { padding: 8px 12px; border-left: 4px solid #e6a700; background: #e6a70022; }\n"
    ".filters { position: sticky; top: 0; padding: 8px 0; background: Canvas; }\n"
    "input, select { font: inherit; padding: 4px 8px; }\n"
    "input { width: min(32em, 60%); }\n"
    ".method { content-visibility: auto; contain-intrinsic-size: auto 26px; }\n"
    ".row { display: grid; grid-template-columns: 2ch 7ch 16ch 3fr 1fr; gap: 0 1ch; padding: 3px 0; "
    "overflow-wrap: anywhere; }\n"
    ".row::before { content: ''; }\n"
    "summary.row { cursor: pointer; }\n"
    "summary.row::before { content: '\\25b8'; }\n"
    "[open] > summary.row::before { content: '\\25be'; }\n"
    "summary.row:hover { background: #8882; }\n"
    ".row b { text-align: right; }\n"
    ".row i, .code th, .code td:last-child { color: var(--faint); font-style: normal; font-weight: normal; "
    "}\n"
    ".larger { color: var(--red); } .smaller { color: var(--green); }\n"
    ".code { margin: 4px 0 14px; border: 1px solid var(--line); }\n"
    ".code td, .code th { padding: 0 6px; white-space: pre-wrap; }\n"
    ".lead { width: 14ch; } .note { width: 21ch; }\n"
    ".a { background: #f4433618; } .a mark { background: #f4433655; }\n"
    ".b { background: #2ea04318; } .b mark { background: #2ea04355; }\n"
    "mark { color: inherit; border-radius: 2px; }\n"
    ".fold td { background: #2196f314; text-align: center; }\n"
    "</style>\n";

static const char script[] =
    "<script>\n"
    "const search = document.getElementById('search'), change = document.getElementById('change');\n"
    "search.oninput = change.oninput = () => {\n"
    "  const wanted = search.value.toLowerCase();\n"
    "  for (const section of document.querySelectorAll('section')) {\n"
    "    for (const method of section.querySelectorAll('.method')) {\n"
    "      const [, , name, changes] = method.firstChild.children;\n"
    "      method.hidden = !name.textContent.toLowerCase().includes(wanted) ||\n"
    "                      !changes.textContent.includes(change.value);\n"
    "    }\n"
    "    section.hidden = !section.querySelector('.method:not([hidden])');\n"
    "  }\n"
    "};\n"
    "</script>\n";

static void put_element(js_output *out, const char *opening, const char *text, const char *closing) {
    js_buffer_put(&out->pending, opening);
    js_markup_text(&out->pending, text, strlen(text));
    js_buffer_put(&out->pending, closing);
}

static void put_cell(js_output *out, const js_view_row *row, unsigned side) {
    const js_view_cell *cell = &row->cells[side];
    if (!cell->text) {
        js_output_printf(out, "<th><td>");
        return;
    }
    js_output_printf(out, "<th>%04" PRIx32 " %s%s<td%s>", cell->offset, cell->label, *cell->label ? ":" : "",
                     !row->changes       ? ""
                     : side == JS_SIDE_A ? " class=a"
                                         : " class=b");
    for (size_t position = 0, length; cell->text[position]; position += length) {
        bool is_marked;
        length = js_view_piece(cell, position, &is_marked);
        js_buffer_put(&out->pending, is_marked ? "<mark>" : "");
        js_markup_text(&out->pending, cell->text + position, length);
        js_buffer_put(&out->pending, is_marked ? "</mark>" : "");
    }
}

static bool put_listing(const js_report *report, const js_diff_entry *entry, js_output *out,
                        js_error *error) {
    JS_AUTO_BUFFER text = {0};
    JS_AUTO_VIEW view = {0};
    if (!js_view_build(&view, report->diff, entry, report->style, error))
        return false;
    js_output_printf(out, "<table class=code><col class=lead><col><col class=lead><col><col class=note>\n");
    for (size_t start = 0, end; start < view.rows.count; start = end) {
        end = js_view_run_end(&view, start);
        if (view.rows.items[start].is_folded) {
            js_output_printf(out, "<tr class=fold><td colspan=5>%zu lines alike</tr>\n", end - start);
            continue;
        }
        for (const js_view_row *row = &view.rows.items[start]; row < view.rows.items + end; row++) {
            js_output_printf(out, "<tr>");
            put_cell(out, row, JS_SIDE_A);
            put_cell(out, row, JS_SIDE_B);
            js_output_printf(out, "<td>%s</tr>\n", js_report_row_changes(row, &text));
        }
    }
    js_output_printf(out, "</table>");
    return true;
}

static bool put_method(const js_report *report, const js_diff_entry *entry, bool has_listing, js_output *out,
                       js_error *error) {
    JS_AUTO_BUFFER text = {0};
    int64_t growth = js_diff_growth(entry);
    if (has_listing)
        js_output_printf(
            out, "<details class=method%s><summary class=row>",
            report->is_detailed || report->diff->totals.verdicts[JS_VERDICT_DIFFERENT] == 1 ? " open" : "");
    else
        js_output_printf(out, "<div class=method><div class=row>");
    js_output_printf(out, "<b%s>%+" PRId64 "</b><i>%" PRId64 " &rarr; %" PRId64 "</i>",
                     !growth      ? ""
                     : growth > 0 ? " class=larger"
                                  : " class=smaller",
                     growth, js_diff_size(entry, JS_SIDE_A), js_diff_size(entry, JS_SIDE_B));
    put_element(out, "<span>", js_report_title(entry, &text), "</span>");
    put_element(out, "<i>", js_report_changes(report, entry, &text),
                has_listing ? "</i></summary>" : "</i></div>");
    if (has_listing && !put_listing(report, entry, out, error))
        return false;
    js_output_printf(out, "%s\n", has_listing ? "</details>" : "</div>");
    return true;
}

static bool put_section(const js_report *report, js_section section, const js_ranking *ranking,
                        js_output *out, js_error *error) {
    js_output_printf(out, "<section id=s%d><h2>%s (%zu)</h2>\n", (int)section, js_section_title(section),
                     ranking->count);
    if (ranking->count > report->top)
        js_output_printf(out, "<p>The first %zu have their code here; <code>--top N</code> adds more.\n",
                         report->top);
    for (size_t i = 0; i < ranking->count; i++)
        if (!put_method(report, ranking->items[i], i < report->top, out, error))
            return false;
    js_output_printf(out, "</section>\n");
    return true;
}

static void put_summary(const js_diff *diff, js_output *out) {
    JS_AUTO_BUFFER text = {0};
    JS_AUTO_BUFFER other = {0};
    put_element(out, "<h1>asmdiff</h1>\n<table class=facts><tr><th><th>A: ", diff->labels[JS_SIDE_A], "");
    put_element(out, "<th>B: ", diff->labels[JS_SIDE_B], "\n");
    for (const char *const *fact = js_report_facts; *fact; fact++) {
        js_report_fact(diff->sides[JS_SIDE_A], *fact, &text);
        js_report_fact(diff->sides[JS_SIDE_B], *fact, &other);
        if (!text.size && !other.size)
            continue;
        put_element(out, "<tr><th>", *fact, "");
        put_element(out, "<td>", js_buffer_text(&text), "");
        put_element(out, "<td>", js_buffer_text(&other), "\n");
    }
    js_output_printf(out, "</table>\n");
    for (size_t i = 0; js_report_caution(diff, i, &text); i++)
        put_element(out, "<p class=warning>Warning: ", text.data, "</p>\n");
    const char *heading;
    for (size_t i = 0; (heading = js_report_total(diff, i, &text)); i++) {
        put_element(out, i ? "<br><b>" : "<p><b>", heading, "</b> ");
        put_element(out, "", js_buffer_text(&text), "\n");
    }
}

static void put_filters(const js_ranking rankings[JS_SECTION_COUNT], js_output *out) {
    js_output_printf(out, "<div class=filters><input id=search type=search placeholder=\"Filter by name\" "
                          "aria-label=\"Filter by name\">\n"
                          "<select id=change aria-label=\"Class of change\"><option value=\"\">any change\n");
    for (unsigned change = 0; change < JS_CHANGE_COUNT; change++)
        js_output_printf(out, "<option>%s\n", js_change_name(change));
    js_output_printf(out, "</select>\n");
    for (js_section section = 0; section < JS_SECTION_COUNT; section++)
        if (rankings[section].count)
            js_output_printf(out, "&ensp;<a href=\"#s%d\">%s</a>\n", (int)section, js_section_title(section));
    js_output_printf(out, "</div>\n");
}

bool js_report_html(const js_report *report, js_output *out, js_error *error) {
    js_ranking rankings[JS_SECTION_COUNT] = {{0}};
    bool done = true;
    for (js_section section = 0; section < JS_SECTION_COUNT; section++)
        done = done && js_diff_rank(report->diff, section, &rankings[section], error);
    js_output_printf(out, "%s%s", head, style);
    put_summary(report->diff, out);
    put_filters(rankings, out);
    for (js_section section = 0; section < JS_SECTION_COUNT; section++) {
        if (done && rankings[section].count)
            done = put_section(report, section, &rankings[section], out, error);
        free(rankings[section].items);
    }
    js_output_printf(out, "%s</html>\n", script);
    return done;
}
