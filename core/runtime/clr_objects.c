/* Describing the objects in .NET's heap. */
#include "runtime/clr_heap.h"

static bool name_type(js_clr_heap *heap, js_clr_shape *shape, js_error *error) {
    if (shape->name)
        return true;
    JS_AUTO_BUFFER name = {0};
    if (heap->ops->name_type(heap->runtime, shape->method_table, &name))
        shape->name = js_arena_string(&heap->arena, js_buffer_text(&name));
    else
        shape->name = js_arena_format(&heap->arena, "[unnamed type at 0x%" PRIx64 "]", shape->method_table);
    return shape->name || js_fail_memory(error);
}

bool js_clr_heap_describe(js_clr_heap *heap, uint64_t address, bool interior, js_arena *arena,
                          js_object *object, js_error *error) {
    js_clr_shape *shape = NULL;
    if (!js_clr_heap_find(heap, address, interior, object, &shape, error))
        return false;
    if (object->verdict != JS_OBJECT_VALID)
        return true;
    if (!name_type(heap, shape, error))
        return false;
    object->type = js_arena_string(arena, shape->name);
    if (!object->type)
        return js_fail_memory(error);
    if (!shape->component_size)
        return true;
    js_peek peek = {.target = heap->target};
    object->length = js_peek_u32(&peek, object->start + JS_CLR_LENGTH_OFFSET);
    object->has_length = !peek.failed;
    return !shape->is_string || peek.failed ||
           js_object_read_text(heap->target, object->start + JS_CLR_CHARACTERS_OFFSET, arena, object, error);
}
