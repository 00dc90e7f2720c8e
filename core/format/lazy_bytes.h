/* A large run of a target's memory that looks like one array, of which only the pages asked for are read. */
#ifndef JS_FORMAT_LAZY_BYTES_H
#define JS_FORMAT_LAZY_BYTES_H

#include "support/cursor.h"

typedef struct js_byte_source {
    bool (*read)(void *context, uint64_t address, void *buffer, size_t size, js_error *error);
    void *context;
    uint64_t address; /* of the first byte */
} js_byte_source;

enum { JS_LAZY_PAGE = 4096 };

typedef struct js_lazy_bytes {
    js_byte_source source;
    uint8_t *data;
    size_t size;
    bool present[]; /* for each page of the target that the run touches */
} js_lazy_bytes;

/* `bytes` gets the whole run, whose contents mean nothing until they are fetched. */
js_lazy_bytes *js_lazy_create(js_byte_source source, size_t size, js_bytes *bytes, js_error *error);
void js_lazy_destroy(js_lazy_bytes *lazy);

bool js_lazy_fetch_pages(js_lazy_bytes *lazy, js_bytes slice, js_error *error);

/* A byte's distance from the start of the run's first page. */
static inline size_t js_lazy_place(const js_lazy_bytes *lazy, const uint8_t *byte) {
    return lazy->source.address % JS_LAZY_PAGE + (byte - lazy->data);
}

/* Makes a slice of the run valid. A NULL `lazy` stands for bytes that are all there. */
static inline bool js_lazy_fetch(js_lazy_bytes *lazy, js_bytes slice, js_error *error) {
    if (!lazy || !slice.size)
        return true;
    size_t first = js_lazy_place(lazy, slice.data);
    bool is_in_one_page = first % JS_LAZY_PAGE + slice.size <= JS_LAZY_PAGE;
    return (is_in_one_page && lazy->present[first / JS_LAZY_PAGE]) || js_lazy_fetch_pages(lazy, slice, error);
}

#endif
