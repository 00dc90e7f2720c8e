/* A libFuzzer entry point for Mono's unwind programs, maps and AOT tables. */
#include "mono_exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mono_exercise((js_bytes){data, size});
    return 0;
}
