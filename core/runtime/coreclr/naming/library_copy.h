/* Copies of parts of a library, as they are in the target, to search for tables that have no symbols. */
#ifndef JS_RUNTIME_CORECLR_NAMING_LIBRARY_COPY_H
#define JS_RUNTIME_CORECLR_NAMING_LIBRARY_COPY_H

#include "target/native.h"

typedef enum js_library_part {
    JS_LIBRARY_TEXTS,
    JS_LIBRARY_CODE,
    JS_LIBRARY_DATA,
    JS_LIBRARY_POINTERS, /* constant once they are relocated */
} js_library_part;

/* Empty if the part cannot be read. */
typedef struct js_library_copy {
    js_buffer bytes;
    uint64_t address;
} js_library_copy;

static inline void js_library_copy_deinit(js_library_copy *copy) {
    js_buffer_deinit(&copy->bytes);
}
#define JS_AUTO_LIBRARY_COPY JS_CLEANUP(js_library_copy_deinit) js_library_copy

bool js_library_locate(js_target *target, const js_module *module, js_library_part part, GElf_Shdr *header);
js_library_copy js_library_read(js_target *target, const js_module *module, js_library_part part);

/* These give 0 or NULL for what is not in the copy. */
uint64_t js_library_word(const js_library_copy *copy, uint64_t address);
const char *js_library_text(const js_library_copy *copy, uint64_t address);
uint64_t js_library_find(const js_library_copy *copy, const void *wanted, size_t size);

#endif
