/* A libFuzzer entry point. The first byte chooses the format and the architecture. */
#include "gc_exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { FORMATS = JS_GC_FORMAT_NEWEST - JS_GC_FORMAT_OLDEST + 1 };
    if (size)
        gc_exercise(data + 1, size - 1, JS_GC_FORMAT_OLDEST + data[0] % FORMATS,
                    data[0] / FORMATS % JS_GC_ARCH_COUNT);
    return 0;
}
