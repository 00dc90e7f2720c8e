#include "format/mono_aot.h"
#include "format/mono_unwind.h"
#include "mono_exercise.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define BYTES(...) ((js_bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

/* push rbp; mov rbp, rsp; ...; then at the epilog: leave; ret; and more code after that. */
static const uint8_t framed[] = {0x0c, 7,    8,    0x90, 1,    0x41, 0x0e, 16,   0x86, 2,    0x43, 0x0d,
                                 6,    0x1c, 0x0a, 0x41, 0x0c, 7,    8,    0x08, 6,    0x41, 0x0b};

static void the_epilog_is_placed_from_the_end(void **state) {
    (void)state;
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    js_rule_table table;
    assert_true(
        js_mono_unwind_decode((js_mono_unwind_program){{framed, sizeof framed}, 100, 30, .cpu = &js_cpu_x64},
                              &arena, &table, NULL));
    static const struct {
        uint32_t offset, base, distance;
        bool saves_rbp;
    } expected[] = {{0, JS_X64_RSP, 8, false},  {1, JS_X64_RSP, 16, true},  {4, JS_X64_RBP, 16, true},
                    {70, JS_X64_RBP, 16, true}, {71, JS_X64_RSP, 8, false}, {72, JS_X64_RBP, 16, true}};
    for (size_t i = 0; i < JS_COUNT(expected); i++) {
        const js_rule *rule = js_rule_table_find(&table, expected[i].offset);
        assert_true(js_place_equal(rule->cfa, js_cfa_from(expected[i].base, expected[i].distance)));
        assert_int_equal(js_rule_place(rule, JS_X64_RBP) != NULL, expected[i].saves_rbp);
    }
}

static void arm64_frames_are_completed_from_the_code(void **state) {
    (void)state;
    enum { FRAME = 784 };
    static const struct {
        uint32_t word;
        uint32_t base, distance; /* of the CFA, before it runs */
        bool saves_lr;
    } steps[] = {
        {0xd2806210, JS_ARM64_SP, 0, false},     /* mov x16, #784 */
        {0x910003f1, JS_ARM64_SP, 0, false},     /* mov x17, sp */
        {0xcb100231, JS_ARM64_SP, 0, false},     /* sub x17, x17, x16 */
        {0x9100023f, JS_ARM64_SP, 0, false},     /* mov sp, x17 */
        {0xa9007bfd, JS_ARM64_SP, FRAME, false}, /* stp x29, x30, [sp] */
        {0x910003fd, JS_ARM64_SP, FRAME, true},  /* mov x29, sp */
        {0x910003bf, JS_ARM64_FP, FRAME, true},  /* mov sp, x29 */
        {0xa9407bfd, JS_ARM64_FP, FRAME, true},  /* ldp x29, x30, [sp] */
        {0x910403ff, JS_ARM64_SP, FRAME, false}, /* add sp, sp, #256 */
        {0x910843ff, JS_ARM64_SP, 528, false},   /* add sp, sp, #528 */
        {0xd61f0220, JS_ARM64_SP, 0, false},     /* br x17 */
        {0x910003bf, JS_ARM64_FP, FRAME, true},  /* mov sp, x29 */
        {0xa9407bfd, JS_ARM64_FP, FRAME, true},  /* ldp x29, x30, [sp] */
        {0xd2806210, JS_ARM64_SP, FRAME, false}, /* mov x16, #784 */
        {0x910003f1, JS_ARM64_SP, FRAME, false}, /* mov x17, sp */
        {0x8b100231, JS_ARM64_SP, FRAME, false}, /* add x17, x17, x16 */
        {0x9100023f, JS_ARM64_SP, FRAME, false}, /* mov sp, x17 */
        {0xd65f03c0, JS_ARM64_SP, 0, false},     /* ret */
    };
    uint32_t code[JS_COUNT(steps)];
    for (size_t i = 0; i < JS_COUNT(steps); i++)
        code[i] = steps[i].word;
    /* It ends by saving d8, which no rule holds. */
    js_mono_unwind_program program = {
        BYTES(0x0c, 31, 0, 0x54, 0x0e, 0x90, 6, 0x9d, 98, 0x9e, 97, 0x44, 0x0d, 29, 0x05, 72, 96),
        sizeof code,
        0,
        &js_cpu_arm64,
        {(const uint8_t *)code, sizeof code}};
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    js_rule_table table;
    assert_true(js_mono_unwind_decode(program, &arena, &table, NULL));
    for (size_t i = 0; i < JS_COUNT(steps); i++) {
        const js_rule *rule = js_rule_table_find(&table, i * sizeof *code);
        assert_true(js_place_equal(rule->cfa, js_cfa_from(steps[i].base, steps[i].distance)));
        assert_int_equal(js_rule_place(rule, JS_ARM64_LR) != NULL, steps[i].saves_lr);
    }
}

static void assert_refused(js_bytes bytes, uint32_t epilog_size, const char *cause) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    js_rule_table table;
    js_error error;
    assert_false(js_mono_unwind_decode((js_mono_unwind_program){bytes, 100, epilog_size, .cpu = &js_cpu_x64},
                                       &arena, &table, &error));
    assert_int_equal(error.status, JS_CORRUPT);
    assert_non_null(strstr(error.message, cause));
}

static void a_bad_unwind_program_is_refused_with_the_cause(void **state) {
    (void)state;
    assert_refused((js_bytes){framed, sizeof framed}, 0, "epilog that is not recorded");
    assert_refused((js_bytes){framed, sizeof framed}, 101, "leaves its method");
    assert_refused(BYTES(0x0c, 7, 8), 0, "return address");
    assert_refused(BYTES(0x0c, 17, 8), 0, "unknown register");
    assert_refused(BYTES(0x0b), 0, "did not remember");
    assert_refused(BYTES(0x2e), 0, "unknown opcode");
}

static void packed_integers_have_four_lengths(void **state) {
    (void)state;
    js_cursor cursor = js_cursor_at(BYTES(0x7f, 0xbf, 0xff, 0xdf, 1, 2, 3, 0xff, 0xff, 0xff, 0xff, 0xfe), 0);
    assert_int_equal(js_mono_aot_value(&cursor), 0x7f);
    assert_int_equal(js_mono_aot_value(&cursor), 0x3fff);
    assert_int_equal(js_mono_aot_value(&cursor), 0x1f010203);
    assert_int_equal(js_mono_aot_value(&cursor), 0xfffffffe);
    assert_false(cursor.failed);
}

static void sequence_points_may_go_back_in_the_il_and_may_be_dead(void **state) {
    (void)state;
    JS_CLEANUP(js_mono_map_deinit) js_mono_map map = {0};
    js_bytes records = BYTES(20, 8, 0, 1, 2, /* */ 2, 9, 0, 0, /* */ 11, 20, 0, 0);
    assert_true(js_mono_map_from_sequence_points((js_mono_sequence_points){records, true}, &map, NULL));
    const js_mono_point expected[] = {{.native_offset = 4, .il_offset = 10},
                                      {.native_offset = 9, .il_offset = 5}};
    assert_int_equal(map.points.count, JS_COUNT(expected));
    assert_memory_equal(map.points.items, expected, sizeof expected);
}

/* Each input is a heap block of its exact size, so that ASan sees any read past it. */
static void no_bytes_break_a_decoder(void **state) {
    (void)state;
    unsigned seed = 1, accepted = 0, rounds = 20000;
    for (unsigned round = 0; round < rounds; round++) {
        size_t size = 1 + rand_r(&seed) % (2 * sizeof framed);
        JS_AUTO_FREE uint8_t *bytes = malloc(size);
        assert_non_null(bytes);
        for (size_t i = 0; i < size; i++)
            bytes[i] = round % 2 && i < sizeof framed && rand_r(&seed) % 8
                           ? framed[i]
                           : rand_r(&seed) >> rand_r(&seed) % 31;
        accepted += mono_exercise((js_bytes){bytes, size});
    }
    assert_true(accepted > rounds);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_epilog_is_placed_from_the_end),
        cmocka_unit_test(arm64_frames_are_completed_from_the_code),
        cmocka_unit_test(a_bad_unwind_program_is_refused_with_the_cause),
        cmocka_unit_test(packed_integers_have_four_lengths),
        cmocka_unit_test(sequence_points_may_go_back_in_the_il_and_may_be_dead),
        cmocka_unit_test(no_bytes_break_a_decoder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
