/* The bounds-checked readers for all untrusted bytes and bits.
 *
 * Failure is sticky: a read past the end gives zero, and so does every later one. Decode a whole record,
 * then call js_cursor_check or js_bits_check before using any of it. A loop whose count came from the
 * input must test `failed`, or bound the count by what remains. */
#ifndef JS_SUPPORT_CURSOR_H
#define JS_SUPPORT_CURSOR_H

#include "support/error.h"

#include <endian.h>
#include <string.h>

typedef struct js_bytes {
    const uint8_t *data;
    size_t size;
} js_bytes;

static inline bool js_bytes_slice(js_bytes bytes, uint64_t offset, uint64_t size, js_bytes *slice) {
    if (offset > bytes.size || size > bytes.size - offset)
        return false;
    *slice = (js_bytes){size ? bytes.data + offset : bytes.data, size};
    return true;
}

/* Unchecked loads, for buffers whose size the caller fixed. They stay single instructions in a file that is
 * compiled with -fno-builtin-memcpy. */
static inline uint16_t js_le16(const void *bytes) {
    uint16_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return le16toh(value);
}

static inline uint32_t js_le32(const void *bytes) {
    uint32_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return le32toh(value);
}

static inline uint64_t js_le64(const void *bytes) {
    uint64_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return le64toh(value);
}

typedef struct js_cursor {
    js_bytes bytes;
    size_t offset; /* after a failure, where it happened */
    bool big_endian;
    bool failed;
} js_cursor;

static inline js_cursor js_cursor_at(js_bytes bytes, uint64_t offset) {
    bool outside = offset > bytes.size;
    return (js_cursor){.bytes = bytes, .offset = outside ? bytes.size : offset, .failed = outside};
}

static inline size_t js_cursor_remaining(const js_cursor *cursor) {
    return cursor->failed ? 0 : cursor->bytes.size - cursor->offset;
}

/* The next `size` bytes, or an empty range after a failure. */
static inline js_bytes js_cursor_take(js_cursor *cursor, uint64_t size) {
    js_bytes taken = {0};
    if (!cursor->failed && js_bytes_slice(cursor->bytes, cursor->offset, size, &taken))
        cursor->offset += size;
    else
        cursor->failed = true;
    return taken;
}

static inline uint8_t js_cursor_u8(js_cursor *cursor) {
    js_bytes taken = js_cursor_take(cursor, 1);
    return taken.size ? *taken.data : 0;
}

static inline uint16_t js_cursor_u16(js_cursor *cursor) {
    js_bytes taken = js_cursor_take(cursor, 2);
    uint16_t value = taken.size ? js_le16(taken.data) : 0;
    return cursor->big_endian ? __builtin_bswap16(value) : value;
}

static inline uint32_t js_cursor_u32(js_cursor *cursor) {
    js_bytes taken = js_cursor_take(cursor, 4);
    uint32_t value = taken.size ? js_le32(taken.data) : 0;
    return cursor->big_endian ? __builtin_bswap32(value) : value;
}

static inline uint64_t js_cursor_u64(js_cursor *cursor) {
    js_bytes taken = js_cursor_take(cursor, 8);
    uint64_t value = taken.size ? js_le64(taken.data) : 0;
    return cursor->big_endian ? __builtin_bswap64(value) : value;
}

uint64_t js_cursor_uleb(js_cursor *cursor);
int64_t js_cursor_sleb(js_cursor *cursor);
/* A NUL-terminated string inside the bytes; "" after a failure. */
const char *js_cursor_string(js_cursor *cursor);
/* Fails with JS_CORRUPT, naming `what` and the offset, if any read did. */
bool js_cursor_check(const js_cursor *cursor, const char *what, js_error *error);

/* Bits, the lowest of each byte first. */
typedef struct js_bits {
    js_bytes bytes;
    uint64_t position; /* after a failure, where it happened */
    uint64_t end;
    bool failed;
} js_bits;

static inline js_bits js_bits_at(js_bytes bytes, uint64_t position) {
    uint64_t end = (uint64_t)bytes.size * 8;
    return (js_bits){bytes, position > end ? end : position, end, position > end};
}

static inline bool js_bits_skip(js_bits *bits, uint64_t count) {
    if (count > bits->end - bits->position) {
        bits->failed = true;
        bits->end = bits->position;
        return false;
    }
    bits->position += count;
    return true;
}

/* The next 57 bits or more, with zeros past the last byte. */
static inline uint64_t js_bits_peek(const js_bits *bits) {
    size_t offset = bits->position / 8;
    uint64_t word = 0;
    if (__builtin_expect(offset + 8 <= bits->bytes.size, 1))
        word = js_le64(bits->bytes.data + offset);
    else
        for (size_t i = bits->bytes.size; i > offset; i--)
            word = word << 8 | bits->bytes.data[i - 1];
    return word >> bits->position % 8;
}

/* `count` is at most 57. */
static inline uint64_t js_bits_read(js_bits *bits, unsigned count) {
    uint64_t word = js_bits_peek(bits);
    return js_bits_skip(bits, count) ? word & ((UINT64_C(1) << count) - 1) : 0;
}

bool js_bits_check(const js_bits *bits, const char *what, js_error *error);

#endif
