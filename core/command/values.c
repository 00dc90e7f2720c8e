#include "jitscope/values.h"

#include "command/inferior.h"
#include "runtime/objects.h"
#include "support/utf8.h"

#include <stdio.h>

static void put_quoted(js_buffer *out, const char *text, size_t size) {
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt0";
    JS_AUTO_BUFFER escaped = {0};
    for (size_t i = 0; i < size; i++) {
        const char *found = memchr(special, text[i], sizeof special);
        js_buffer_put(&escaped, found ? "\\" : "");
        js_buffer_byte(&escaped, found ? letters[found - special] : text[i]);
    }
    js_buffer_byte(out, '"');
    js_text_printable(out, js_buffer_text(&escaped), escaped.size);
    js_buffer_byte(out, '"');
}

void js_value_string(const void *units, size_t count, char *text, size_t size) {
    JS_AUTO_BUFFER plain = {0};
    JS_AUTO_BUFFER quoted = {0};
    js_text_from_utf16(&plain, units, count);
    put_quoted(&quoted, plain.data, plain.size);
    snprintf(text, size, "%s", js_buffer_text(&quoted));
}

bool js_value_is_printable(const char *text) {
    JS_AUTO_BUFFER valid = {0};
    JS_AUTO_BUFFER shown = {0};
    js_text_valid(&valid, text, strlen(text));
    js_text_printable(&shown, js_buffer_text(&valid), valid.size);
    return !valid.failed && shown.size == valid.size;
}

/* Flags with the sign and the count of decimals, then the top 32 bits of the digits, then the other 64. */
bool js_value_decimal(const uint8_t bytes[JS_DECIMAL_SIZE], char *text, size_t size) {
    enum { SCALE = 2, SIGN = 3, NEGATIVE = 0x80, SCALE_LIMIT = 28, HIGH = 4, LOW = 8, LENGTH_LIMIT = 32 };
    unsigned scale = bytes[SCALE];
    if (js_le16(bytes) || scale > SCALE_LIMIT || (bytes[SIGN] & ~NEGATIVE))
        return false;
    __extension__ unsigned __int128 number = js_le32(bytes + HIGH);
    number = number << 64 | js_le64(bytes + LOW);
    char digits[LENGTH_LIMIT] = {0}, *first = &digits[LENGTH_LIMIT - 1];
    for (unsigned place = 0; number || place <= scale; place++, number /= 10) {
        if (place && place == scale)
            *--first = '.';
        *--first = (char)('0' + number % 10);
    }
    snprintf(text, size, "%s%s", bytes[SIGN] ? "-" : "", first);
    return true;
}

bool js_inferior_describe_object(js_inferior *inferior, uint64_t address, char *text, size_t size) {
    js_runtime *runtime = inferior->session ? js_session_runtime(inferior->session, NULL) : NULL;
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    js_object object = {0};
    if (!address || !runtime || !runtime->ops->objects ||
        !runtime->ops->objects->describe(runtime, address, false, &arena, &object, &(js_error){0}) ||
        object.verdict != JS_OBJECT_VALID)
        return false;
    JS_AUTO_BUFFER out = {0};
    if (object.text) {
        put_quoted(&out, object.text, object.text_size);
        js_buffer_put(&out, object.length > JS_OBJECT_TEXT_LIMIT ? "..." : "");
    } else {
        js_buffer_byte(&out, '<');
        js_text_printable(&out, object.type, strlen(object.type));
        js_buffer_byte(&out, '>');
    }
    snprintf(text, size, "%s", js_buffer_text(&out));
    return !out.failed;
}
