#include "support/buffer.h"

#include "support/vector.h"

#include <stdio.h>
#include <string.h>

void js_buffer_deinit(js_buffer *buffer) {
    free(buffer->data);
    *buffer = (js_buffer){0};
}

void js_buffer_truncate(js_buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

void *js_buffer_extend(js_buffer *buffer, size_t size) {
    size_t needed = buffer->size + size + 1;
    if (buffer->failed || needed <= size ||
        (needed > buffer->capacity &&
         !js_vector_grow(&buffer->data, &buffer->capacity, JS_MAX(needed, 128), 1))) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

void js_buffer_append(js_buffer *buffer, const void *data, size_t size) {
    void *space = js_buffer_extend(buffer, size);
    if (space && size)
        memcpy(space, data, size);
}

void js_buffer_put(js_buffer *buffer, const char *string) {
    js_buffer_append(buffer, string, strlen(string));
}

void js_buffer_vprintf(js_buffer *buffer, const char *format, va_list arguments) {
    char line[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(line, sizeof line, format, arguments);
    char *space = length < 0 ? NULL : js_buffer_extend(buffer, length);
    if (!space)
        buffer->failed = true;
    else if ((size_t)length < sizeof line)
        memcpy(space, line, length);
    else
        vsnprintf(space, (size_t)length + 1, format, again);
    va_end(again);
}

void js_buffer_printf(js_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    js_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void js_buffer_patch(js_buffer *buffer, size_t offset, uint64_t value, size_t size) {
    if (buffer->failed)
        return;
    for (size_t i = 0; i < size; i++)
        buffer->data[offset + i] = (char)(value >> 8 * i);
}

void js_buffer_integer(js_buffer *buffer, uint64_t value, size_t size) {
    if (js_buffer_extend(buffer, size))
        js_buffer_patch(buffer, buffer->size - size, value, size);
}

void js_buffer_uleb(js_buffer *buffer, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        js_buffer_byte(buffer, value | 0x80);
    js_buffer_byte(buffer, value);
}

void js_buffer_sleb(js_buffer *buffer, int64_t value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        js_buffer_byte(buffer, value | 0x80);
    js_buffer_byte(buffer, value & 0x7f);
}
