#include "command/output.h"

#include "support/shortage.h"
#include "support/utf8.h"

#include <string.h>

enum { FLUSH_SIZE = 1 << 16 };

void js_output_flush(js_output *output) {
    if (output->pending.size)
        output->write(output->context, output->pending.data, output->pending.size);
    js_buffer_truncate(&output->pending, 0);
}

static void flush_if_large(js_output *output) {
    if (!output->held && output->pending.size >= FLUSH_SIZE &&
        output->pending.data[output->pending.size - 1] == '\n')
        js_output_flush(output);
}

void js_output_printf(js_output *output, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    js_buffer_vprintf(&output->pending, format, arguments);
    va_end(arguments);
    flush_if_large(output);
}

void js_output_safe(js_output *output, js_style style, const char *text) {
    static const char *const sequences[] = {
        [JS_STYLE_HEADING] = "\033[1m", [JS_STYLE_ADDRESS] = "\033[34m", [JS_STYLE_FUNCTION] = "\033[33m",
        [JS_STYLE_FILE] = "\033[32m",   [JS_STYLE_FAINT] = "\033[2m",    [JS_STYLE_WARNING] = "\033[31m",
        [JS_STYLE_ADDED] = "\033[32m",
    };
    bool styled = output->colour && style != JS_STYLE_PLAIN;
    if (styled)
        js_buffer_put(&output->pending, sequences[style]);
    js_text_printable(&output->pending, text, strlen(text));
    if (styled)
        js_buffer_put(&output->pending, "\033[m");
}

static __attribute__((format(printf, 3, 0))) void put_styled(js_output *output, js_style style,
                                                             const char *format, va_list arguments) {
    JS_AUTO_BUFFER text = {0};
    js_buffer_vprintf(&text, format, arguments);
    output->pending.failed |= text.failed;
    js_output_safe(output, style, js_buffer_text(&text));
}

void js_output_styled(js_output *output, js_style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_styled(output, style, format, arguments);
    va_end(arguments);
}

void js_output_line(js_output *output, js_style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_styled(output, style, format, arguments);
    va_end(arguments);
    js_buffer_byte(&output->pending, '\n');
    flush_if_large(output);
}

/* A JSON value that cannot grow just lacks a member, so jansson's failures are counted like our own. */
static json_malloc_t json_allocate;
static json_free_t json_release;

static void *allocate_counted(size_t size) {
    return js_shortage_if_null(json_allocate(size));
}

__attribute__((constructor)) static void count_json_failures(void) {
    json_get_alloc_funcs(&json_allocate, &json_release);
    json_set_alloc_funcs(allocate_counted, json_release);
}

__attribute__((destructor)) static void restore_json_allocator(void) {
    json_set_alloc_funcs(json_allocate, json_release);
}

static int append_json(const char *text, size_t size, void *buffer) {
    js_buffer_append(buffer, text, size);
    return 0;
}

void js_output_json_part(js_output *output, json_t *value) {
    /* ASCII only, so that no character of the target's can act on a terminal. */
    if (json_dump_callback(value, append_json, &output->pending, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) != 0)
        output->pending.failed = true;
    json_decref(value);
}

void js_output_json(js_output *output, json_t *value) {
    js_output_json_part(output, value);
    js_output_printf(output, "\n");
}

json_t *js_json_hex(uint64_t value) {
    char text[24];
    snprintf(text, sizeof text, "0x%" PRIx64, value);
    return json_string_nocheck(text);
}

json_t *js_json_sized_text(const char *text, size_t size) {
    if (!text)
        return json_null();
    JS_AUTO_BUFFER valid = {0};
    js_text_valid(&valid, text, size);
    return valid.failed ? NULL : json_stringn(js_buffer_text(&valid), valid.size);
}

json_t *js_json_text(const char *text) {
    return js_json_sized_text(text, text ? strlen(text) : 0);
}
