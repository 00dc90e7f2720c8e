#include "format/windows_unwind.h"
#include "literal_bytes.h"
#include "unwind/follow.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { CODE_ADDRESS = 0x10000, NOT_SAVED = 0 };

/* push rbp; push rbx; sub rsp, 24; test edi, edi; jz other; add rsp, 24; pop rbx; pop rbp; ret
 * other: add rsp, 24; pop rbx; pop rbp; jmp rax */
#define TWO_EXITS                                                                                            \
    BYTES("\x55\x53\x48\x83\xec\x18\x85\xff\x74\x07\x48\x83\xc4\x18\x5b\x5d\xc3\x48\x83\xc4\x18\x5b\x5d\x48" \
          "\xff\xe0")
#define TWO_EXITS_RECORD BYTES("\x01\x06\x03\x00\x06\x22\x02\x30\x01\x50")

/* At each instruction: the CFA's distance from rsp, and rbx's from the CFA. */
static const struct {
    uint32_t offset;
    int32_t cfa, rbx;
} two_exits[] = {
    {0, 8, NOT_SAVED}, {1, 16, NOT_SAVED},  {2, 24, -24},        {6, 48, -24},       {8, 48, -24},
    {10, 48, -24},     {14, 24, -24},       {15, 16, NOT_SAVED}, {16, 8, NOT_SAVED}, {17, 48, -24},
    {21, 24, -24},     {22, 16, NOT_SAVED}, {23, 8, NOT_SAVED},
};

static void assert_rule(const js_rule *rule, unsigned base, int32_t cfa, int32_t rbx) {
    assert_int_equal(rule->cfa.base, base);
    assert_int_equal(rule->cfa.offset, cfa);
    const js_place *saved = js_rule_place(rule, JS_X64_RBX);
    assert_int_equal(saved ? saved->offset : NOT_SAVED, rbx);
    assert_true(js_place_equal(*js_rule_place(rule, JS_X64_RIP), js_saved_at_cfa(JS_X64_RIP, -8)));
}

static const js_rule *rule_at(const js_rule_rows *rows, uint32_t offset) {
    return js_rule_table_find(&(js_rule_table){rows->items, rows->count}, offset);
}

static void record_and_code_give_a_rule_for_each_instruction(void **state) {
    (void)state;
    JS_AUTO_FREE js_rule_rows rows = {0};
    assert_true(js_windows_unwind_rows(TWO_EXITS_RECORD, TWO_EXITS, 0, &rows, NULL));
    for (size_t i = 0; i < JS_COUNT(two_exits); i++)
        assert_rule(rule_at(&rows, two_exits[i].offset), JS_X64_RSP, two_exits[i].cfa, two_exits[i].rbx);
}

static void body_may_move_rsp_under_a_frame_register(void **state) {
    (void)state;
    /* push rbp; sub rsp, 16; lea rbp, [rsp+16]; add rsp, 32; jmp next; next: lea rsp, [rbp]; pop rbp; ret */
    js_bytes code =
        BYTES("\x55\x48\x83\xec\x10\x48\x8d\x6c\x24\x10\x48\x83\xc4\x20\xeb\x00\x48\x8d\x65\x00\x5d\xc3");
    JS_AUTO_FREE js_rule_rows rows = {0};
    assert_true(
        js_windows_unwind_rows(BYTES("\x01\x0a\x03\x15\x0a\x03\x05\x12\x01\x50"), code, 0, &rows, NULL));
    assert_rule(rule_at(&rows, 5), JS_X64_RSP, 32, NOT_SAVED);
    for (uint32_t offset = 10; offset < 20; offset++)
        assert_rule(rule_at(&rows, offset), JS_X64_RBP, 16, NOT_SAVED);
    assert_rule(rule_at(&rows, 21), JS_X64_RSP, 8, NOT_SAVED);
}

static void bad_records_are_refused(void **state) {
    (void)state;
    const struct {
        js_bytes record;
        js_status status;
    } cases[] = {
        {BYTES("\x01\x06\x03\x00\x06\x22"), JS_CORRUPT},                 /* cut short */
        {BYTES("\x07\x00\x00\x00"), JS_CORRUPT},                         /* version 7 */
        {BYTES("\x01\x07\x03\x00\x07\x11\xff\xff\xff\xff"), JS_CORRUPT}, /* a frame of 4 GB */
        {BYTES("\x01\x01\x01\x00\x01\x0f"), JS_UNSUPPORTED},             /* operation 15 */
    };
    for (size_t i = 0; i < JS_COUNT(cases); i++) {
        JS_AUTO_FREE js_rule_rows rows = {0};
        js_error error;
        assert_false(js_windows_unwind_rows(cases[i].record, TWO_EXITS, 0, &rows, &error));
        assert_int_equal(error.status, cases[i].status);
    }
}

static void rows_ascend_whatever_the_input(void **state) {
    (void)state;
    enum { RECORD_SIZE = 12, CODE_SIZE = 64 };
    unsigned seed = 1, accepted = 0;
    for (int round = 0; round < 20000; round++) {
        JS_AUTO_FREE uint8_t *record = random_block(&seed, RECORD_SIZE);
        JS_AUTO_FREE uint8_t *code = random_block(&seed, CODE_SIZE);
        record[0] = 1;
        record[1] %= CODE_SIZE;
        record[2] %= 5;
        JS_AUTO_FREE js_rule_rows rows = {0};
        if (!js_windows_unwind_rows((js_bytes){record, RECORD_SIZE}, (js_bytes){code, CODE_SIZE}, 0, &rows,
                                    NULL))
            continue;
        accepted++;
        assert_int_equal(rows.items[0].offset, 0);
        for (size_t i = 1; i < rows.count; i++)
            assert_true(rows.items[i - 1].offset < rows.items[i].offset);
    }
    assert_true(accepted > 1000);
}

/* One page, with the code at its start and int3 after it. */
static size_t read_code(void *source, uint64_t address, void *buffer, size_t size) {
    enum { PAGE = 4096, INT3 = 0xcc };
    const js_bytes *code = source;
    size_t done = 0;
    for (uint64_t offset = address - CODE_ADDRESS; done < size && offset < PAGE; offset++)
        ((uint8_t *)buffer)[done++] = offset < code->size ? code->data[offset] : INT3;
    return done;
}

static bool follow(js_bytes code, uint32_t offset, js_rule *rule) {
    static const js_target_ops ops = {.read = read_code};
    js_target *target = js_target_create(&js_cpu_x64, &ops, &code, NULL);
    bool found = js_x64_follow_to_exit(target, CODE_ADDRESS + offset, true, rule);
    js_target_destroy(target);
    return found;
}

static void following_the_code_agrees_with_the_record(void **state) {
    (void)state;
    for (size_t i = 0; i < JS_COUNT(two_exits); i++) {
        js_rule rule;
        assert_true(follow(TWO_EXITS, two_exits[i].offset, &rule));
        assert_rule(&rule, JS_X64_RSP, two_exits[i].cfa, two_exits[i].rbx);
    }
}

static void following_gives_up_without_an_exit(void **state) {
    (void)state;
    js_rule rule;
    assert_false(follow(BYTES("\x50\xeb\xfd"), 0, &rule));     /* again: push rax; jmp again */
    assert_false(follow(BYTES("\x48\x8b\x27\xc3"), 0, &rule)); /* mov rsp, [rdi]; ret */
    assert_false(follow(BYTES("\x90"), 0, &rule));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(record_and_code_give_a_rule_for_each_instruction),
        cmocka_unit_test(body_may_move_rsp_under_a_frame_register),
        cmocka_unit_test(bad_records_are_refused),
        cmocka_unit_test(rows_ascend_whatever_the_input),
        cmocka_unit_test(following_the_code_agrees_with_the_record),
        cmocka_unit_test(following_gives_up_without_an_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
