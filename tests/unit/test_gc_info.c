/* The GC info decoder on random bytes, which under the sanitizers also shows that it stays inside them. */
#include "gc_exercise.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { ROUNDS = 60000, SIZE_LIMIT = 120, FORMATS = JS_GC_FORMAT_NEWEST - JS_GC_FORMAT_OLDEST + 1 };

static void random_bytes_decode_or_are_refused(void **state) {
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    unsigned sound = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t size = 1 + nrand48(seed) % SIZE_LIMIT;
        uint8_t *bytes = malloc(size);
        assert_non_null(bytes);
        /* Mostly clear bits make small numbers, which get further. */
        for (size_t i = 0; i < size; i++) {
            long bits = nrand48(seed);
            bytes[i] = bits & bits >> 8;
        }
        sound += gc_exercise(bytes, size, JS_GC_FORMAT_OLDEST + round % FORMATS,
                             round / FORMATS % JS_GC_ARCH_COUNT);
        free(bytes);
    }
    assert_in_range(sound, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

static void unknown_kinds_are_refused(void **state) {
    (void)state;
    const uint8_t blob[] = {0x81, 0xe0, 0x04, 0x80, 0x14, 0x4f, 0x01};
    js_error error;
    assert_null(js_gc_decode(blob, sizeof blob, JS_GC_FORMAT_NEWEST + 1, JS_GC_X64, &error));
    assert_int_equal(error.status, JS_UNSUPPORTED);
    assert_null(js_gc_decode(blob, sizeof blob, 4, JS_GC_ARCH_COUNT, &error));
    assert_int_equal(error.status, JS_UNSUPPORTED);
    assert_null(js_gc_decode(NULL, 0, 4, JS_GC_X64, &error));
    assert_int_equal(error.status, JS_CORRUPT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_bytes_decode_or_are_refused),
        cmocka_unit_test(unknown_kinds_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
