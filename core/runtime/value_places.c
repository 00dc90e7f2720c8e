/* Runtimes record where variables are for their own debuggers, which stop only between statements and know
 * what a call destroys. This cuts those records down to what holds at every instruction and in every frame.
 */
#include "runtime/il_lines.h"
#include "runtime/values.h"
#include "support/search.h"

enum { DECODING_LIMIT = 1 << 20, FLOAT_REGISTER_SIZE = 16 };

static bool is_same_frame(const js_rule *a, const js_rule *b) {
    if (!js_place_equal(a->cfa, b->cfa) || a->save_count != b->save_count)
        return false;
    for (unsigned i = 0; i < a->save_count; i++) {
        const js_place *other = js_rule_place(b, a->saves[i].number);
        if (!other || !js_place_equal(a->saves[i], *other))
            return false;
    }
    return true;
}

/* The first code at or after `offset` that has an IL offset. */
static uint32_t next_mapped(const js_values *values, uint32_t offset) {
    const js_il_pair *pairs = values->il_map.items;
    size_t before = offset ? js_count_up_to(pairs, values->il_map.count, native_offset, offset - 1) : 0;
    return before < values->il_map.count ? pairs[before].native_offset : values->method->code.size;
}

/* The frame of the body, and of each funclet, is whole where it has the rule of its first statement. A
 * funclet that has that rule may still have to find its method's frame pointer. */
static void find_settled(js_place_judge *judge) {
    js_method *method = judge->values->method;
    const js_rule_table *rules = js_method_rules(method, NULL);
    const js_funclet_table *funclets = js_method_funclets(method, NULL);
    const js_rule *whole = rules ? js_rule_table_find(rules, judge->prolog_end) : NULL;
    uint32_t ready = 0;
    for (size_t i = 0, funclet = 0; whole && i < rules->count; i++) {
        const js_rule_row *row = &rules->rows[i];
        for (; funclets && funclet < funclets->count && funclets->starts[funclet] <= row->offset; funclet++) {
            ready = next_mapped(judge->values, funclets->starts[funclet]);
            whole = js_rule_table_find(rules, ready);
        }
        js_stretch stretch = {JS_MAX(row->offset, ready),
                              i + 1 < rules->count ? row[1].offset : method->code.size};
        if (stretch.start < stretch.end && is_same_frame(&row->rule, whole))
            judge->values->types->failed |= !js_vector_push(&judge->settled, stretch);
    }
}

void js_place_judge_init(js_place_judge *judge, const js_values *values, const js_declarations *declarations,
                         js_decoder *decoder) {
    *judge = (js_place_judge){values, declarations, decoder, .prolog_end = next_mapped(values, 0)};
    if (values->il_map.count)
        find_settled(judge);
}

void js_place_judge_deinit(js_place_judge *judge) {
    free(judge->settled.items);
    js_buffer_deinit(&judge->code);
}

static js_bytes code_of(js_place_judge *judge) {
    const js_method *method = judge->values->method;
    if (!judge->code.data)
        js_target_append_some(method->runtime->target, method->code.start, method->code.size, &judge->code);
    return js_buffer_bytes(&judge->code);
}

static bool overwrites(const js_decoder *decoder, const js_instruction *instruction, unsigned number) {
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const js_operand *operand = &instruction->operands[i];
        if (operand->kind == JS_OPERAND_REGISTER && (operand->access & JS_OPERAND_WRITTEN) &&
            js_decoder_register(decoder, operand->base) == JS_MIN(number, JS_REGISTER_LIMIT))
            return true;
    }
    return instruction->traits & JS_IS_CLOBBERING;
}

/* A caller's frame is looked up at the last byte of its call, so a scratch register's stretch must end before
 * that. A prolog's record has the incoming registers throughout, although the prolog reuses them. */
static uint32_t end_in_scratch(js_place_judge *judge, js_stretch stretch, unsigned number) {
    js_bytes code = code_of(judge), rest;
    js_instruction instruction;
    for (uint32_t at = stretch.start; at < stretch.end; at += instruction.size) {
        if (++judge->decoded > DECODING_LIMIT || !js_bytes_slice(code, at, code.size - at, &rest) ||
            !js_decode(judge->decoder, rest, at, &instruction))
            return at;
        if (instruction.flow == JS_FLOW_CALL ||
            (!stretch.start && at < judge->prolog_end && overwrites(judge->decoder, &instruction, number)))
            return at + 1;
    }
    return stretch.end;
}

static bool fits(const js_place_judge *judge, const js_variable *variable, const js_type *type) {
    if (variable->by_reference || variable->in_memory)
        return type->kind != JS_TYPE_STRUCT || !judge->declarations->splits_structs;
    return type->size <= (variable->float_register ? FLOAT_REGISTER_SIZE : JS_REFERENCE_SIZE);
}

void js_value_places_add(js_types *types, js_value_places *places, js_value_place place, js_stretch within) {
    place.code = (js_stretch){JS_MAX(place.code.start, within.start), JS_MIN(place.code.end, within.end)};
    if (place.code.start < place.code.end)
        types->failed |= !js_vector_push(places, place);
}

void js_place_judge_add(js_place_judge *judge, const js_variable *variable, const js_type *type,
                        js_value_places *places) {
    const js_cpu *cpu = js_target_cpu(judge->values->method->runtime->target);
    js_value_place place = {.code = {variable->start, variable->end},
                            .base = variable->float_register ? variable->float_register : variable->base,
                            .in_memory = variable->in_memory,
                            .hop_count = variable->by_reference,
                            .offset = variable->offset};
    if (place.base == JS_NO_REGISTER || !judge->settled.count || !fits(judge, variable, type))
        return;
    bool is_scratch = !place.in_memory && (variable->float_register || !(cpu->preserved >> place.base & 1));
    /* For a struct, the record names one register even if it arrives in two. */
    bool is_incoming = !variable->start && is_scratch && variable->is_argument &&
                       type->kind != JS_TYPE_STRUCT && !judge->declarations->starts_midway &&
                       (type->kind == JS_TYPE_FLOAT) == (variable->float_register != 0);
    if (is_scratch)
        place.code.end =
            end_in_scratch(judge, place.code, variable->float_register ? JS_REGISTER_LIMIT : place.base);
    if (is_incoming)
        js_value_places_add(judge->values->types, places, place,
                            (js_stretch){0, judge->settled.items[0].start});
    else if (!variable->start)
        place.code.start = judge->prolog_end;

    const js_stretch *settled = judge->settled.items;
    size_t first = js_count_up_to(settled, judge->settled.count, end, place.code.start);
    for (size_t i = first; i < judge->settled.count && settled[i].start < place.code.end; i++)
        js_value_places_add(judge->values->types, places, place, settled[i]);
}
