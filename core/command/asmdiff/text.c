#include "command/asmdiff/report.h"

enum {
    LEAD_WIDTH = 13, /* an offset and a label */
    GUTTER_WIDTH = 3,
    NOTE_WIDTH = 11,
    NARROWEST_COLUMN = 24,
    WRAP_INDENT = 8,
    NOTE_COLUMN = 52,
};

static const js_style side_styles[JS_SIDES] = {JS_STYLE_WARNING, JS_STYLE_ADDED};

static void end_line(js_output *out) {
    js_output_trim(out);
    js_output_printf(out, "\n");
}

static bool continues_character(char byte) {
    return ((uint8_t)byte & 0xc0) == 0x80;
}

/* Prints up to `width` characters from `*position` and moves that on; gives how many. */
static size_t print_text(js_output *out, const js_view_cell *cell, unsigned side, size_t *position,
                         size_t width) {
    size_t printed = 0;
    while (cell->text[*position] && printed < width) {
        bool is_marked;
        const char *piece = cell->text + *position;
        size_t length = js_view_piece(cell, *position, &is_marked), taken = 0;
        for (; taken < length && (printed < width || continues_character(piece[taken])); taken++)
            printed += !continues_character(piece[taken]);
        js_output_styled(out, is_marked ? side_styles[side] : JS_STYLE_PLAIN, "%.*s", (int)taken, piece);
        *position += taken;
    }
    return printed;
}

static void print_lead(js_output *out, const js_view_cell *cell) {
    js_output_styled(out, JS_STYLE_FAINT, "%04" PRIx32, cell->offset);
    int used = (cell->offset > UINT16_MAX) + (cell->offset >> 20 != 0) + (int)strlen("0000 :");
    int room = LEAD_WIDTH - used - (int)strlen(cell->label);
    js_output_printf(out, " %s%s%*s", cell->label, *cell->label ? ":" : " ", JS_MAX(room, 1), "");
}

static void print_note(js_output *out, const js_view_row *row) {
    JS_AUTO_BUFFER text = {0};
    /* The sign says enough about a line that was added or removed. */
    if (row->changes && row->cells[JS_SIDE_A].text && row->cells[JS_SIDE_B].text)
        js_output_styled(out, JS_STYLE_FAINT, " ; %s", js_report_row_changes(row, &text));
}

static void print_fold(js_output *out, size_t count) {
    js_output_styled(out, JS_STYLE_FAINT, "@@ %zu lines alike @@", count);
    end_line(out);
}

static void print_unified_line(js_output *out, const js_view_row *row, unsigned side, char sign) {
    const js_view_cell *cell = &row->cells[side];
    if (!cell->text)
        return;
    js_output_styled(out, row->changes ? side_styles[side] : JS_STYLE_PLAIN, "%c ", sign);
    print_lead(out, cell);
    size_t position = 0, printed = print_text(out, cell, side, &position, SIZE_MAX);
    js_output_printf(out, "%*s", printed < NOTE_COLUMN ? (int)(NOTE_COLUMN - printed) : 0, "");
    if (side == JS_SIDE_B)
        print_note(out, row);
    end_line(out);
}

void js_report_unified(const js_view *view, js_output *out) {
    for (size_t start = 0, end; start < view->rows.count; start = end) {
        end = js_view_run_end(view, start);
        const js_view_row *first = &view->rows.items[start], *last = &view->rows.items[end - 1];
        if (first->is_folded) {
            print_fold(out, end - start);
            continue;
        }
        for (const js_view_row *row = first; row <= last && first->changes; row++)
            print_unified_line(out, row, JS_SIDE_A, '-');
        for (const js_view_row *row = first; row <= last; row++)
            if (first->changes)
                print_unified_line(out, row, JS_SIDE_B, '+');
            else
                print_unified_line(out, row, row->cells[JS_SIDE_B].text ? JS_SIDE_B : JS_SIDE_A, ' ');
    }
}

static char gutter_sign(const js_view_row *row) {
    if (!row->changes)
        return ' ';
    if (!row->cells[JS_SIDE_A].text || !row->cells[JS_SIDE_B].text)
        return row->cells[JS_SIDE_A].text ? '<' : '>';
    return row->changes == JS_UNRESOLVED ? '?' : '|';
}

/* Long text wraps, because the change may be at its end. */
static void print_side_by_side_row(js_output *out, const js_view_row *row, const size_t widths[JS_SIDES]) {
    size_t positions[JS_SIDES] = {0};
    for (bool is_first = true, has_more = true; has_more; is_first = false) {
        has_more = false;
        for (unsigned side = 0; side < JS_SIDES; side++) {
            const js_view_cell *cell = &row->cells[side];
            size_t room = widths[side] - (is_first ? 0 : WRAP_INDENT);
            if (cell->text && is_first)
                print_lead(out, cell);
            else
                js_output_printf(out, "%*s", LEAD_WIDTH + (is_first ? 0 : WRAP_INDENT), "");
            size_t printed = cell->text ? print_text(out, cell, side, &positions[side], room) : 0;
            has_more |= cell->text && cell->text[positions[side]];
            js_output_printf(out, "%*s", (int)(room - printed), "");
            if (side == JS_SIDE_A)
                js_output_printf(out, " %c ", gutter_sign(row));
        }
        if (is_first)
            print_note(out, row);
        end_line(out);
    }
}

static void print_side_by_side(const js_view *view, size_t width, js_output *out) {
    size_t fixed = JS_SIDES * LEAD_WIDTH + GUTTER_WIDTH + NOTE_WIDTH + 1;
    size_t widest = JS_MAX(width > fixed ? (width - fixed) / JS_SIDES : 0, NARROWEST_COLUMN);
    size_t widths[JS_SIDES] = {NARROWEST_COLUMN, NARROWEST_COLUMN};
    for (size_t i = 0; i < view->rows.count; i++)
        for (unsigned side = 0; side < JS_SIDES; side++)
            if (view->rows.items[i].cells[side].text && !view->rows.items[i].is_folded)
                widths[side] = JS_MAX(widths[side], strnlen(view->rows.items[i].cells[side].text, widest));
    for (size_t start = 0, end; start < view->rows.count; start = end) {
        end = js_view_run_end(view, start);
        if (view->rows.items[start].is_folded)
            print_fold(out, end - start);
        else
            for (size_t i = start; i < end; i++)
                print_side_by_side_row(out, &view->rows.items[i], widths);
    }
}

static bool print_method(const js_report *report, const js_diff_entry *entry, js_output *out,
                         js_error *error) {
    JS_AUTO_BUFFER text = {0};
    JS_AUTO_VIEW view = {0};
    end_line(out);
    js_output_safe(out, JS_STYLE_FUNCTION, js_report_title(entry, &text));
    js_output_printf(
        out, "\n%s: %s", js_verdict_name(entry->verdict),
        js_report_growth(js_diff_size(entry, JS_SIDE_A), js_diff_size(entry, JS_SIDE_B), "bytes", &text));
    if (*js_report_changes(report, entry, &text))
        js_output_printf(out, "; %s", text.data);
    end_line(out);
    if (!js_view_build(&view, report->diff, entry, report->style, error))
        return false;
    if (report->is_unified)
        js_report_unified(&view, out);
    else
        print_side_by_side(&view, report->width, out);
    return true;
}

static void print_sides(const js_report *report, js_output *out) {
    const js_diff *diff = report->diff;
    JS_AUTO_BUFFER text = {0};
    for (unsigned side = 0; side < JS_SIDES; side++) {
        js_output_printf(out, "%c: ", 'A' + side);
        js_output_safe(out, JS_STYLE_FILE, diff->labels[side]);
        end_line(out);
        for (const char *const *fact = js_report_facts; *fact && !report->is_detailed; fact++) {
            if (!*js_report_fact(diff->sides[side], *fact, &text))
                continue;
            js_output_styled(out, JS_STYLE_PLAIN, "   %-8s %s", *fact, text.data);
            end_line(out);
        }
    }
    for (size_t i = 0; js_report_caution(diff, i, &text); i++) {
        js_output_styled(out, JS_STYLE_WARNING, "warning: %s", text.data);
        end_line(out);
    }
}

static void print_totals(const js_diff *diff, js_output *out) {
    JS_AUTO_BUFFER text = {0};
    end_line(out);
    const char *heading;
    for (size_t i = 0; (heading = js_report_total(diff, i, &text)); i++)
        js_output_printf(out, "%-9s %s\n", heading, js_buffer_text(&text));
}

static void print_section(const js_report *report, js_section section, const js_ranking *ranking,
                          js_output *out) {
    JS_AUTO_BUFFER text = {0};
    size_t shown = JS_MIN(ranking->count, report->top);
    end_line(out);
    js_output_styled(out, JS_STYLE_HEADING, "%s (%zu)", js_section_title(section), ranking->count);
    end_line(out);
    for (size_t i = 0; i < shown; i++) {
        const js_diff_entry *entry = ranking->items[i];
        js_output_printf(out, "%+7" PRId64 " %6" PRId64 " -> %-6" PRId64 " ", js_diff_growth(entry),
                         js_diff_size(entry, JS_SIDE_A), js_diff_size(entry, JS_SIDE_B));
        js_output_safe(out, JS_STYLE_FUNCTION, js_report_title(entry, &text));
        js_output_styled(out, JS_STYLE_FAINT, "  %s", js_report_changes(report, entry, &text));
        end_line(out);
    }
    if (shown < ranking->count)
        js_output_printf(out, "        and %zu more; --top N shows them\n", ranking->count - shown);
}

bool js_report_text(const js_report *report, js_output *out, js_error *error) {
    print_sides(report, out);
    if (report->is_detailed) {
        for (size_t i = 0; i < report->diff->entries.count; i++)
            if (!print_method(report, &report->diff->entries.items[i], out, error))
                return false;
        return true;
    }
    print_totals(report->diff, out);
    JS_AUTO_FREE js_ranking ranking = {0};
    for (js_section section = 0; section < JS_SECTION_COUNT; section++) {
        if (!js_diff_rank(report->diff, section, &ranking, error))
            return false;
        if (ranking.count)
            print_section(report, section, &ranking, out);
    }
    return true;
}
