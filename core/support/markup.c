#include "support/markup.h"

#include "support/utf8.h"

void js_markup_text(js_buffer *out, const char *text, size_t size) {
    JS_AUTO_BUFFER safe = {0};
    js_text_printable(&safe, text, size);
    out->failed |= safe.failed;
    for (const char *rest = js_buffer_text(&safe); *rest;) {
        size_t plain = strcspn(rest, "<>&\"'");
        js_buffer_append(out, rest, plain);
        rest += plain;
        if (*rest)
            js_buffer_printf(out, "&#%d;", *rest++);
    }
}
