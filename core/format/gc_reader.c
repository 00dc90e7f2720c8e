#include "format/gc_reader.h"

#include "support/vector.h"

enum { NUMBER_BITS = 32 };

static void drop_window(js_gc_reader *reader) {
    reader->bits.position -= reader->available;
    reader->available = 0;
}

void js_gc_reject(js_gc_reader *reader, const char *problem) {
    if (reader->bits.failed)
        return;
    reader->problem = problem;
    drop_window(reader);
    js_bits_skip(&reader->bits, UINT64_MAX);
}

bool js_gc_fail(const js_gc_reader *reader, const char *part, js_error *error) {
    if (reader->problem)
        return js_fail(error, JS_CORRUPT, "GC info is corrupt at bit %" PRIu64 ": %s", js_gc_tell(reader),
                       reader->problem);
    return js_fail(error, JS_CORRUPT, "GC info is truncated at bit %" PRIu64 " of %zu, in its %s",
                   js_gc_tell(reader), reader->bits.bytes.size * 8, part);
}

bool js_gc_refill(js_gc_reader *reader, unsigned needed) {
    drop_window(reader);
    uint64_t remaining = reader->bits.end - reader->bits.position;
    if (remaining < needed)
        return js_bits_skip(&reader->bits, needed);
    reader->window = js_bits_peek(&reader->bits);
    reader->available = JS_MIN(remaining, JS_GC_WINDOW);
    reader->bits.position += reader->available;
    return true;
}

bool js_gc_skip_far(js_gc_reader *reader, uint64_t count) {
    drop_window(reader);
    return js_bits_skip(&reader->bits, count);
}

/* Also gives how many bits of value the number was stored with. */
static inline uint64_t read_groups(js_gc_reader *reader, unsigned base, uint64_t group, unsigned *width) {
    uint64_t more = UINT64_C(1) << base, value = group & (more - 1);
    for (*width = base; group & more; *width += base) {
        if (*width >= NUMBER_BITS) {
            js_gc_reject(reader, "a number is too long");
            return 0;
        }
        group = js_gc_read(reader, base + 1);
        value |= (group & (more - 1)) << *width;
    }
    return value;
}

uint32_t js_gc_read_more(js_gc_reader *reader, unsigned base, uint32_t group) {
    unsigned width;
    uint64_t value = read_groups(reader, base, group, &width);
    if (value <= UINT32_MAX)
        return value;
    js_gc_reject(reader, "a number is too large");
    return 0;
}

int64_t js_gc_read_signed(js_gc_reader *reader, unsigned base) {
    unsigned width;
    uint64_t value = read_groups(reader, base, js_gc_read(reader, base + 1), &width);
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (int64_t)((value ^ sign) - sign);
}
