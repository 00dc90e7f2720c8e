#include "format/lazy_bytes.h"

#include "support/vector.h"

#include <sys/mman.h>

js_lazy_bytes *js_lazy_create(js_byte_source source, size_t size, js_bytes *bytes, js_error *error) {
    js_lazy_bytes *lazy = calloc(1, sizeof *lazy + size / JS_LAZY_PAGE + 2);
    /* Pages of an anonymous mapping cost nothing until they are written. */
    void *data = lazy ? mmap(NULL, size + 1, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                      : MAP_FAILED;
    if (data == MAP_FAILED) {
        free(lazy);
        (void)js_fail_memory(error);
        return NULL;
    }
    *lazy = (js_lazy_bytes){source, data, size};
    *bytes = (js_bytes){data, size};
    return lazy;
}

void js_lazy_destroy(js_lazy_bytes *lazy) {
    if (lazy)
        munmap(lazy->data, lazy->size + 1);
    free(lazy);
}

bool js_lazy_fetch_pages(js_lazy_bytes *lazy, js_bytes slice, js_error *error) {
    size_t lead = js_lazy_place(lazy, lazy->data), first = js_lazy_place(lazy, slice.data);
    for (size_t page = first / JS_LAZY_PAGE; page <= (first + slice.size - 1) / JS_LAZY_PAGE; page++) {
        if (lazy->present[page])
            continue;
        size_t start = page ? page * JS_LAZY_PAGE - lead : 0;
        size_t end = JS_MIN((page + 1) * JS_LAZY_PAGE - lead, lazy->size);
        if (!lazy->source.read(lazy->source.context, lazy->source.address + start, lazy->data + start,
                               end - start, error))
            return false;
        lazy->present[page] = true;
    }
    return true;
}
