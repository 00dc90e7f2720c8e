/* Where CoreCLR's compilers put a method's variables. */
#include "runtime/clr_body.h"

static bool read_variables(const js_method *method, const js_clr_body *body, js_clr_variables *variables,
                           js_error *error) {
    JS_AUTO_BUFFER table = {0};
    return js_clr_body_debug_part(method, body, false, &table, error) &&
           js_clr_debug_variables(js_buffer_bytes(&table), body->debug_format, variables, error);
}

static bool count_arguments(js_metadata *metadata, uint32_t token, uint32_t *count, js_error *error) {
    js_cursor signature = js_cursor_at(js_metadata_blob(metadata, token, JS_METHOD_SIGNATURE), 0);
    js_method_shape shape = js_cursor_method_shape(&signature);
    *count = shape.parameter_count + shape.has_this;
    return js_metadata_check(metadata, error) && js_cursor_check(&signature, "a method's signature", error);
}

/* How the JIT numbers a CPU's registers. The floating-point ones come after the general ones. */
typedef struct numbering {
    const js_cpu *cpu;
    const uint8_t *general; /* DWARF's number for each, or NULL if that is the same */
    uint8_t general_count, sp_after_prolog;
    uint8_t first_float, float_count, first_dwarf_float;
} numbering;

static numbering numbering_of(const js_cpu *cpu, const js_clr_body *body) {
    enum { XMM0 = 17, V0 = 64 };
    if (cpu == &js_cpu_arm64)
        return (numbering){cpu, NULL, 32, 34, 32, 32, V0};
    /* It knows 32 general registers from .NET 10. */
    return (numbering){cpu, js_x64_from_encoding, 16, 17, body->debug_format >= JS_CLR_DEBUG_10 ? 32 : 16, 16,
                       XMM0};
}

static uint8_t float_register(const numbering *registers, const js_clr_variable *source) {
    uint32_t number = source->base - registers->first_float;
    bool is_in_register = source->location == JS_CLR_FLOAT_REGISTER || source->location == JS_CLR_REGISTER;
    return is_in_register && number < registers->float_count ? registers->first_dwarf_float + number : 0;
}

static js_variable convert(const numbering *registers, const js_clr_variable *source,
                           uint32_t argument_count) {
    bool is_argument = (uint32_t)source->number < argument_count;
    js_variable variable = {
        .is_argument = is_argument,
        .index = source->number - (is_argument ? 0 : argument_count),
        .start = source->start,
        .end = source->end,
        .base = JS_NO_REGISTER,
        .in_memory = source->location == JS_CLR_STACK || source->location == JS_CLR_STACK_BY_REFERENCE,
        .by_reference =
            source->location == JS_CLR_REGISTER_BY_REFERENCE || source->location == JS_CLR_STACK_BY_REFERENCE,
        .offset = source->offset,
        .float_register = float_register(registers, source),
    };
    if (source->location == JS_CLR_FLOAT_REGISTER || source->location == JS_CLR_ELSEWHERE)
        return variable;
    if (source->base < registers->general_count)
        variable.base = registers->general ? registers->general[source->base] : source->base;
    else if (source->base == registers->sp_after_prolog && variable.in_memory)
        variable.base = registers->cpu->sp;
    return variable;
}

bool js_clr_body_variables(js_method *method, const js_clr_body *body, js_assembly *assembly, uint32_t token,
                           js_error *error) {
    JS_AUTO_FREE js_clr_variables found = {0};
    uint32_t argument_count;
    if (!read_variables(method, body, &found, error) ||
        !count_arguments(&assembly->metadata, token, &argument_count, error))
        return false;
    js_variable *variables = js_arena_alloc(&method->arena, found.count, sizeof *variables);
    if (!variables)
        return js_fail_memory(error);
    numbering registers = numbering_of(js_target_cpu(method->runtime->target), body);
    size_t count = 0;
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].number >= 0)
            variables[count++] = convert(&registers, &found.items[i], argument_count);
    method->variables = (js_variable_table){.items = variables, .count = count};
    method->variables.il_map =
        js_clr_body_il_map(method, body, &method->arena, &method->variables.il_count, error);
    return method->variables.il_map &&
           js_assembly_name_variables(assembly, token, variables, count, &method->arena, error);
}

bool js_clr_body_keeps_registers(js_method *method, const js_clr_body *body) {
    JS_AUTO_FREE js_clr_variables found = {0};
    if (!read_variables(method, body, &found, NULL))
        return false;
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].start > 0 && found.items[i].location < JS_CLR_STACK)
            return true;
    return false;
}
