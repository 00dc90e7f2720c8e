#include "runtime/clr_body.h"

#include "runtime/clr_functions.h"

enum { DEBUG_PART_LIMIT = 16 << 20 };

static bool read_function(const js_method *method, const js_clr_body *body, uint32_t index,
                          js_clr_function *function, js_error *error) {
    if (!js_clr_function_read(method->runtime->target, body->base, body->functions, index, function, error))
        return false;
    uint64_t start = function->start - method->code.start, end = function->end - method->code.start;
    if (start > end || end > method->code.size || end > JS_CLR_CODE_LIMIT || (index == 0) != (start == 0))
        return js_fail(error, JS_CORRUPT, "the function table of the method at 0x%" PRIx64 " is corrupt",
                       method->code.start);
    return true;
}

bool js_clr_body_rules(js_method *method, const js_clr_body *body, js_error *error) {
    JS_AUTO_FREE js_rule_rows rows = {0};
    uint64_t covered = 0;
    for (uint32_t i = 0; i < body->function_count; i++) {
        js_clr_function part;
        if (!read_function(method, body, i, &part, error))
            return false;
        if (part.start < covered || part.start == part.end)
            return js_fail(error, JS_CORRUPT, "the funclets at 0x%" PRIx64 " overlap", method->code.start);
        covered = part.end;
        if (!js_clr_function_rows(method->runtime->target, &part, part.start - method->code.start, &rows,
                                  error))
            return js_fail_within(error, "the method at 0x%" PRIx64, method->code.start);
    }
    if (!rows.count)
        return js_fail(error, JS_CORRUPT, "the method at 0x%" PRIx64 " has no function", method->code.start);
    method->rules = (js_rule_table){js_arena_copy_vector(&method->arena, &rows), rows.count};
    return method->rules.rows || js_fail_memory(error);
}

bool js_clr_body_funclets(js_method *method, const js_clr_body *body, js_error *error) {
    JS_AUTO_VECTOR(uint32_t) starts = {0};
    for (uint32_t i = 1; i < body->function_count; i++) {
        js_clr_function part;
        if (!read_function(method, body, i, &part, error))
            return false;
        if (!js_clr_function_is_fragment(method->runtime->target, &part) &&
            !js_vector_push(&starts, part.start - method->code.start))
            return js_fail_memory(error);
    }
    method->funclets = (js_funclet_table){js_arena_copy_vector(&method->arena, &starts), starts.count};
    return method->funclets.starts || js_fail_memory(error);
}

bool js_clr_body_debug_part(const js_method *method, const js_clr_body *body, bool wants_map, js_buffer *part,
                            js_error *error) {
    if (!body->debug_info)
        return js_fail(error, JS_NOT_FOUND, "the runtime keeps no debug info for this method");
    js_target *target = method->runtime->target;
    uint8_t header[JS_CLR_DEBUG_HEADER_LIMIT];
    size_t size = js_target_read_some(target, body->debug_info, header, sizeof header);
    js_clr_debug_parts parts;
    if ((!size && !js_target_read(target, body->debug_info, header, 1, error)) ||
        !js_clr_debug_header((js_bytes){header, size}, body->debug_format, &parts, error))
        return false;
    size = wants_map ? parts.map_size : parts.variables_size;
    if (size > DEBUG_PART_LIMIT)
        return js_fail(error, JS_LIMIT, "a method's debug info claims %zu bytes", size);
    void *bytes = js_buffer_extend(part, size);
    return js_buffer_check(part, error) &&
           js_target_read(target, body->debug_info + (wants_map ? parts.map_offset : parts.variables_offset),
                          bytes, size, error);
}

js_il_pair *js_clr_body_il_map(const js_method *method, const js_clr_body *body, js_arena *arena,
                               size_t *count, js_error *error) {
    JS_AUTO_BUFFER map = {0};
    JS_AUTO_FREE js_clr_boundaries boundaries = {0};
    if (!js_clr_body_debug_part(method, body, true, &map, error) ||
        !js_clr_debug_map(js_buffer_bytes(&map), body->debug_format, &boundaries, error))
        return NULL;
    js_il_pair *pairs = js_arena_alloc(arena, boundaries.count, sizeof *pairs);
    if (!pairs) {
        (void)js_fail_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < boundaries.count; i++)
        pairs[i] = (js_il_pair){boundaries.items[i].native_offset, boundaries.items[i].il_offset};
    *count = boundaries.count;
    return pairs;
}

bool js_clr_body_lines(js_method *method, const js_clr_body *body, js_assembly *assembly, uint32_t token,
                       js_error *error) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    size_t count;
    js_il_pair *pairs =
        js_assembly_symbols(assembly, error) ? js_clr_body_il_map(method, body, &arena, &count, error) : NULL;
    if (!pairs)
        return false;
    /* Unoptimized code is unmapped only between statements, where a line would mislead stepping. */
    int32_t unmapped = js_clr_body_keeps_registers(method, body) ? JS_IL_LOST : JS_IL_NONE;
    for (size_t i = 0; i < count; i++)
        if (pairs[i].il_offset == JS_IL_NONE)
            pairs[i].il_offset = unmapped;
    return js_il_lines(method, assembly, token, pairs, count, error);
}
