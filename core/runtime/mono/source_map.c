/* A method's lines, from the finest map that Mono kept for it. */
#include "runtime/il_lines.h"
#include "runtime/mono/aot_image.h"
#include "runtime/mono/cpu.h"
#include "runtime/mono/parts.h"

enum { DEBUG_TABLE_METHODS = 8, DEBUG_RECORD_STREAM = 12 };

static bool is_table_by_domain(js_mono *mono, uint64_t address, unsigned size) {
    return size == JS_MONO_WORD &&
           js_mono_hash_get(mono, js_mono_word(mono, address), js_mono_word(mono, mono->root_domain));
}

/* What --debug keeps for a domain, or 0. */
static uint64_t debug_table(js_mono *mono, uint64_t domain) {
    if (mono->layout.domain.debug_table != JS_MONO_ABSENT)
        return js_mono_word(mono, domain + mono->layout.domain.debug_table);
    if (js_mono_static_is_due(mono, &mono->debug_tables))
        mono->debug_tables.address =
            js_mono_static_used_by(mono, "mono_debug_domain_unload", is_table_by_domain);
    if (!mono->debug_tables.address)
        return 0;
    return js_mono_hash_get(mono, js_mono_word(mono, mono->debug_tables.address), domain);
}

bool js_mono_read_debug_record(const js_method *method, js_mono_map *map, js_error *error) {
    js_mono *mono = js_mono_of(method);
    uint64_t table = debug_table(mono, method->code.private[JS_MONO_CONTEXT]);
    uint64_t methods = table ? js_mono_word(mono, table + DEBUG_TABLE_METHODS) : 0;
    uint64_t record = js_mono_hash_get(mono, methods, method->code.handle);
    if (!record || js_mono_word(mono, record) != method->code.start)
        return true;
    JS_AUTO_MONO_WINDOW window = {mono->target, .address = record + DEBUG_RECORD_STREAM};
    while (js_mono_window_grow(&window, error)) {
        js_mono_map_deinit(map);
        if (js_mono_map_from_debug_record(window.bytes, map, error))
            return true;
    }
    return false;
}

/* In 6.x the entry points to them too, but at freed memory if the method was compiled twice. */
static uint64_t sequence_points_address(const js_method *method) {
    const js_mono *mono = js_mono_of(method);
    const js_mono_layout *layout = &mono->layout;
    uint64_t state = js_mono_word(mono, method->code.private[JS_MONO_CONTEXT] + layout->domain.jit_state);
    return js_mono_hash_get(mono, js_mono_word(mono, state + layout->jit_state.sequence_points),
                            method->code.handle);
}

/* A number that holds the length and two flags comes first, and then the records or a pointer to them. */
static bool read_sequence_points(const js_method *method, js_mono_map *map, js_error *error) {
    enum { IS_EXTENDED = 1, IS_INLINE = 2, LENGTH_SHIFT = 2, LENGTH_LIMIT = 16 << 20 };
    js_target *target = method->runtime->target;
    uint64_t address = sequence_points_address(method);
    if (!address)
        return true;
    uint8_t head[2 * JS_MONO_WORD];
    js_cursor cursor =
        js_cursor_at((js_bytes){head, js_target_read_some(target, address, head, sizeof head)}, 0);
    uint64_t first = js_cursor_uleb(&cursor), length = first >> LENGTH_SHIFT;
    address = first & IS_INLINE ? address + cursor.offset : js_cursor_u64(&cursor);
    cursor.failed |= length > LENGTH_LIMIT;
    if (!js_cursor_check(&cursor, "Mono's sequence points", error))
        return false;
    JS_AUTO_FREE uint8_t *records = malloc(length + 1);
    if (!records)
        return js_fail_memory(error);
    return js_target_read(target, address, records, length, error) &&
           js_mono_map_from_sequence_points((js_mono_sequence_points){{records, length}, first & IS_EXTENDED},
                                            map, error);
}

static bool read_points(const js_method *method, js_mono_map *map, js_error *error) {
    if (js_mono_kind_of(&method->code) == JS_MONO_JIT_METHOD)
        return js_mono_read_debug_record(method, map, error) &&
               (map->points.count || read_sequence_points(method, map, error));
    JS_AUTO_MONO_AOT_RECORD record = {0};
    return js_mono_aot_record_read(method, &record, error) &&
           js_mono_map_from_aot_record(record.fields.debug_record, map, error) &&
           (map->points.count || js_mono_map_from_sequence_points(record.fields.sequence_points, map, error));
}

static js_il_pair pair_of(js_mono_point point) {
    int32_t il_offset = point.il_offset == JS_MONO_IL_EXIT ? JS_IL_EPILOG
                        : point.il_offset < 0              ? JS_IL_PROLOG
                                                           : point.il_offset;
    return (js_il_pair){point.native_offset, il_offset};
}

/* The calls that throw for failed checks come after the epilog and the last point, and would get its line.
 * Gives where they start, or 0. */
static uint32_t start_of_throws(js_method *method, const js_mono_map *map) {
    const js_mono *mono = js_mono_of(method);
    const js_rule_table *rules = js_method_rules(method, NULL);
    if (!rules)
        return 0;
    uint32_t from = rules->rows[rules->count - 1].offset;
    for (size_t i = 0; i < map->points.count; i++)
        from = JS_MAX(from, map->points.items[i].native_offset);
    size_t size = from < method->code.size ? method->code.size - from : 0;
    JS_AUTO_BUFFER code = {0};
    size = js_target_append_some(mono->target, method->code.start + from, size, &code);
    for (size_t offset = 0; offset < size; offset += js_decoder_unit(mono->decoder))
        if (mono->cpu->begins_throw((js_bytes){js_buffer_bytes(&code).data + offset, size - offset},
                                    method->code.size))
            return from + offset;
    return 0;
}

bool js_mono_decode_lines(js_method *method, js_error *error) {
    uint32_t token;
    js_assembly *assembly = js_mono_method_definition(method, &token, error);
    JS_CLEANUP(js_mono_map_deinit) js_mono_map map = {0};
    if (!assembly || !js_assembly_symbols(assembly, error) || !read_points(method, &map, error))
        return false;
    JS_AUTO_VECTOR(js_il_pair) pairs = {0};
    for (size_t i = 0; i < map.points.count; i++)
        if (!js_vector_push(&pairs, pair_of(map.points.items[i])))
            return js_fail_memory(error);
    uint32_t throws = pairs.count ? start_of_throws(method, &map) : 0;
    if (throws && !js_vector_push(&pairs, (js_il_pair){throws, JS_IL_NONE}))
        return js_fail_memory(error);
    return js_il_lines(method, assembly, token, pairs.items, pairs.count, error);
}
