#include "command/disasm/view.h"

#include "support/numbers.h"

static json_t *describe_references(const js_row *row) {
    json_t *references = json_array();
    for (size_t i = 0; i < row->reference_count; i++) {
        const js_reference *reference = &row->references[i];
        json_t *targets = reference->target_count ? json_array() : NULL;
        for (uint32_t n = 0; n < reference->target_count; n++)
            json_array_append_new(targets, json_integer(reference->targets[n]));
        json_array_append_new(references,
                              json_pack("{ss so so?}", "kind", js_referent_kind_name(reference->kind), "name",
                                        js_json_text(reference->name), "targets", targets));
    }
    return references;
}

static json_t *describe_row(const js_listing_view *view, const js_listing *listing, const js_row *row) {
    static const char *const flows[] = {"other", "call", "jump", "branch", "return", "trap"};
    const char *kind = row->is_data                          ? "data"
                       : row->instruction.traits & JS_IS_NOP ? "nop"
                                                             : flows[row->instruction.flow];
    JS_AUTO_BUFFER bytes = {0};
    js_buffer_hex(&bytes, listing->body->code.data + row->offset, row->size);
    return json_pack("{so sI ss so ss so? so? so so so so? so sb sb sb}", "address",
                     js_json_hex(listing->body->address + row->offset), "offset", (json_int_t)row->offset,
                     "bytes", js_buffer_text(&bytes), "text", js_json_text(row->text), "kind", kind, "label",
                     row->label ? json_sprintf("L%u", row->label) : NULL, "target",
                     row->jump ? json_integer(row->jump->offset) : NULL, "references",
                     describe_references(row), "comment", js_json_text(row->comment), "file",
                     js_json_text(row->line ? row->line->file : NULL), "line",
                     row->line ? json_integer(row->line->line) : NULL, "live", js_json_text(row->live),
                     "locked", !row->is_data && (row->instruction.traits & JS_IS_LOCKED), "fused",
                     row->is_fused, "current", js_row_is_current(view, listing, row));
}

static json_t *describe_clauses(const js_clause_table *clauses) {
    static const char *const kinds[] = {"catch", "filter", "finally", "fault"};
    json_t *list = json_array();
    for (size_t i = 0; i < clauses->count; i++) {
        const js_clause *clause = &clauses->items[i];
        json_array_append_new(
            list,
            json_pack("{ss si si si so? so?}", "kind", kinds[clause->kind], "try_start", clause->try_start,
                      "try_end", clause->try_end, "handler_start", clause->handler_start, "handler_end",
                      clause->handler_end ? json_integer(clause->handler_end) : NULL, "filter_start",
                      clause->kind == JS_FILTER ? json_integer(clause->filter_start) : NULL));
    }
    return list;
}

void js_print_listing_json(js_listing_view *view, const js_listing *listing) {
    const js_body *body = listing->body;
    const js_identity *identity = &body->identity;
    json_t *rows = json_array();
    for (size_t i = 0; i < listing->rows.count; i++)
        view->out->pending.failed |=
            json_array_append_new(rows, describe_row(view, listing, &listing->rows.items[i])) != 0;
    js_output_json_part(view->out,
                        json_pack("{so so so so ss so sI so so so}", "name", js_json_text(identity->name),
                                  "signature", js_json_text(identity->signature), "tier",
                                  js_json_text(identity->tier), "module", js_json_text(identity->assembly),
                                  "isa", js_isa_name(js_decoder_isa(listing->decoder)), "address",
                                  js_json_hex(body->address), "size", (json_int_t)body->code.size, "clauses",
                                  describe_clauses(&body->clauses), "untracked",
                                  js_json_text(listing->untracked), "instructions", rows));
}
