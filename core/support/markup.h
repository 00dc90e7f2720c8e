/* A target's text inside HTML or XML. */
#ifndef JS_SUPPORT_MARKUP_H
#define JS_SUPPORT_MARKUP_H

#include "support/buffer.h"

/* Appends what js_text_printable would, fit for an element's content or an attribute's value. */
void js_markup_text(js_buffer *out, const char *text, size_t size);

#endif
