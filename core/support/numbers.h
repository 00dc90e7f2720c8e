/* Numbers as text. Some reports have millions, and printf would take most of their time. */
#ifndef JS_SUPPORT_NUMBERS_H
#define JS_SUPPORT_NUMBERS_H

#include "support/buffer.h"

enum { JS_DIGIT_LIMIT = 20 };

/* Writes the digits so that they stop at `end`, and gives the first. `base` is 10 or 16, and `least_digits`
 * is at most JS_DIGIT_LIMIT. */
static inline char *js_digits_before(char *end, uint64_t value, unsigned base, int least_digits) {
    for (; value || least_digits > 0; value /= base, least_digits--)
        *--end = "0123456789abcdef"[value % base];
    return end;
}

static inline void js_buffer_digits(js_buffer *out, uint64_t value, unsigned base, int least_digits) {
    char digits[JS_DIGIT_LIMIT], *end = digits + sizeof digits;
    const char *first = js_digits_before(end, value, base, least_digits);
    js_buffer_append(out, first, end - first);
}

/* Appends `lead`, and then the number in decimal. */
void js_buffer_decimal(js_buffer *out, const char *lead, int64_t value);
/* Appends two digits for each byte. */
void js_buffer_hex(js_buffer *out, const void *bytes, size_t size);

/* Whether the text, which may be NULL, is "0x" and hexadecimal digits. If not, `value` is left alone. */
bool js_parse_hex(const char *text, uint64_t *value);

#endif
