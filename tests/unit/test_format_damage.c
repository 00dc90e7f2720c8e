/* Truncated and mutated files. Each is a heap block of its exact size, so that ASan sees any read past it. */
#include "format_exercise.h"
#include "format_samples.h"
#include "support/file.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct sample {
    const char *name;
    size_t (*exercise)(js_bytes file);
    unsigned rounds;
} sample;

static size_t rounds_for(const sample *input) {
    const char *scale = getenv("JITSCOPE_TEST_SCALE");
    return input->rounds * (scale ? strtoul(scale, NULL, 10) : 1);
}

static uint8_t *copy_of(js_bytes file, size_t size) {
    uint8_t *copy = malloc(JS_MAX(size, 1));
    assert_non_null(copy);
    return memcpy(copy, file.data, size);
}

static void survives_truncation(const sample *input, js_bytes file, size_t intact) {
    for (size_t size = 0; size < file.size; size += 1 + file.size / rounds_for(input)) {
        JS_AUTO_FREE uint8_t *copy = copy_of(file, size);
        assert_in_range(input->exercise((js_bytes){copy, size}), 0, intact);
    }
}

static void survives_mutation(const sample *input, js_bytes file, size_t intact) {
    static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff};
    unsigned seed = 1;
    size_t noticed = 0;
    for (size_t round = rounds_for(input); round; round--) {
        JS_AUTO_FREE uint8_t *copy = copy_of(file, file.size);
        for (int changes = 1 + rand_r(&seed) % 16; changes; changes--) {
            unsigned choice = rand_r(&seed) % (2 * JS_COUNT(edges));
            uint8_t value = choice < JS_COUNT(edges) ? edges[choice] : rand_r(&seed);
            copy[rand_r(&seed) % file.size] = value;
        }
        noticed += input->exercise((js_bytes){copy, file.size}) != intact;
    }
    assert_true(noticed > rounds_for(input) / 20);
}

static void survives_damage(void **state) {
    const sample *input = *state;
    JS_CLEANUP(js_file_unmap) js_bytes file = map_sample(input->name);
    size_t intact = input->exercise(file);
    assert_true(intact >= 8);
    survives_truncation(input, file, intact);
    survives_mutation(input, file, intact);
}

int main(void) {
    static sample samples[] = {
        {"symbols/Sample.pdb", exercise_symbols, 3000},   {"symbols/Sample.mdb", exercise_symbols, 3000},
        {"symbols/Sample.mdb32", exercise_symbols, 3000}, {"assembly/x64.dll", exercise_assembly, 300},
        {"assembly/arm64.dll", exercise_assembly, 100},   {"assembly/composite.dll", exercise_assembly, 300},
    };
    struct CMUnitTest tests[JS_COUNT(samples)];
    for (size_t i = 0; i < JS_COUNT(samples); i++)
        tests[i] = (struct CMUnitTest){samples[i].name, survives_damage, .initial_state = &samples[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
