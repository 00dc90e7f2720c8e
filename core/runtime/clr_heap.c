#include "runtime/clr_heap.h"

#include "support/search.h"

enum {
    WORD = 8,
    MARK_BITS = 7, /* that the collector sets in an object's MethodTable pointer */

    TABLE_FLAGS = 0,
    TABLE_BASE_SIZE = 4,
    COMPONENT_SIZE_MASK = 0xffff,

    WINDOW_SIZE = 32 << 10,
    OBJECT_LIMIT = 1 << 23, /* in one region; only the segments of the old collector come near it */
};

static const uint32_t has_components = UINT32_C(1) << 31;

js_clr_shape js_clr_shape_from(uint64_t table, uint32_t flags, uint32_t base_size) {
    return (js_clr_shape){.method_table = table,
                          .base_size = base_size,
                          .component_size = flags & has_components ? flags & COMPONENT_SIZE_MASK : 0};
}

static bool read_shape(js_clr_heap *heap, uint64_t table, js_clr_shape *shape) {
    js_peek peek = {.target = heap->target};
    uint32_t flags = js_peek_u32(&peek, table + TABLE_FLAGS);
    *shape = js_clr_shape_from(table, flags, js_peek_u32(&peek, table + TABLE_BASE_SIZE));
    return shape->base_size >= 2 * WORD && heap->ops->read_shape(heap->runtime, flags, shape);
}

/* `shape` becomes NULL if the object's first word leads to no MethodTable. */
static bool shape_of(js_clr_heap *heap, uint64_t first_word, js_clr_shape **shape, js_error *error) {
    uint64_t table = first_word & ~(uint64_t)MARK_BITS;
    js_clr_shape found;
    *shape = js_map_get(&heap->shapes, table);
    if (*shape || !table || !read_shape(heap, table, &found))
        return true;
    *shape = js_arena_copy(&heap->arena, &found, 1, sizeof found);
    return (*shape && js_map_put(&heap->shapes, table, *shape)) || js_fail_memory(error);
}

uint64_t js_clr_object_size(const js_clr_shape *shape, uint32_t length) {
    return (shape->base_size + (uint64_t)shape->component_size * length + WORD - 1) / WORD * WORD;
}

/* Lists the objects that start in `window`, which holds the memory at region->walked. */
static bool walk_window(js_clr_heap *heap, js_clr_region *region, js_bytes window, js_error *error) {
    uint64_t base = region->walked, end = JS_MIN(base + window.size - WORD, region->allocated);
    js_clr_shape *shape = NULL;
    while (region->walked < end) {
        const uint8_t *object = window.data + (region->walked - base);
        /* Each thread's unused allocation space is zeros, and so is the low half of the header after it. */
        if (!js_le32(object)) {
            region->walked += WORD;
            continue;
        }
        if ((!shape || shape->method_table != js_le64(object)) &&
            !shape_of(heap, js_le64(object), &shape, error))
            return false;
        uint64_t size =
            shape ? js_clr_object_size(shape, js_le32(object + JS_CLR_LENGTH_OFFSET)) : UINT64_MAX;
        if (size > region->allocated - region->walked) {
            region->obstacle = "the heap before it cannot be walked";
            break;
        }
        if (!js_vector_push(&region->objects, region->walked))
            return js_fail_memory(error);
        region->walked += size;
    }
    return true;
}

static bool walk_past(js_clr_heap *heap, js_clr_region *region, uint64_t address, js_error *error) {
    JS_AUTO_FREE uint8_t *window = NULL;
    while (region->walked <= address && !region->obstacle) {
        if (!window && !(window = malloc(WINDOW_SIZE)))
            return js_fail_memory(error);
        size_t size = js_target_read_some(heap->target, region->walked, window, WINDOW_SIZE) / WORD * WORD;
        if (size <= WORD)
            region->obstacle = "the heap before it cannot be read";
        else if (region->objects.count > OBJECT_LIMIT)
            region->obstacle = "too many objects lie before it";
        else if (!walk_window(heap, region, (js_bytes){window, size}, error))
            return false;
    }
    return true;
}

static js_clr_region *region_at(const js_clr_heap *heap, uint64_t address) {
    size_t before = js_count_up_to(heap->regions.items, heap->regions.count, start, address);
    js_clr_region *region = before ? &heap->regions.items[before - 1] : NULL;
    return region && address < region->end ? region : NULL;
}

/* The last object that starts at or before `address`, or 0. */
static uint64_t object_before(const js_clr_region *region, uint64_t address) {
    const uint64_t *starts = region->objects.items;
    size_t before = js_count_numbers_up_to(starts, region->objects.count, address);
    return before ? starts[before - 1] : 0;
}

static bool conclude(js_object *object, js_object_verdict verdict, const char *reason) {
    object->verdict = verdict;
    object->reason = reason;
    return true;
}

/* Without a walk, all there is to go by is whether the first word leads to a MethodTable. */
static bool judge_by_looks(js_clr_heap *heap, uint64_t address, bool interior, const char *obstacle,
                           js_object *object, js_clr_shape **shape, js_error *error) {
    uint64_t first_word;
    if (interior)
        return conclude(object, JS_OBJECT_UNKNOWN, obstacle);
    if (!js_target_read_u64(heap->target, address, &first_word, NULL))
        return conclude(object, JS_OBJECT_UNKNOWN, "its memory cannot be read");
    if (!shape_of(heap, first_word, shape, error))
        return false;
    object->start = address;
    if (*shape && !(*shape)->is_free)
        return conclude(object, JS_OBJECT_VALID, NULL);
    /* A small core may hold an object without its type. */
    uint64_t ignored;
    if (heap->is_collecting ||
        (heap->obstacle && !js_target_read_u64(heap->target, first_word, &ignored, NULL)))
        return conclude(object, JS_OBJECT_UNKNOWN, obstacle);
    return conclude(object, JS_OBJECT_INVALID, "its first word is no MethodTable");
}

bool js_clr_heap_find(js_clr_heap *heap, uint64_t address, bool interior, js_object *object,
                      js_clr_shape **shape, js_error *error) {
    if (heap->obstacle)
        return judge_by_looks(heap, address, interior, heap->obstacle, object, shape, error);
    js_clr_region *region = region_at(heap, address);
    if (!region && (address < heap->reserved_start || address >= heap->reserved_end))
        return conclude(object, JS_OBJECT_OUTSIDE, NULL);
    if (!region || address >= region->allocated)
        return conclude(object, JS_OBJECT_INVALID, "it is in a part of the heap that is not in use");
    if (!walk_past(heap, region, address, error))
        return false;
    if (region->walked <= address)
        return judge_by_looks(heap, address, interior, region->obstacle, object, shape, error);

    js_peek peek = {.target = heap->target};
    object->start = object_before(region, address);
    if (!shape_of(heap, js_peek_u64(&peek, object->start), shape, error))
        return false;
    if (!*shape || (*shape)->is_free ||
        address - object->start >=
            js_clr_object_size(*shape, js_peek_u32(&peek, object->start + JS_CLR_LENGTH_OFFSET)))
        return conclude(object, JS_OBJECT_INVALID, "it is in free space");
    if (address != object->start && !interior)
        return conclude(object, JS_OBJECT_INVALID, "it is in the middle of an object");
    return conclude(object, JS_OBJECT_VALID, NULL);
}
