#include "runtime/gc_table.h"

#include "format/gc_encoding.h"
#include "runtime/runtime.h"

/* The blob does not store its length, so more is read until it is enough. */
enum { FIRST_READ = 512, GROWTH = 4, SIZE_LIMIT = 32 << 20 };

static js_gc_decoded *decode_within(js_target *target, const js_gc_source *source, size_t size,
                                    bool *wants_more, js_error *error) {
    *wants_more = false;
    uint8_t *bytes = malloc(size);
    if (!bytes) {
        (void)js_fail_memory(error);
        return NULL;
    }
    size_t got = js_target_read_some(target, source->address, bytes, size);
    bool truncated;
    js_gc_decoded *decoded =
        js_gc_decode_prefix((js_bytes){bytes, got}, source->format, source->arch, &truncated, error);
    if (decoded) {
        decoded->owned_bytes = bytes;
        return decoded;
    }
    *wants_more = truncated && got == size;
    if (truncated && got < size && !js_target_read(target, source->address + got, bytes, 1, error))
        js_error_prefix(error, "GC info is cut short at bit %zu", got * 8);
    free(bytes);
    return NULL;
}

js_gc_info *js_method_decode_gc(js_method *method, js_error *error) {
    const js_gc_source *source = js_method_gc(method, error);
    bool wants_more = source != NULL;
    for (size_t size = FIRST_READ; wants_more && size <= SIZE_LIMIT; size *= GROWTH) {
        js_gc_decoded *decoded = decode_within(method->runtime->target, source, size, &wants_more, error);
        if (decoded)
            return &decoded->info;
    }
    return NULL;
}
