/* A growing run of text or bytes. A zeroed buffer is empty. Running out of memory is sticky: write
 * everything, then call js_buffer_check. */
#ifndef JS_SUPPORT_BUFFER_H
#define JS_SUPPORT_BUFFER_H

#include "support/cleanup.h"
#include "support/cursor.h"

#include <stdarg.h>

typedef struct js_buffer {
    char *data; /* NUL-terminated once anything was written */
    size_t size, capacity;
    bool failed;
} js_buffer;

void js_buffer_deinit(js_buffer *buffer);
#define JS_AUTO_BUFFER JS_CLEANUP(js_buffer_deinit) js_buffer

static inline bool js_buffer_check(const js_buffer *buffer, js_error *error) {
    return !buffer->failed || js_fail_memory(error);
}

static inline const char *js_buffer_text(const js_buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

static inline js_bytes js_buffer_bytes(const js_buffer *buffer) {
    return (js_bytes){(const uint8_t *)buffer->data, buffer->size};
}

void js_buffer_truncate(js_buffer *buffer, size_t size);
/* Appends `size` bytes for the caller to fill in; NULL when memory runs out. */
void *js_buffer_extend(js_buffer *buffer, size_t size);
void js_buffer_append(js_buffer *buffer, const void *data, size_t size);
void js_buffer_put(js_buffer *buffer, const char *string);
void js_buffer_printf(js_buffer *buffer, const char *format, ...) JS_PRINTF(2);
void js_buffer_vprintf(js_buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Little-endian, of 1 to 8 bytes. */
void js_buffer_integer(js_buffer *buffer, uint64_t value, size_t size);
void js_buffer_patch(js_buffer *buffer, size_t offset, uint64_t value, size_t size);
void js_buffer_uleb(js_buffer *buffer, uint64_t value);
void js_buffer_sleb(js_buffer *buffer, int64_t value);

static inline void js_buffer_byte(js_buffer *buffer, uint8_t byte) {
    if (buffer->size + 1 >= buffer->capacity || buffer->failed) {
        js_buffer_integer(buffer, byte, 1);
        return;
    }
    buffer->data[buffer->size++] = (char)byte;
    buffer->data[buffer->size] = '\0';
}

#endif
