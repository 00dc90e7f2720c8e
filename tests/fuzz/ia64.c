/* A libFuzzer entry point for IA-64 descriptors and the step. */
#include "ia64_exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    exercise_ia64((js_bytes){data, size});
    return 0;
}
