/* Where a command writes. Text that came from a target must go through js_output_safe or js_json_text. */
#ifndef JS_COMMAND_OUTPUT_H
#define JS_COMMAND_OUTPUT_H

#include "support/buffer.h"

#include <jansson.h>

typedef struct js_output {
    js_buffer pending; /* may be appended to directly */
    /* Gets whole lines. */
    void (*write)(void *context, const char *text, size_t size);
    void *context;
    bool is_terminal, colour;
    bool held; /* a slow reader must not keep a process stopped, so nothing is written until the end */
} js_output;

typedef enum js_style {
    JS_STYLE_PLAIN,
    JS_STYLE_HEADING,
    JS_STYLE_ADDRESS,
    JS_STYLE_FUNCTION,
    JS_STYLE_FILE,
    JS_STYLE_FAINT,
    JS_STYLE_WARNING,
    JS_STYLE_ADDED,
} js_style;

void js_output_printf(js_output *output, const char *format, ...) JS_PRINTF(2);
void js_output_safe(js_output *output, js_style style, const char *text);
/* The whole result is made safe, so the format must hold no newline. */
void js_output_styled(js_output *output, js_style style, const char *format, ...) JS_PRINTF(3);
/* The same, and then a newline. */
void js_output_line(js_output *output, js_style style, const char *format, ...) JS_PRINTF(3);
/* Hands over what is pending. A command need not call this unless it reports progress. */
void js_output_flush(js_output *output);

/* Writes `value` on one line, or without the newline, and releases it. NULL is reported as running out of
 * memory, which is when jansson gives it. */
void js_output_json(js_output *output, json_t *value);
void js_output_json_part(js_output *output, json_t *value);
json_t *js_json_hex(uint64_t value);
/* JSON's null for NULL. */
json_t *js_json_text(const char *text);
/* The same for text that may hold NUL. */
json_t *js_json_sized_text(const char *text, size_t size);

/* For JSON that is streamed: appends `lead` as it is, and then the text as a value. */
static inline void js_output_json_text(js_output *output, const char *lead, const char *text) {
    js_buffer_put(&output->pending, lead);
    js_output_json_part(output, js_json_text(text));
}

/* For the end of a line of columns, whose last ones may be blank. */
static inline void js_output_trim(js_output *output) {
    size_t size = output->pending.size;
    while (size && output->pending.data[size - 1] == ' ')
        size--;
    js_buffer_truncate(&output->pending, size);
}

#endif
