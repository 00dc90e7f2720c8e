#include "support/utf8.h"

#include "support/shortage.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

static const char replacement[] = "\xef\xbf\xbd";

static void convert(js_buffer *out, const char *encoding, size_t unit, const void *data, size_t size,
                    void (*on_invalid)(js_buffer *, uint8_t)) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        js_shortage_record();
        out->failed = true;
        return;
    }
    char *input = (char *)data;
    while (size >= unit) {
        char chunk[512];
        char *output = chunk;
        size_t room = sizeof chunk;
        bool invalid = iconv(converter, &input, &size, &output, &room) == (size_t)-1 && errno != E2BIG;
        js_buffer_append(out, chunk, sizeof chunk - room);
        if (invalid) {
            on_invalid(out, (uint8_t)*input);
            input += unit;
            size -= unit;
        }
    }
    iconv_close(converter);
}

static void put_replacement(js_buffer *out, uint8_t byte) {
    (void)byte;
    js_buffer_put(out, replacement);
}

static void put_escape(js_buffer *out, uint8_t byte) {
    js_buffer_printf(out, "\\x%02x", byte);
}

static void append_utf8(js_buffer *out, const char *text, size_t size,
                        void (*on_invalid)(js_buffer *, uint8_t)) {
    size_t ascii = 0;
    while (ascii < size && (uint8_t)text[ascii] < 0x80)
        ascii++;
    js_buffer_append(out, text, ascii);
    if (ascii < size)
        convert(out, "UTF-8", 1, text + ascii, size - ascii, on_invalid);
}

/* The length of the character at `bytes` if it would act on a terminal, else 0. */
static size_t control_length(const uint8_t *bytes, size_t size) {
    if (bytes[0] < 0x20 || bytes[0] == 0x7f)
        return 1;
    if (size >= 2 && bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] < 0xa0)
        return 2;
    bool reorders = size >= 3 && bytes[0] == 0xe2 &&
                    ((bytes[1] == 0x80 && bytes[2] >= 0xa8 && bytes[2] <= 0xae) ||
                     (bytes[1] == 0x81 && bytes[2] >= 0xa6 && bytes[2] <= 0xa9));
    return reorders ? 3 : 0;
}

void js_text_printable(js_buffer *out, const char *text, size_t size) {
    size_t plain = 0;
    for (size_t i = 0; i < size;) {
        size_t length = control_length((const uint8_t *)text + i, size - i);
        if (!length) {
            i++;
            continue;
        }
        append_utf8(out, text + plain, i - plain, put_escape);
        for (plain = i + length; i < plain; i++)
            put_escape(out, (uint8_t)text[i]);
    }
    append_utf8(out, text + plain, size - plain, put_escape);
}

void js_text_valid(js_buffer *out, const char *text, size_t size) {
    append_utf8(out, text, size, put_replacement);
}

void js_text_from_utf16(js_buffer *out, const void *units, size_t count) {
    convert(out, "UTF-16LE", 2, units, count * 2, put_replacement);
}
