#include "format/mono_maps.h"

#include "format/mono_aot.h"

enum { STORAGE_SHIFT = 28, BASE_MASK = (1 << STORAGE_SHIFT) - 1 };

void js_mono_map_deinit(js_mono_map *map) {
    free(map->points.items);
    free(map->variables.items);
    *map = (js_mono_map){0};
}

static bool add_point(js_mono_map *map, uint32_t native_offset, uint32_t il_offset, js_error *error) {
    /* Code that was optimised away keeps its point, with a negative offset. */
    if (native_offset > INT32_MAX)
        return true;
    return js_vector_push(&map->points, (js_mono_point){native_offset, (int32_t)il_offset}) ||
           js_fail_memory(error);
}

static uint32_t read_zigzag(js_cursor *cursor) {
    uint32_t value = js_cursor_uleb(cursor);
    return (value >> 1) ^ -(value & 1);
}

bool js_mono_map_from_sequence_points(js_mono_sequence_points points, js_mono_map *map, js_error *error) {
    js_cursor cursor = js_cursor_at(points.records, 0);
    uint32_t il_offset = 0, native_offset = 0;
    while (js_cursor_remaining(&cursor)) {
        il_offset += read_zigzag(&cursor);
        native_offset += read_zigzag(&cursor);
        if (points.extended) {
            js_cursor_uleb(&cursor); /* flags */
            for (uint64_t successors = js_cursor_uleb(&cursor); successors && !cursor.failed; successors--)
                js_cursor_uleb(&cursor);
        }
        if (!add_point(map, native_offset, il_offset, error))
            return false;
    }
    return js_cursor_check(&cursor, "Mono's sequence points", error);
}

static bool read_variables(js_cursor *cursor, bool is_argument, uint32_t first, uint64_t count,
                           js_mono_map *map, js_error *error) {
    for (uint64_t i = 0; i < count && !cursor->failed; i++) {
        js_mono_variable variable = {.is_argument = is_argument, .index = first + i};
        uint32_t place = js_cursor_uleb(cursor);
        variable.storage = place >> STORAGE_SHIFT;
        variable.base = place & BASE_MASK;
        variable.offset = (int32_t)js_cursor_sleb(cursor);
        js_cursor_uleb(cursor); /* size */
        js_cursor_uleb(cursor); /* the scope's start and end, which Mono leaves zero */
        js_cursor_uleb(cursor);
        variable.type = js_cursor_u64(cursor);
        if (!js_vector_push(&map->variables, variable))
            return js_fail_memory(error);
    }
    return true;
}

bool js_mono_map_from_debug_record(js_bytes bytes, js_mono_map *map, js_error *error) {
    js_cursor cursor = js_cursor_at(bytes, 0);
    map->prolog_end = js_cursor_uleb(&cursor);
    js_cursor_uleb(&cursor); /* the epilog's start */
    for (uint64_t count = js_cursor_uleb(&cursor); count && !cursor.failed; count--) {
        uint32_t il_offset = js_cursor_sleb(&cursor);
        if (!add_point(map, js_cursor_sleb(&cursor), il_offset, error))
            return false;
    }
    map->has_variables = js_cursor_uleb(&cursor);
    if (map->has_variables) {
        bool has_this = js_cursor_u8(&cursor);
        if (!read_variables(&cursor, true, 0, has_this, map, error) ||
            !read_variables(&cursor, true, has_this, js_cursor_uleb(&cursor), map, error) ||
            !read_variables(&cursor, false, 0, js_cursor_uleb(&cursor), map, error))
            return false;
    }
    return js_cursor_check(&cursor, "Mono's debug record", error);
}

bool js_mono_map_from_aot_record(js_bytes bytes, js_mono_map *map, js_error *error) {
    if (!bytes.size)
        return true;
    js_cursor cursor = js_cursor_at(bytes, 0);
    js_mono_aot_value(&cursor); /* the epilog's start */
    map->prolog_end = js_mono_aot_value(&cursor);
    js_mono_aot_value(&cursor); /* the code's size */
    /* Variables would come first, and how many there are depends on the method's signature. */
    if (js_mono_aot_value(&cursor))
        return true;
    uint32_t il_offset = 0, native_offset = 0;
    for (uint32_t count = js_mono_aot_value(&cursor); count && !cursor.failed; count--) {
        il_offset += js_mono_aot_value(&cursor);
        native_offset += js_mono_aot_value(&cursor);
        if (!add_point(map, native_offset, il_offset, error))
            return false;
    }
    return js_cursor_check(&cursor, "the debug record in Mono's AOT image", error);
}
