#include "support/numbers.h"

#include <errno.h>
#include <strings.h>

void js_buffer_decimal(js_buffer *out, const char *lead, int64_t value) {
    js_buffer_put(out, lead);
    if (value < 0)
        js_buffer_byte(out, '-');
    js_buffer_digits(out, value < 0 ? -(uint64_t)value : (uint64_t)value, 10, 1);
}

void js_buffer_hex(js_buffer *out, const void *bytes, size_t size) {
    char *text = js_buffer_extend(out, 2 * size);
    for (size_t i = 0; text && i < size; i++)
        js_digits_before(text + 2 * (i + 1), ((const uint8_t *)bytes)[i], 16, 2);
}

bool js_parse_hex(const char *text, uint64_t *value) {
    if (!text || strncasecmp(text, "0x", strlen("0x")) != 0)
        return false;
    char *end;
    errno = 0;
    uint64_t parsed = strtoull(text, &end, 16);
    if (*end || errno == ERANGE)
        return false;
    *value = parsed;
    return true;
}
