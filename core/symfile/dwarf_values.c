/* A function's entry, with its variables and their scopes. */
#include "symfile/dwarf_info.h"

#include <dwarf.h>

enum { BLOCK_DEPTH_LIMIT = 64 };

static void put_operation(js_buffer *out, uint8_t operation, uint64_t operand) {
    js_buffer_byte(out, operation);
    js_buffer_uleb(out, operand);
}

/* Leaves the place's address on the stack or, if it is a register, its value. */
static void put_address(js_buffer *out, const js_cpu *cpu, const js_value_place *place) {
    /* GDB caches a remote stack only if it is reached from the frame base. */
    if (place->base == cpu->fp && place->in_memory)
        js_buffer_byte(out, DW_OP_fbreg);
    else
        put_operation(out, DW_OP_bregx, place->base);
    js_buffer_sleb(out, place->in_memory ? place->offset : 0);
    for (unsigned i = 0; i < place->hop_count; i++) {
        if (i || place->in_memory)
            js_buffer_byte(out, DW_OP_deref);
        put_operation(out, DW_OP_plus_uconst, place->hops[i]);
    }
}

/* Such a variable points to the first element, so that numbers[1] means what it does in C#. */
static bool points_to_items(const js_type *type) {
    return type->kind == JS_TYPE_ARRAY && type->target->kind != JS_TYPE_UNKNOWN && !type->rank;
}

static void put_location(js_buffer *out, const js_cpu *cpu, const js_value_place *place,
                         const js_type *type) {
    bool is_register = !place->in_memory && !place->hop_count;
    if (is_register && !points_to_items(type)) {
        put_operation(out, DW_OP_regx, place->base);
        return;
    }
    put_address(out, cpu, place);
    if (!points_to_items(type))
        return;
    if (!is_register)
        js_buffer_byte(out, DW_OP_deref);
    /* Null stays null. */
    js_buffer_append(out, (uint8_t[]){DW_OP_dup, DW_OP_lit0, DW_OP_ne}, 3);
    put_operation(out, DW_OP_constu, type->items_offset);
    js_buffer_append(out, (uint8_t[]){DW_OP_mul, DW_OP_plus, DW_OP_stack_value}, 3);
}

static void put_variable(js_dwarf_writer *writer, const js_value *value, uint64_t start) {
    js_buffer *info = &writer->sections->info, *locations = &writer->sections->locations;
    if (value->places.count)
        js_buffer_byte(info, value->is_argument ? JS_DIE_ARGUMENT : JS_DIE_LOCAL);
    else
        js_buffer_byte(info, value->is_argument ? JS_DIE_LOST_ARGUMENT : JS_DIE_LOST_LOCAL);
    js_symfile_put_string(info, value->name);
    js_dwarf_refer_to_type(writer, value->type, points_to_items(value->type) ? JS_FORM_ITEMS : JS_FORM_VALUE);
    if (!value->places.count)
        return;
    js_buffer_integer(info, locations->size, JS_DWARF_OFFSET_SIZE);
    for (size_t i = 0; i < value->places.count; i++) {
        const js_value_place *place = &value->places.items[i];
        js_dwarf_put_pair(locations, start + place->code.start, start + place->code.end);
        js_buffer_integer(locations, 0, sizeof(uint16_t));
        size_t begun = locations->size;
        put_location(locations, writer->cpu, place, value->type);
        js_buffer_patch(locations, begun - sizeof(uint16_t), locations->size - begun, sizeof(uint16_t));
    }
    js_dwarf_put_pair(locations, 0, 0);
}

/* False if no code is left of the scope. */
static bool begin_block(js_dwarf_writer *writer, const js_values *values, const js_value *value) {
    js_dwarf_sections *sections = writer->sections;
    uint64_t start = values->method->code.start;
    JS_AUTO_FREE js_stretches code = {0};
    js_values_code_of(values, value->il_start, value->il_end, &code);
    if (!code.count)
        return false;
    js_buffer_byte(&sections->info, JS_DIE_BLOCK);
    js_buffer_integer(&sections->info, sections->ranges.size, JS_DWARF_OFFSET_SIZE);
    for (size_t i = 0; i < code.count; i++)
        js_dwarf_put_pair(&sections->ranges, start + code.items[i].start, start + code.items[i].end);
    js_dwarf_put_pair(&sections->ranges, 0, 0);
    return true;
}

static void put_variables(js_dwarf_writer *writer, const js_values *values) {
    js_buffer *info = &writer->sections->info;
    static const js_value whole = {.il_end = JS_WHOLE_METHOD};
    const js_value *open[BLOCK_DEPTH_LIMIT] = {&whole};
    size_t depth = 0;
    for (size_t i = 0; i < values->items.count; i++) {
        const js_value *value = &values->items.items[i];
        for (; value->il_end > open[depth]->il_end; depth--)
            js_buffer_byte(info, JS_DIE_END);
        if (value->il_start != open[depth]->il_start || value->il_end != open[depth]->il_end) {
            if (depth + 1 == BLOCK_DEPTH_LIMIT || !begin_block(writer, values, value))
                continue;
            open[++depth] = value;
        }
        put_variable(writer, value, values->method->code.start);
    }
    for (; depth; depth--)
        js_buffer_byte(info, JS_DIE_END);
}

static void read_values(js_dwarf_writer *writer, js_method *method, js_values *values) {
    js_isa isa;
    if (!method || method->code.is_stub || !method->runtime->ops->values ||
        !js_method_variables(method, NULL))
        return;
    if (!writer->types.runtime && js_isa_of_cpu(js_target_cpu(method->runtime->target), &isa, NULL)) {
        js_types_init(&writer->types, method->runtime);
        writer->decoder = js_decoder_create(isa, NULL);
    }
    if (writer->decoder)
        js_values_read(values, &writer->types, writer->decoder, method);
}

/* `finish` looks for the result where C would return it. Structs come back otherwise, and a funclet returns
 * something else than its method does. */
static bool shows_result(const js_values *values) {
    const js_type *result = values->result;
    const js_funclet_table *funclets = result ? js_method_funclets(values->method, NULL) : NULL;
    return result && result->kind != JS_TYPE_UNKNOWN && result->kind != JS_TYPE_STRUCT &&
           !(funclets && funclets->count);
}

bool js_dwarf_put_function(js_dwarf_writer *writer, const js_symfile_function *function, uint32_t line) {
    js_buffer *info = &writer->sections->info;
    JS_CLEANUP(js_values_deinit) js_values values = {0};
    read_values(writer, function->method, &values);
    if (!line && !values.items.count)
        return false;
    writer->function_count++;
    /* LLDB's expressions are C++, where `this` is no ordinary name. */
    bool has_this = values.items.count && strcmp(values.items.items[0].name, "this") == 0;
    bool has_result = shows_result(&values);
    js_buffer_byte(info, JS_DIE_FUNCTION + (line ? JS_FUNCTION_HAS_LINE : 0) +
                             (has_result ? JS_FUNCTION_HAS_RESULT : 0) +
                             (has_this ? JS_FUNCTION_HAS_THIS : 0));
    js_symfile_put_string(info, function->name);
    js_buffer_integer(info, function->start, JS_DWARF_ADDRESS_SIZE);
    js_buffer_integer(info, function->size, sizeof(uint32_t));
    const uint8_t frame_base[] = {DW_OP_breg0 + writer->cpu->fp, 0};
    js_buffer_uleb(info, sizeof frame_base);
    js_buffer_append(info, frame_base, sizeof frame_base);
    if (line) {
        js_buffer_byte(info, 1); /* the unit's own file */
        js_buffer_uleb(info, line);
    }
    if (has_result)
        js_dwarf_refer_to_type(writer, values.result, JS_FORM_VALUE);
    if (has_this)
        js_buffer_integer(info, info->size + JS_DWARF_OFFSET_SIZE, JS_DWARF_OFFSET_SIZE);
    put_variables(writer, &values);
    js_buffer_byte(info, JS_DIE_END);
    return true;
}
