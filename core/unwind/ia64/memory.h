/* The host's memory, seen through a few windows: a walk reads neighbouring words, and a callback may be
 * slow. */
#ifndef JS_UNWIND_IA64_MEMORY_H
#define JS_UNWIND_IA64_MEMORY_H

#include "format/ia64_descriptor.h"

enum { JS_IA64_WINDOW_SIZE = 3584 };

/* Each has a window of its own. */
typedef enum js_ia64_area {
    JS_IA64_MEMORY_STACK,
    JS_IA64_BACKING_STORE,
    JS_IA64_TABLE,
    JS_IA64_INFO,
    JS_IA64_AREA_COUNT,
} js_ia64_area;

typedef struct js_ia64_window {
    uint64_t start, size;
    uint64_t word_limit; /* a whole word follows each offset below this */
    uint8_t bytes[JS_IA64_WINDOW_SIZE];
} js_ia64_window;

/* Set `host` and zero the rest to begin. */
typedef struct js_ia64_memory {
    js_ia64_host host;
    js_ia64_window windows[JS_IA64_AREA_COUNT];
} js_ia64_memory;

void js_ia64_memory_forget(js_ia64_memory *memory);

/* Gives the bytes in the window, moving it if need be, or else copies them to `spare`. They last until the
 * area's next read. */
const uint8_t *js_ia64_memory_fetch(js_ia64_memory *memory, js_ia64_area area, uint64_t address, size_t size,
                                    void *spare, js_error *error);

/* NULL unless the window has the bytes already. */
static JS_IA64_INLINE const uint8_t *js_ia64_memory_at_hand(const js_ia64_memory *memory, js_ia64_area area,
                                                            uint64_t address, size_t size) {
    const js_ia64_window *window = &memory->windows[area];
    uint64_t offset = address - window->start;
    return offset < window->size && size <= window->size - offset ? window->bytes + offset : NULL;
}

static JS_IA64_INLINE uint64_t js_ia64_word_from(const js_ia64_memory *memory, const uint8_t *bytes) {
    uint64_t value = js_le64(bytes);
    return __builtin_expect(memory->host.big_endian, 0) ? __builtin_bswap64(value) : value;
}

static JS_IA64_INLINE bool js_ia64_memory_word(js_ia64_memory *memory, js_ia64_area area, uint64_t address,
                                               uint64_t *value, js_error *error) {
    const js_ia64_window *window = &memory->windows[area];
    uint64_t offset = address - window->start;
    if (__builtin_expect(offset < window->word_limit, 1)) {
        *value = js_ia64_word_from(memory, window->bytes + offset);
        return true;
    }
    uint8_t spare[sizeof *value];
    const uint8_t *bytes = js_ia64_memory_fetch(memory, area, address, sizeof spare, spare, error);
    *value = bytes ? js_ia64_word_from(memory, bytes) : 0;
    return bytes;
}

#endif
