#include "support/inflate.h"

#include <libdeflate.h>

bool js_inflate(js_bytes deflated, void *output, size_t size, const char *what, js_error *error) {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return js_fail_memory(error);
    enum libdeflate_result result =
        libdeflate_deflate_decompress(inflater, deflated.data, deflated.size, output, size, NULL);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS || js_fail(error, JS_CORRUPT, "%s does not decompress", what);
}
