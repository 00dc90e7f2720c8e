#include "diff/view.h"

#include "support/utf8.h"

enum { SHOWN_BYTES = 16 };

typedef struct viewer {
    js_view *view;
    const js_comparer *comparer;
    js_syntax syntax;
    const char **labels[JS_SIDES]; /* for each item, or NULL */
    js_buffer text, names[JS_OPERAND_LIMIT];
    bool failed;
} viewer;

void js_view_deinit(js_view *view) {
    free(view->rows.items);
    js_arena_deinit(&view->arena);
    *view = (js_view){0};
}

/* Items of one rank share a number. A side has several only where code was inserted, and those get suffixes.
 */
static bool name_labels(viewer *job) {
    const js_comparer *comparer = job->comparer;
    js_arena *arena = &job->view->arena;
    for (unsigned side = 0; side < JS_SIDES; side++) {
        const js_sequence *sequence = &comparer->sides[side];
        job->labels[side] = js_arena_alloc(arena, sequence->items.count, sizeof(const char *));
        if (!job->labels[side])
            return false;
        for (size_t i = 0; i < sequence->targets.count; i++)
            job->labels[side][sequence->targets.items[i]] = "";
    }
    unsigned number = 0, uses[JS_SIDES] = {0};
    uint32_t last_rank = UINT32_MAX;
    for (size_t i = 0; i < comparer->steps.count * JS_SIDES; i++) {
        unsigned side = i % JS_SIDES;
        uint32_t item = comparer->steps.items[i / JS_SIDES].items[side];
        if (item == JS_NO_ITEM || !job->labels[side][item])
            continue;
        if (comparer->ranks[side].items[item] != last_rank) {
            last_rank = comparer->ranks[side].items[item];
            number++;
            uses[JS_SIDE_A] = uses[JS_SIDE_B] = 0;
        }
        job->labels[side][item] = uses[side] ? js_arena_format(arena, "L%u.%u", number, uses[side])
                                             : js_arena_format(arena, "L%u", number);
        if (!job->labels[side][item])
            return false;
        uses[side]++;
    }
    return true;
}

static const char *target_label(const viewer *job, unsigned side, const js_term *term, size_t index) {
    return job->labels[side][job->comparer->sides[side].targets.items[term->value + index]];
}

/* What stands in place of the operand's number, or NULL. */
static const char *name_term(const viewer *job, unsigned side, const js_term *term, js_buffer *name) {
    js_buffer_truncate(name, 0);
    if (term->meaning == JS_MEANS_LABELS) {
        bool is_table = term->reference && term->reference->kind == JS_REFERENT_TABLE;
        for (size_t i = 0; i < term->target_count; i++)
            js_buffer_printf(name, "%s%s",
                             i          ? ", "
                             : is_table ? "table("
                                        : "",
                             target_label(job, side, term, i));
        js_buffer_put(name, is_table ? ")" : "");
    } else if (term->reference && term->reference->name) {
        js_text_printable(name, term->reference->name, strlen(term->reference->name));
    }
    return name->size ? name->data : NULL;
}

/* Appends the instruction at the offset, and gives where its mnemonic ends. */
static size_t put_instruction(viewer *job, const js_body *body, uint32_t offset,
                              const char *const names[JS_OPERAND_LIMIT], size_t places[JS_OPERAND_LIMIT][2]) {
    js_instruction_text text;
    if (!js_format(job->comparer->decoder, (js_bytes){body->code.data + offset, body->code.size - offset},
                   body->address + offset, job->syntax, &text)) {
        js_buffer_put(&job->text, "(no text for this instruction)");
        return job->text.size;
    }
    js_instruction_print(&text, names, &job->text, places);
    return text.mnemonic.end;
}

static void describe_instruction(viewer *job, unsigned side, const js_item *item, js_view_cell *cell) {
    const js_sequence *sequence = &job->comparer->sides[side];
    /* A joined call's only term is the second operand of its load. */
    unsigned first = item->load_size != 0;
    const char *names[JS_OPERAND_LIMIT] = {0};
    for (unsigned i = 0; i < item->term_count; i++) {
        names[first + i] = name_term(job, side, &sequence->terms.items[item->first_term + i], &job->names[i]);
        job->failed |= job->names[i].failed;
    }
    size_t places[JS_OPERAND_LIMIT][2] = {{0}};
    cell->parts[0][1] = put_instruction(job, sequence->body, item->offset, names, places);
    for (unsigned i = 0; i < item->term_count; i++) {
        cell->parts[i + 1][0] = places[first + i][0];
        cell->parts[i + 1][1] = places[first + i][1];
    }
    if (item->load_size) {
        js_buffer_put(&job->text, "; ");
        put_instruction(job, sequence->body, item->offset + item->load_size, NULL, NULL);
    }
    for (unsigned i = 0; i < item->later_steps; i++)
        js_buffer_put(&job->text, "; movk");
}

static void describe_bytes(viewer *job, const js_body *body, const js_item *item) {
    js_buffer_put(&job->text, "(undecodable)");
    for (size_t i = 0; i < JS_MIN(item->size, SHOWN_BYTES); i++)
        js_buffer_printf(&job->text, " %02x", body->code.data[item->offset + i]);
    if (item->size > SHOWN_BYTES)
        js_buffer_printf(&job->text, " and %u more", item->size - SHOWN_BYTES);
}

static void describe_clause(viewer *job, unsigned side, const js_item *item) {
    static const char *const kinds[] = {
        [JS_CATCH] = "catch", [JS_FILTER] = "catch", [JS_FINALLY] = "finally", [JS_FAULT] = "fault"};
    const js_term *bounds = &job->comparer->sides[side].terms.items[item->first_term];
    js_buffer_printf(&job->text, ".try %s to %s", target_label(job, side, bounds, JS_TRY_START),
                     target_label(job, side, bounds, JS_TRY_END));
    if (bounds->target_count > JS_FILTER_START)
        js_buffer_printf(&job->text, " filter %s", target_label(job, side, bounds, JS_FILTER_START));
    const char *start = target_label(job, side, bounds, JS_HANDLER_START);
    const char *end = target_label(job, side, bounds, JS_HANDLER_END);
    js_buffer_printf(&job->text, " %s %s", kinds[(uint8_t)item->operation], start);
    if (end != start)
        js_buffer_printf(&job->text, " to %s", end);
}

static void keep_text(viewer *job, js_view_cell *cell) {
    cell->text = js_arena_string(&job->view->arena, js_buffer_text(&job->text));
    job->failed |= !cell->text || job->text.failed;
    js_buffer_truncate(&job->text, 0);
}

static js_view_cell describe(viewer *job, unsigned side, uint32_t index) {
    const js_sequence *sequence = &job->comparer->sides[side];
    const js_item *item = &sequence->items.items[index];
    const char *label = job->labels[side][index];
    js_view_cell cell = {.label = label ? label : "", .offset = item->offset};
    if (item->kind == JS_ITEM_INSTRUCTION)
        describe_instruction(job, side, item, &cell);
    else if (item->kind == JS_ITEM_BYTES)
        describe_bytes(job, sequence->body, item);
    else if (item->kind == JS_ITEM_CLAUSE)
        describe_clause(job, side, item);
    else if (label)
        js_buffer_put(&job->text, "(end)");
    else
        return cell;
    if (item->kind != JS_ITEM_INSTRUCTION)
        cell.parts[0][1] = job->text.size;
    keep_text(job, &cell);
    return cell;
}

static void add_row(viewer *job, js_view_row *row) {
    row->changes &= ~job->comparer->ignored;
    if (!row->changes)
        row->cells[JS_SIDE_A].marked = row->cells[JS_SIDE_B].marked = 0;
    if (row->cells[JS_SIDE_A].text || row->cells[JS_SIDE_B].text)
        job->failed |= !js_vector_push(&job->view->rows, *row);
}

static void add_padding(viewer *job, const js_diff_step *step) {
    js_view_row row = {.changes = step->padding_differs ? 1U << JS_CHANGE_PADDING : 0};
    for (unsigned side = 0; side < JS_SIDES; side++) {
        const js_item *item = step->items[side] == JS_NO_ITEM
                                  ? NULL
                                  : &job->comparer->sides[side].items.items[step->items[side]];
        if (!item || !item->padding)
            continue;
        js_buffer_printf(&job->text, "nop (%u byte%s)", item->padding, item->padding == 1 ? "" : "s");
        row.cells[side] = (js_view_cell){
            .label = "", .offset = item->offset - item->padding, .parts = {{0, job->text.size}}, .marked = 1};
        keep_text(job, &row.cells[side]);
    }
    add_row(job, &row);
}

static uint8_t unlike_parts(const js_view_cell *a, const js_view_cell *b) {
    if (!a->text || !b->text)
        return UINT8_MAX;
    uint8_t unlike = 0;
    for (unsigned i = 0; i < JS_VIEW_PARTS; i++) {
        uint32_t length = a->parts[i][1] - a->parts[i][0];
        if (length != b->parts[i][1] - b->parts[i][0] ||
            memcmp(a->text + a->parts[i][0], b->text + b->parts[i][0], length) != 0)
            unlike |= 1 << i;
    }
    return unlike;
}

static void add_step(viewer *job, const js_diff_step *step, bool is_matched) {
    add_padding(job, step);
    js_view_row row = {.changes = step->changes};
    for (unsigned side = 0; side < JS_SIDES; side++)
        if (step->items[side] != JS_NO_ITEM)
            row.cells[side] = describe(job, side, step->items[side]);
    uint8_t marked =
        is_matched ? step->terms << 1 : unlike_parts(&row.cells[JS_SIDE_A], &row.cells[JS_SIDE_B]);
    for (unsigned side = 0; side < JS_SIDES; side++)
        row.cells[side].marked = marked && row.cells[side].parts[1][1] ? marked : 1;
    add_row(job, &row);
}

/* What one side lost stands beside what the other gained at the same place. */
static void add_steps(viewer *job) {
    const js_diff_step *step = job->comparer->steps.items, *end = step + job->comparer->steps.count;
    while (step < end) {
        size_t lost = 0, gained = 0;
        while (step + lost < end && step[lost].items[JS_SIDE_B] == JS_NO_ITEM)
            lost++;
        while (step + lost + gained < end && step[lost + gained].items[JS_SIDE_A] == JS_NO_ITEM)
            gained++;
        for (size_t i = 0; i < JS_MAX(lost, gained); i++) {
            js_diff_step beside = {.items = {i < lost ? step[i].items[JS_SIDE_A] : JS_NO_ITEM,
                                             i < gained ? step[lost + i].items[JS_SIDE_B] : JS_NO_ITEM},
                                   .changes = step->changes};
            add_step(job, &beside, false);
        }
        step += lost + gained;
        if (step < end)
            add_step(job, step++, true);
    }
}

static void fold(js_view *view, size_t context) {
    for (size_t start = 0, end; start < view->rows.count; start = end) {
        end = js_view_run_end(view, start);
        size_t after = start ? context : 0, before = end < view->rows.count ? context : 0;
        /* The note that stands for folded rows takes one row itself. */
        if (view->rows.items[start].changes || end - start <= after + before + 1)
            continue;
        for (size_t i = start + after; i < end - before; i++)
            view->rows.items[i].is_folded = true;
    }
}

bool js_view_build(js_view *view, js_diff *diff, const js_diff_entry *entry, js_view_style style,
                   js_error *error) {
    if (!js_diff_revisit(diff, entry, error))
        return false;
    viewer job = {.view = view, .comparer = &diff->comparer, .syntax = style.syntax};
    job.failed = !name_labels(&job);
    if (!job.failed)
        add_steps(&job);
    js_buffer_deinit(&job.text);
    for (size_t i = 0; i < JS_OPERAND_LIMIT; i++)
        js_buffer_deinit(&job.names[i]);
    if (style.context != JS_ALL_CONTEXT)
        fold(view, style.context);
    return !job.failed || js_fail_memory(error);
}

size_t js_view_run_end(const js_view *view, size_t start) {
    const js_view_row *rows = view->rows.items;
    size_t end = start;
    while (end < view->rows.count && rows[end].is_folded == rows[start].is_folded &&
           !rows[end].changes == !rows[start].changes)
        end++;
    return end;
}

size_t js_view_piece(const js_view_cell *cell, size_t position, bool *is_marked) {
    size_t end = position + strlen(cell->text + position);
    *is_marked = false;
    for (unsigned i = 0; i < JS_VIEW_PARTS; i++) {
        const uint32_t *part = cell->parts[i];
        if (!(cell->marked >> i & 1) || part[1] <= position || part[0] == part[1])
            continue;
        if (part[0] <= position) {
            *is_marked = true;
            return part[1] - position;
        }
        end = JS_MIN(end, part[0]);
    }
    return end - position;
}
