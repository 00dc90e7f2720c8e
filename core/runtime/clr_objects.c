/* Describing the objects in .NET's heap. */
#include "runtime/clr_heap.h"
#include "support/utf8.h"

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

static bool is_high_surrogate(uint16_t unit) {
    return unit >> 10 == 0x36;
}

static bool read_text(js_target *target, js_arena *arena, js_object *object, js_error *error) {
    uint16_t units[JS_OBJECT_TEXT_LIMIT];
    size_t count = JS_MIN(object->length, JS_OBJECT_TEXT_LIMIT);
    if (!js_target_read(target, object->start + JS_CLR_CHARACTERS_OFFSET, units, count * sizeof *units, NULL))
        return true;
    if (count < object->length && is_high_surrogate(js_le16(&units[count - 1])))
        count--;
    JS_AUTO_BUFFER text = {0};
    js_text_from_utf16(&text, units, count);
    object->text = js_arena_copy(arena, js_buffer_text(&text), text.size + 1, 1);
    object->text_size = text.size;
    return (object->text && !text.failed) || js_fail_memory(error);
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
    return !shape->is_string || peek.failed || read_text(heap->target, arena, object, error);
}
