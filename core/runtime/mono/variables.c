/* A method's variables, which Mono records only under --debug=mdb-optimizations. */
#include "runtime/il_lines.h"
#include "runtime/mono/cpu.h"
#include "runtime/mono/parts.h"

/* Mono records variables only when it also gives each one place for the whole method. */
static js_variable convert_variable(const js_mono_cpu *cpu, const js_mono_variable *variable, uint32_t start,
                                    uint32_t end) {
    js_variable converted = {.is_argument = variable->is_argument,
                             .index = variable->index,
                             .start = start,
                             .end = end,
                             .base = JS_NO_REGISTER};
    converted.by_reference =
        variable->storage == JS_MONO_ADDRESS_IN_FRAME || variable->storage == JS_MONO_STRUCT_ADDRESS_IN_FRAME;
    converted.in_memory = converted.by_reference || variable->storage == JS_MONO_IN_FRAME;
    if (variable->base < cpu->register_count &&
        (converted.in_memory || variable->storage == JS_MONO_IN_REGISTER)) {
        converted.base = cpu->from_encoding[variable->base];
        converted.offset = converted.in_memory ? variable->offset : 0;
    }
    return converted;
}

bool js_mono_decode_variables(js_method *method, js_error *error) {
    JS_CLEANUP(js_mono_map_deinit) js_mono_map map = {0};
    if (js_mono_kind_of(&method->code) == JS_MONO_JIT_METHOD &&
        !js_mono_read_debug_record(method, &map, error))
        return false;
    if (!map.has_variables)
        return js_fail(error, JS_NOT_FOUND,
                       "Mono records variables only for what it compiles under --debug=mdb-optimizations");
    size_t count = map.variables.count;
    js_variable *items = js_arena_alloc(&method->arena, count, sizeof *items);
    js_il_pair *pairs = js_arena_alloc(&method->arena, map.points.count, sizeof *pairs);
    if (!items || !pairs)
        return js_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        items[i] = convert_variable(js_mono_of(method)->cpu, &map.variables.items[i], map.prolog_end,
                                    method->code.size);
    for (size_t i = 0; i < map.points.count; i++) {
        js_mono_point point = map.points.items[i];
        bool is_in_body = point.il_offset != JS_MONO_IL_EXIT && point.native_offset >= map.prolog_end;
        pairs[i] = (js_il_pair){point.native_offset, is_in_body ? point.il_offset : JS_IL_NONE};
    }
    method->variables = (js_variable_table){items, count, pairs, map.points.count};

    uint32_t token;
    js_assembly *assembly = js_mono_method_definition(method, &token, NULL);
    return !assembly || js_assembly_name_variables(assembly, token, items, count, &method->arena, error);
}
