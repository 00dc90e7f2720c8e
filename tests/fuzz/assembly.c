/* A libFuzzer entry point. Its first inputs are in samples/assembly. */
#include "format_exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    exercise_assembly((js_bytes){data, size});
    return 0;
}
