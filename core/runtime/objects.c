#include "runtime/objects.h"

#include "support/utf8.h"

static bool is_high_surrogate(uint16_t unit) {
    return unit >> 10 == 0x36;
}

bool js_object_read_text(js_target *target, uint64_t characters, js_arena *arena, js_object *object,
                         js_error *error) {
    uint16_t units[JS_OBJECT_TEXT_LIMIT];
    size_t count = JS_MIN(object->length, JS_OBJECT_TEXT_LIMIT);
    if (!js_target_read(target, characters, units, count * sizeof *units, NULL))
        return true;
    if (count < object->length && is_high_surrogate(js_le16(&units[count - 1])))
        count--;
    JS_AUTO_BUFFER text = {0};
    js_text_from_utf16(&text, units, count);
    object->text = js_arena_copy(arena, js_buffer_text(&text), text.size + 1, 1);
    object->text_size = text.size;
    return (object->text && !text.failed) || js_fail_memory(error);
}
