/* usage: fuzz_NAME FILE...
 * Gives each file to a fuzz target, in a heap block of its exact size, so that ASan sees any read past it. */
#include "support/file.h"
#include "support/vector.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool replay(const char *path, js_error *error) {
    JS_CLEANUP(js_file_unmap) js_bytes file = {0};
    if (!js_file_map(path, &file, error))
        return false;
    JS_AUTO_FREE uint8_t *copy = malloc(JS_MAX(file.size, 1));
    if (!copy)
        return js_fail_memory(error);
    if (file.size)
        memcpy(copy, file.data, file.size);
    fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(copy, file.size);
    return true;
}

int main(int count, char **arguments) {
    js_error error = {.message = "name at least one file"};
    bool done = count > 1;
    for (int i = 1; i < count && done; i++)
        done = replay(arguments[i], &error);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    return !done;
}
