#include "disasm/listing.h"

#include "support/search.h"

#include <stdio.h>

enum { DATA_ROW_SIZE = 8, LABEL_SIZE = 32, CLAUSE_LIMIT = 1024 };

void js_listing_deinit(js_listing *listing) {
    free(listing->rows.items);
    js_arena_deinit(&listing->arena);
}

js_row *js_listing_row_at(const js_listing *listing, uint64_t offset) {
    size_t count = js_count_up_to(listing->rows.items, listing->rows.count, offset, offset);
    return count && offset < listing->body->code.size ? &listing->rows.items[count - 1] : NULL;
}

const char *js_listing_keep(js_listing *listing, const js_buffer *text) {
    const char *kept = js_arena_string(&listing->arena, js_buffer_text(text));
    listing->failed |= !kept || text->failed;
    return kept ? kept : "";
}

void js_listing_comment(js_listing *listing, js_row *row, const char *format, ...) {
    JS_AUTO_BUFFER text = {0};
    if (row->comment)
        js_buffer_printf(&text, "%s; ", row->comment);
    va_list arguments;
    va_start(arguments, format);
    js_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    row->comment = js_listing_keep(listing, &text);
}

static js_bytes bytes_of(const js_listing *listing, const js_row *row) {
    return (js_bytes){listing->body->code.data + row->offset, row->size};
}

/* Adds the rows from `offset` to `end`, which are data if a gap is given. */
static bool add_rows(js_listing *listing, uint32_t offset, uint32_t end, const js_gap *gap) {
    static const char *const gap_comments[] = {
        [JS_GAP_UNKNOWN] = "not understood as code", [JS_GAP_DATA] = "data", [JS_GAP_PADDING] = "padding"};
    const js_body *body = listing->body;
    while (offset < end) {
        js_row row = {.offset = offset, .size = end - offset};
        row.is_data = gap || !js_decode(listing->decoder, bytes_of(listing, &row), body->address + offset,
                                        &row.instruction);
        if (row.is_data) {
            row.size = JS_MIN(row.size, gap ? (unsigned)DATA_ROW_SIZE : js_decoder_unit(listing->decoder));
            row.comment = gap_comments[gap ? gap->kind : JS_GAP_UNKNOWN];
        } else {
            row.size = row.instruction.size;
        }
        if (!js_vector_push(&listing->rows, row))
            return false;
        offset += row.size;
    }
    return true;
}

static bool split_into_rows(js_listing *listing) {
    const js_body *body = listing->body;
    uint32_t offset = 0;
    for (const js_gap *gap = body->gaps; gap && gap < body->gaps + body->gap_count; gap++) {
        if (!add_rows(listing, offset, gap->offset, NULL) ||
            !add_rows(listing, gap->offset, gap->offset + gap->size, gap))
            return false;
        offset = gap->offset + gap->size;
    }
    return add_rows(listing, offset, body->code.size, NULL);
}

static void attach_references_and_lines(js_listing *listing) {
    const js_body *body = listing->body;
    for (size_t i = 0; i < body->reference_count; i++) {
        js_row *row = js_listing_row_at(listing, body->references[i].offset);
        if (row && !row->is_data && !row->reference_count++)
            row->references = &body->references[i];
    }
    const js_line_row *line = NULL;
    size_t next = 0;
    for (size_t i = 0; i < listing->rows.count; i++) {
        js_row *row = &listing->rows.items[i];
        while (next < body->lines.count && body->lines.rows[next].offset <= row->offset)
            line = &body->lines.rows[next++];
        row->line = line && line->line && line->file && !row->is_data ? line : NULL;
        row->is_fused = i && !row->is_data && !row[-1].is_data &&
                        js_instructions_fuse(&row[-1].instruction, &row->instruction);
    }
}

static js_row *want_label(const js_listing *listing, uint64_t offset) {
    js_row *row = js_listing_row_at(listing, offset);
    if (row)
        row->label = 1;
    return row;
}

static void number_labels(js_listing *listing) {
    const js_body *body = listing->body;
    for (size_t i = 0; i < body->reference_count; i++)
        for (uint32_t n = 0; n < body->references[i].target_count; n++)
            want_label(listing, body->references[i].targets[n]);
    for (size_t i = 0; i < listing->rows.count; i++) {
        js_row *row = &listing->rows.items[i];
        const js_operand *target =
            row->is_data || row->reference_count ? NULL : js_instruction_target(&row->instruction);
        if (target && target->kind == JS_OPERAND_TARGET)
            row->jump = want_label(listing, target->value - body->address);
    }
    unsigned count = 0;
    for (size_t i = 0; i < listing->rows.count; i++)
        if (listing->rows.items[i].label)
            listing->rows.items[i].label = ++count;
}

static const char *spell_label(const js_listing *listing, uint64_t offset, char text[LABEL_SIZE]) {
    const js_row *row = js_listing_row_at(listing, offset);
    if (!row)
        snprintf(text, LABEL_SIZE, "end");
    else if (row->offset == offset)
        snprintf(text, LABEL_SIZE, "L%u", row->label);
    else
        snprintf(text, LABEL_SIZE, "L%u+%" PRIu64, row->label, offset - row->offset);
    return text;
}

/* What to write in place of the operand's number, or NULL to leave it. */
static const char *name_operand(js_listing *listing, js_row *row, const js_operand *operand,
                                const js_reference *reference, char label[LABEL_SIZE]) {
    switch (reference->kind) {
    case JS_REFERENT_UNKNOWN:
        js_listing_comment(listing, row, "unnamed%s%s", reference->name ? ": " : "",
                           reference->name ? reference->name : "");
        return NULL;
    case JS_REFERENT_LABEL:
        return reference->target_count ? spell_label(listing, reference->targets[0], label) : NULL;
    case JS_REFERENT_TABLE: {
        JS_AUTO_BUFFER cases = {0};
        for (uint32_t i = 0; i < reference->target_count; i++)
            js_buffer_printf(&cases, "%s%s", i ? ", " : "",
                             spell_label(listing, reference->targets[i], label));
        js_listing_comment(listing, row, "cases: %s", js_buffer_text(&cases));
        return "table";
    }
    default:
        /* In a debugger, a datum's address is the way to look at it. */
        if (row->instruction.flow == JS_FLOW_NEXT && reference->kind != JS_REFERENT_CONSTANT &&
            js_decoder_unit(listing->decoder) == 1)
            js_listing_comment(listing, row, "%s 0x%" PRIx64, js_referent_kind_name(reference->kind),
                               operand->value);
        return reference->name;
    }
}

static void spell_row(js_listing *listing, js_row *row, js_syntax syntax, js_buffer *out) {
    js_bytes bytes = bytes_of(listing, row);
    js_instruction_text text;
    if (row->is_data || !js_format(listing->decoder, bytes, row->instruction.address, syntax, &text)) {
        for (size_t i = 0; i < bytes.size; i++)
            js_buffer_printf(out, "%s0x%02x", i ? ", " : ".byte   ", bytes.data[i]);
        return;
    }
    const char *names[JS_OPERAND_LIMIT] = {0};
    char labels[JS_OPERAND_LIMIT][LABEL_SIZE];
    for (unsigned i = 0; i < row->instruction.operand_count; i++) {
        const js_operand *operand = &row->instruction.operands[i];
        if (operand->kind == JS_OPERAND_TARGET && row->jump)
            names[i] = spell_label(listing, operand->value - listing->body->address, labels[i]);
        for (size_t n = 0; n < row->reference_count && operand->kind != JS_OPERAND_REGISTER; n++)
            if (row->references[n].place == js_operand_place(operand))
                names[i] = name_operand(listing, row, operand, &row->references[n], labels[i]);
        /* Arm leaves out an offset of zero. */
        if (names[i] && text.numbers[i].start == text.numbers[i].end)
            js_listing_comment(listing, row, "%s", names[i]);
    }
    js_instruction_print(&text, names, out, NULL);
}

static void add_region(js_listing *listing, uint32_t offset, const char *what, size_t number) {
    js_row *row = js_listing_row_at(listing, offset);
    const char **regions = row ? &row->regions : &listing->last_regions;
    JS_AUTO_BUFFER text = {0};
    js_buffer_printf(&text, "%s%s %zu\n", *regions ? *regions : "", what, number);
    *regions = js_listing_keep(listing, &text);
}

/* Inner clauses come first in the table, so they end first and begin last. */
static void add_regions(js_listing *listing) {
    static const char *const handlers[] = {[JS_CATCH] = "catch for try",
                                           [JS_FILTER] = "catch for try",
                                           [JS_FINALLY] = "finally for try",
                                           [JS_FAULT] = "fault for try"};
    const js_body *body = listing->body;
    const js_clause *clauses = body->clauses.items;
    size_t count = JS_MIN(body->clauses.count, (size_t)CLAUSE_LIMIT);
    for (size_t i = 0; i < count; i++) {
        add_region(listing, clauses[i].try_end, "end of try", i + 1);
        if (clauses[i].handler_end)
            add_region(listing, clauses[i].handler_end, "end of handler for try", i + 1);
    }
    for (size_t i = count; i-- > 0;) {
        if (clauses[i].kind == JS_FILTER)
            add_region(listing, clauses[i].filter_start, "filter for try", i + 1);
        add_region(listing, clauses[i].handler_start, handlers[clauses[i].kind], i + 1);
        add_region(listing, clauses[i].try_start, "try", i + 1);
    }
    for (size_t i = 0; !count && i < body->funclets.count; i++)
        add_region(listing, body->funclets.starts[i], "funclet", i + 1);
}

bool js_listing_build(js_listing *listing, const js_body *body, js_decoder *decoder, js_syntax syntax,
                      js_error *error) {
    listing->body = body;
    listing->decoder = decoder;
    if (!split_into_rows(listing))
        return js_fail_memory(error);
    attach_references_and_lines(listing);
    number_labels(listing);
    add_regions(listing);
    JS_AUTO_BUFFER text = {0};
    for (size_t i = 0; i < listing->rows.count; i++) {
        js_buffer_truncate(&text, 0);
        spell_row(listing, &listing->rows.items[i], syntax, &text);
        listing->rows.items[i].text = js_listing_keep(listing, &text);
    }
    return !listing->failed || js_fail_memory(error);
}

void js_listing_add_variables(js_listing *listing, const js_variable_table *variables) {
    for (size_t i = 0; i < listing->rows.count; i++) {
        js_row *row = &listing->rows.items[i];
        for (unsigned n = 0; !row->is_data && n < row->instruction.operand_count; n++) {
            const js_operand *operand = &row->instruction.operands[n];
            if (operand->kind != JS_OPERAND_MEMORY || operand->index ||
                !js_decoder_is_frame_register(listing->decoder, operand->base))
                continue;
            unsigned base = js_decoder_register(listing->decoder, operand->base);
            for (size_t v = 0; v < variables->count; v++) {
                const js_variable *variable = &variables->items[v];
                if (variable->name && variable->in_memory && variable->base == base &&
                    variable->offset == operand->value && row->offset + row->size >= variable->start &&
                    row->offset < variable->end) {
                    js_listing_comment(listing, row, "%s", variable->name);
                    break;
                }
            }
        }
    }
}
