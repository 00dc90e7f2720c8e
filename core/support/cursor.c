#include "support/cursor.h"

static uint64_t read_leb(js_cursor *cursor, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = js_cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        if (is_signed && (byte & 0x40) && shift + 7 < 64)
            value |= ~UINT64_C(0) << (shift + 7);
        return cursor->failed ? 0 : value;
    }
    cursor->failed = true;
    return 0;
}

uint64_t js_cursor_uleb(js_cursor *cursor) {
    return read_leb(cursor, false);
}

int64_t js_cursor_sleb(js_cursor *cursor) {
    return (int64_t)read_leb(cursor, true);
}

const char *js_cursor_string(js_cursor *cursor) {
    size_t remaining = js_cursor_remaining(cursor);
    size_t length = remaining ? strnlen((const char *)cursor->bytes.data + cursor->offset, remaining) : 0;
    js_bytes taken = js_cursor_take(cursor, length + 1);
    return taken.size ? (const char *)taken.data : "";
}

bool js_cursor_check(const js_cursor *cursor, const char *what, js_error *error) {
    return !cursor->failed ||
           js_fail(error, JS_CORRUPT, "%s is truncated or corrupt at byte %zu", what, cursor->offset);
}

bool js_bits_check(const js_bits *bits, const char *what, js_error *error) {
    return !bits->failed ||
           js_fail(error, JS_CORRUPT, "%s is truncated or corrupt at bit %" PRIu64, what, bits->position);
}
