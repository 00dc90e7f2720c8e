/* Reading GC info's bits. Most fields are a few bits wide, so they are taken from a window that the bit
 * cursor refills, and the bounds are checked once a window. Failure is sticky, as it is for the cursor. */
#ifndef JS_FORMAT_GC_READER_H
#define JS_FORMAT_GC_READER_H

#include "support/cursor.h"

/* How many bits js_bits_peek is sure to give. */
enum { JS_GC_WINDOW = 57 };

typedef struct js_gc_reader {
    js_bits bits; /* stands after the window */
    uint64_t window;
    unsigned available;  /* how many of the window's bits count */
    const char *problem; /* the first contradiction found, or NULL if the bits merely ran out */
} js_gc_reader;

static inline js_gc_reader js_gc_reader_at(js_bytes bytes, uint64_t position) {
    return (js_gc_reader){.bits = js_bits_at(bytes, position)};
}

static inline uint64_t js_gc_tell(const js_gc_reader *reader) {
    return reader->bits.position - reader->available;
}

/* Stops all further reading. */
__attribute__((cold)) void js_gc_reject(js_gc_reader *reader, const char *problem);
bool js_gc_fail(const js_gc_reader *reader, const char *part, js_error *error);

/* Fails with JS_CORRUPT, naming the bit offset, if any read did. `part` is what was being read. */
static inline bool js_gc_check(const js_gc_reader *reader, const char *part, js_error *error) {
    return !reader->bits.failed || js_gc_fail(reader, part, error);
}

/* Fills the window, and fails unless it then has `needed` bits. */
bool js_gc_refill(js_gc_reader *reader, unsigned needed);
bool js_gc_skip_far(js_gc_reader *reader, uint64_t count);

static inline bool js_gc_skip(js_gc_reader *reader, uint64_t count) {
    if (count > reader->available)
        return js_gc_skip_far(reader, count);
    reader->window >>= count;
    reader->available -= count;
    return true;
}

/* Whether `count` more bits could follow; if not, the blob is truncated. */
static inline bool js_gc_expect(js_gc_reader *reader, uint64_t count) {
    return count <= reader->bits.end - js_gc_tell(reader) || js_gc_skip(reader, count);
}

/* `count` is at most JS_GC_WINDOW. */
static inline uint64_t js_gc_read(js_gc_reader *reader, unsigned count) {
    if (__builtin_expect(count > reader->available, 0) && !js_gc_refill(reader, count))
        return 0;
    uint64_t value = reader->window & ((UINT64_C(1) << count) - 1);
    reader->window >>= count;
    reader->available -= count;
    return value;
}

/* A number with base b is stored in groups of b bits, lowest first, each followed by a bit for "more". */

/* The rest of a number that began with `group`. */
uint32_t js_gc_read_more(js_gc_reader *reader, unsigned base, uint32_t group);
int64_t js_gc_read_signed(js_gc_reader *reader, unsigned base);

static inline uint32_t js_gc_read_unsigned(js_gc_reader *reader, unsigned base) {
    uint32_t group = js_gc_read(reader, base + 1);
    return group >> base ? js_gc_read_more(reader, base, group) : group;
}

#endif
