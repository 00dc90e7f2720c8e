/* A libFuzzer entry point for a core's headers and notes, its link map, and the modules in it. */
#include "target/core_file.h"
#include "support/file.h"
#include "target/native.h"
#include "target/target_state.h"

#include <stdio.h>
#include <sys/mman.h>

enum { MAPPING_LIMIT = 16, ACROSS_THE_END = 8 };

/* Nothing can lie below a device, so no path in the input leads to a file. */
static const char empty_root[] = "/dev/null/";

static void read_everything(js_target *target) {
    js_error error;
    const js_threads *threads = js_target_threads(target, &error);
    const js_mappings *mappings = js_target_mappings(target, &error);
    if (!threads || !threads->count || !mappings)
        abort();
    for (size_t i = 0; i < JS_MIN(mappings->count, MAPPING_LIMIT); i++) {
        const js_mapping *mapping = &mappings->items[i];
        uint8_t bytes[2 * ACROSS_THE_END];
        if (mapping->start >= mapping->end || (i && mapping->start < mapping[-1].start))
            abort();
        js_target_read(target, mapping->start, bytes, sizeof bytes, &error);
        js_target_read(target, mapping->end - ACROSS_THE_END, bytes, sizeof bytes, &error);
        js_module_at(target, mapping->start);
    }
    js_target_note_lacking(target);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    JS_AUTO_CLOSE int descriptor = memfd_create("core", 0);
    if (!js_file_write_all(descriptor, (js_bytes){data, size}))
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    /* The input also serves as its own program, unless a path in it could climb out of that folder. */
    bool has_program = size % 2 && !memmem(data, size, "..", 2);
    js_error error = {0};
    js_target *target = js_core_file_open(path, has_program ? path : NULL, empty_root, &error);
    if (target)
        read_everything(target);
    else if (error.status == JS_OK)
        abort();
    js_target_destroy(target);
    return 0;
}
