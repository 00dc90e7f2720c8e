/* Making a target's text fit to show. */
#ifndef JS_SUPPORT_UTF8_H
#define JS_SUPPORT_UTF8_H

#include "support/buffer.h"
#include "support/text.h"

/* Appends UTF-8 that a terminal can only print: control characters, direction overrides and bytes that
 * are not UTF-8 become \xNN. */
void js_text_printable(js_buffer *out, const char *text, size_t size);
/* Appends valid UTF-8, with U+FFFD for each byte that is not. */
void js_text_valid(js_buffer *out, const char *text, size_t size);
/* Appends `count` little-endian UTF-16 units as UTF-8, with U+FFFD for a lone surrogate. */
void js_text_from_utf16(js_buffer *out, const void *units, size_t count);

/* Editors on Windows put one at the start of a file. */
static inline const char *js_skip_byte_order_mark(const char *text) {
    const char *rest = js_text_after(text, "\xef\xbb\xbf");
    return rest ? rest : text;
}

#endif
