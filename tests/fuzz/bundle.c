/* A libFuzzer entry point for the manifest of a single-file program. */
#include "format/bundle_manifest.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    js_bundled_file file;
    js_error error = {0};
    bool found = js_bundle_manifest_find((js_bytes){data, size}, "App.dll", &file, &error);
    if (found ? file.size > JS_BUNDLED_FILE_LIMIT : error.status == JS_OK)
        abort();
    return 0;
}
