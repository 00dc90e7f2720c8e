/* A function's entry, with its variables and their scopes. */
#include "symfile/dwarf_info.h"

#include "target/native.h"

#include <dwarf.h>

enum { BLOCK_DEPTH_LIMIT = 64, COPY_LIMIT = 4096 };

/* Leaves the place's address on the stack or, if it is a register, its value. */
static void put_address(js_buffer *out, const js_cpu *cpu, const js_value_place *place) {
    /* GDB caches a remote stack only if it is reached from the frame base. */
    if (place->base == cpu->fp && place->in_memory)
        js_buffer_byte(out, DW_OP_fbreg);
    else
        js_dwarf_put_operation(out, DW_OP_bregx, place->base);
    js_buffer_sleb(out, place->in_memory ? place->offset : 0);
    for (unsigned i = 0; i < place->hop_count; i++) {
        if (i || place->in_memory)
            js_buffer_byte(out, DW_OP_deref);
        js_dwarf_put_operation(out, DW_OP_plus_uconst, place->hops[i]);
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
        js_dwarf_put_operation(out, DW_OP_regx, place->base);
        return;
    }
    put_address(out, cpu, place);
    if (!points_to_items(type))
        return;
    if (!is_register)
        js_buffer_byte(out, DW_OP_deref);
    /* Null stays null. */
    js_buffer_append(out, (uint8_t[]){DW_OP_dup, DW_OP_lit0, DW_OP_ne}, 3);
    js_dwarf_put_operation(out, DW_OP_constu, type->items_offset);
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

static void begin_block(js_dwarf_sections *sections, uint64_t start, const js_stretch *code, size_t count) {
    js_buffer_byte(&sections->info, JS_DIE_BLOCK);
    js_buffer_integer(&sections->info, sections->ranges.size, JS_DWARF_OFFSET_SIZE);
    for (size_t i = 0; i < count; i++)
        js_dwarf_put_pair(&sections->ranges, start + code[i].start, start + code[i].end);
    js_dwarf_put_pair(&sections->ranges, 0, 0);
}

typedef struct scope_writer {
    js_dwarf_sections *sections;
    uint64_t start;
    JS_VECTOR(uint32_t) copies; /* the rows that still need a block */
} scope_writer;

/* A debugger breaks at a line once in each block, so each copy of a line gets its own, in the innermost scope
 * that holds it. GDB drops a block that declares nothing. */
static void end_scope(scope_writer *self, const js_stretch *code, size_t count) {
    js_buffer *info = &self->sections->info;
    size_t kept = 0;
    for (size_t i = 0; i < self->copies.count; i++) {
        uint32_t offset = self->copies.items[i];
        size_t k = 0;
        while (k < count && (offset < code[k].start || offset >= code[k].end))
            k++;
        if (k == count) {
            self->copies.items[kept++] = offset;
            continue;
        }
        begin_block(self->sections, self->start, &(js_stretch){offset, offset + 1}, 1);
        js_buffer_byte(info, JS_DIE_LABEL);
        js_symfile_put_string(info, "<copy>");
        js_buffer_integer(info, self->start + offset, JS_DWARF_ADDRESS_SIZE);
        js_buffer_byte(info, JS_DIE_END);
    }
    self->copies.count = kept;
    js_buffer_byte(info, JS_DIE_END);
}

typedef struct scope {
    uint32_t il_start, il_end;
    js_stretches code;
} scope;

static void close_scope(scope_writer *self, scope *closed) {
    end_scope(self, closed->code.items, closed->code.count);
    free(closed->code.items);
}

static void put_children(js_dwarf_writer *writer, const js_symfile_function *function,
                         const js_values *values) {
    scope_writer self = {.sections = writer->sections, .start = function->start};
    for (size_t i = 0; i < function->lines.count; i++)
        if (function->lines.rows[i].is_copy && self.copies.count < COPY_LIMIT)
            self.sections->info.failed |= !js_vector_push(&self.copies, function->lines.rows[i].offset);
    scope open[BLOCK_DEPTH_LIMIT] = {{.il_end = JS_WHOLE_METHOD}};
    size_t depth = 0;
    for (size_t i = 0; i < values->items.count; i++) {
        const js_value *value = &values->items.items[i];
        for (; value->il_end > open[depth].il_end; depth--)
            close_scope(&self, &open[depth]);
        if (value->il_start != open[depth].il_start || value->il_end != open[depth].il_end) {
            scope inner = {.il_start = value->il_start, .il_end = value->il_end};
            if (depth + 1 < BLOCK_DEPTH_LIMIT)
                js_values_code_of(values, value->il_start, value->il_end, &inner.code);
            if (!inner.code.count)
                continue;
            begin_block(self.sections, values->method->code.start, inner.code.items, inner.code.count);
            open[++depth] = inner;
        }
        put_variable(writer, value, values->method->code.start);
    }
    for (; depth; depth--)
        close_scope(&self, &open[depth]);
    end_scope(&self, &(js_stretch){0, function->size}, 1);
    free(self.copies.items);
}

static void read_values(js_dwarf_writer *writer, js_method *method, js_values *values) {
    if (!method || method->code.is_stub || !method->runtime->ops->values ||
        !js_method_variables(method, NULL))
        return;
    if (!writer->types.runtime) {
        js_types_init(&writer->types, method->runtime);
        writer->decoder = js_decoder_for_cpu(js_target_cpu(method->runtime->target), NULL);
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
    /* A symbol is enough for the rest, unless a library's own DWARF would then give its mangled name. */
    bool is_in_library = function->method && js_module_at(function->method->runtime->target, function->start);
    if (!line && !values.items.count && !is_in_library)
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
    put_children(writer, function, &values);
    return true;
}
