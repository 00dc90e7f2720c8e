/* Where CoreCLR keeps its heap, and what its MethodTables say. */
#include "runtime/coreclr/method_table.h"

enum { WORD = 8, GLOBALS_SEARCHED = 64 };

static bool read_shape(js_runtime *runtime, uint32_t flags, js_clr_shape *shape) {
    js_peek peek = {.target = runtime->target};
    shape->is_string =
        shape->component_size == sizeof(uint16_t) && (flags & JS_CLR_CATEGORY_MASK) != JS_CLR_CATEGORY_ARRAY;
    /* Free space is laid out as an array of bytes without a class. */
    shape->is_free = shape->component_size == 1 && shape->base_size == JS_CLR_SMALLEST_OBJECT &&
                     !js_peek_u64(&peek, shape->method_table + JS_CLR_TABLE_CLASS);
    return shape->is_free || js_coreclr_is_method_table(js_coreclr_of(runtime), shape->method_table);
}

static bool name_type(js_runtime *runtime, uint64_t table, js_buffer *name) {
    return js_coreclr_type_name(js_coreclr_of(runtime), table, name, NULL);
}

static uint64_t read_global(js_runtime *runtime, uint64_t index) {
    js_peek peek = {.target = runtime->target};
    return js_peek_u64(&peek, js_peek_u64(&peek, js_coreclr_of(runtime)->layout.dac_table + index * WORD));
}

/* The table's index among the runtime's globals moves between versions, so it is found by its contents. */
static uint64_t find_tables(js_runtime *runtime) {
    for (uint64_t i = 0; i < GLOBALS_SEARCHED; i++)
        if (js_clr_heap_has_tables(runtime->target, read_global(runtime, i)))
            return read_global(runtime, i);
    return 0;
}

/* Its bounds are two neighbours among the globals. An address there that no region has was freed. */
static void find_reservation(js_runtime *runtime, uint64_t lowest, uint64_t highest, uint64_t *start,
                             uint64_t *end) {
    enum { PAGE = 4096 };
    for (uint64_t i = 0; i < GLOBALS_SEARCHED; i++) {
        uint64_t low = read_global(runtime, i), high = read_global(runtime, i + 1);
        if (low && low <= lowest && high >= highest && (low | high) % PAGE == 0 &&
            lowest - low < high - lowest) {
            *start = low;
            *end = high;
            return;
        }
    }
}

static bool describe(js_runtime *runtime, uint64_t address, bool interior, js_arena *arena, js_object *object,
                     js_error *error) {
    static const js_clr_heap_ops ops = {read_shape, name_type, find_tables, find_reservation};
    js_clr_heap *heap = &js_coreclr_of(runtime)->heap;
    return js_clr_heap_refresh(heap, runtime, &ops, error) &&
           js_clr_heap_describe(heap, address, interior, arena, object, error);
}

const js_object_ops js_coreclr_objects = {.describe = describe, .judge_frames = js_coreclr_judge_frames};
