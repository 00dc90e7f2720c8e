/* The public IA-64 API, with a host whose tables and stacks exist only in an array. */
#include "jitscope/ia64.h"

#include "ia64_exercise.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    BASE = 0x10000,
    TABLE = BASE + 0x100,
    INFO = BASE + 0x200,
    STORE = BASE + 0x1000,
    STACK = BASE + 0x1800
};
enum { INNER = BASE + 0x4000, OUTER = INNER + 0x100, HOSTS_OWN = BASE + 0x8000, NOWHERE = BASE + 0x9000 };
enum { OUTER_CFM = 5 << 7 | 7, INNER_CFM = 3 << 7 | 4 };

typedef struct machine {
    bool big_endian, is_32_bit;
    uint8_t memory[0x2000];
    unsigned look_ups;
    js_ia64_unwinder *unwinder;
} machine;

static size_t read_memory(void *context, uint64_t address, void *buffer, size_t size) {
    machine *self = context;
    uint64_t offset = address - BASE;
    if (offset >= sizeof self->memory)
        return 0;
    size = size < sizeof self->memory - offset ? size : sizeof self->memory - offset;
    memcpy(buffer, self->memory + offset, size);
    return size;
}

static bool find_table(void *context, uint64_t ip, js_ia64_table *table, js_error *error) {
    (void)error;
    machine *self = context;
    self->look_ups++;
    if (ip == HOSTS_OWN)
        table->marker = (js_ia64_abi){true, 1, 7};
    else
        *table =
            (js_ia64_table){BASE, TABLE, TABLE + (self->is_32_bit ? 24 : 48), .is_32_bit = self->is_32_bit};
    return ip != NOWHERE;
}

static bool find_symbol(void *context, uint64_t address, js_ia64_symbol *symbol) {
    (void)context;
    symbol->module = "demo";
    symbol->function = address < OUTER ? "inner" : "outer";
    return true;
}

static void put(machine *self, uint64_t address, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        self->memory[address - BASE + (self->big_endian ? size - 1 - i : i)] = (uint8_t)(value >> 8 * i);
}

static void describe(machine *self, unsigned index, const uint8_t *descriptors, size_t size) {
    size_t field = self->is_32_bit ? 4 : 8;
    uint64_t entry = TABLE + index * 3 * field, start = INNER + index * (OUTER - INNER),
             info = INFO + index * 0x100;
    put(self, entry, start - BASE, field);
    put(self, entry + field, start + 0xa0 - BASE, field);
    put(self, entry + 2 * field, info - BASE, field);
    put(self, info, UINT64_C(1) << 48 | (size + field - 1) / field, 8);
    memset(self->memory + info - BASE + 8, 0, 0xf8);
    memcpy(self->memory + info - BASE + 8, descriptors, size);
}

#define DESCRIBE(self, index, ...)                                                                           \
    describe(self, index, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

/* rp is in r33 and ar.pfs in r34, the frame has 64 bytes, and f2, b1 and r4 are in the spill area. */
#define INNER_PROLOGUE 0x46, 33, 3, 0xe0, 0, 4, 0xc1, 0x81, 0xd1

static void start(machine *self, uint64_t ip) {
    js_ia64_start(self->unwinder, ip, STACK, STORE + 5 * 8, INNER_CFM);
    assert_true(js_ia64_set_register(self->unwinder, JS_IA64_GR + 5, 55, true));
    assert_true(
        js_ia64_set_register(self->unwinder, JS_IA64_UNAT, UINT64_C(1) << ((STACK + 48) >> 3 & 63), false));
    assert_true(js_ia64_set_register(self->unwinder, JS_IA64_RNAT, 2, false));
}

static machine *make_machine(bool big_endian, bool is_32_bit) {
    machine *self = calloc(1, sizeof *self);
    *self = (machine){big_endian, is_32_bit, .look_ups = 0};
    const js_ia64_host host = {self, big_endian, read_memory, find_table, find_symbol};
    self->unwinder = js_ia64_create(&host, NULL);
    DESCRIBE(self, 0, INNER_PROLOGUE, 0x3b);
    DESCRIBE(self, 1, 0x00, 0xb0, 0x80, 0x3e);
    put(self, STORE, 0x3232, 8);
    put(self, STORE + 6 * 8, OUTER + 0x20, 8);
    put(self, STORE + 7 * 8, UINT64_C(9) << 52 | OUTER_CFM, 8);
    put(self, STACK + 48, 44, 8);
    put(self, STACK + 56, 0xb1b1, 8);
    put(self, STACK + 64 + (big_endian ? 8 : 0), 0xf2f2, 8);
    put(self, STACK + 64 + (big_endian ? 0 : 8), 0x1003e, 8);
    start(self, INNER + 0x21);
    return self;
}

static void release(machine *self) {
    js_ia64_destroy(self->unwinder);
    free(self);
}

static uint64_t value_of(machine *self, unsigned number) {
    uint64_t value = 0;
    assert_true(js_ia64_get_register(self->unwinder, number, &value, NULL));
    return value;
}

static bool is_nat(machine *self, unsigned number) {
    bool nat = false;
    assert_true(js_ia64_get_nat(self->unwinder, number, &nat, NULL));
    return nat;
}

static void assert_location(machine *self, unsigned number, js_ia64_location_kind kind, uint64_t at) {
    js_ia64_location location = js_ia64_get_location(self->unwinder, number);
    assert_int_equal(location.kind, kind);
    assert_int_equal(location.at, at);
}

static void steps_in_each_byte_order_and_width(void **state) {
    (void)state;
    for (int form = 0; form < 4; form++) {
        machine *self = make_machine(form & 1, form & 2);
        assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_STEPPED);
        assert_int_equal(value_of(self, JS_IA64_IP), OUTER + 0x20);
        assert_int_equal(value_of(self, JS_IA64_SP), STACK + 64);
        assert_int_equal(value_of(self, JS_IA64_BSP), STORE);
        assert_int_equal(value_of(self, JS_IA64_CFM), OUTER_CFM);
        assert_int_equal(value_of(self, JS_IA64_EC), 9);
        assert_int_equal(value_of(self, JS_IA64_GR + 4), 44);
        assert_int_equal(value_of(self, JS_IA64_GR + 32), 0x3232);
        assert_int_equal(value_of(self, JS_IA64_BR + 1), 0xb1b1);
        assert_true(is_nat(self, 4) && is_nat(self, 5) && is_nat(self, 33) && !is_nat(self, 32));
        js_ia64_float f2;
        assert_true(js_ia64_get_float(self->unwinder, JS_IA64_FR + 2, &f2, NULL));
        assert_true(f2.significand == 0xf2f2 && f2.sign_and_exponent == 0x1003e);
        assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_OUTERMOST);
        assert_int_equal(js_ia64_get_frame(self->unwinder)->level, 1);
        release(self);
    }
}

static void says_where_registers_are_and_which_are_lost(void **state) {
    (void)state;
    machine *self = make_machine(false, false);
    assert_false(js_ia64_set_register(self->unwinder, JS_IA64_GR + 32, 1, false));
    assert_true(js_ia64_set_register(self->unwinder, JS_IA64_GR + 8, 1, false));
    assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_STEPPED);
    assert_location(self, JS_IA64_GR + 4, JS_IA64_IN_MEMORY, STACK + 48);
    assert_location(self, JS_IA64_GR + 5, JS_IA64_IN_REGISTER, JS_IA64_GR + 5);
    assert_location(self, JS_IA64_IP, JS_IA64_IN_BACKING_STORE, STORE + 6 * 8);
    assert_location(self, JS_IA64_SP, JS_IA64_COMPUTED, 0);
    const unsigned lost[] = {JS_IA64_GR + 6, JS_IA64_GR + 8, JS_IA64_GR + 37, JS_IA64_BR};
    for (size_t i = 0; i < JS_COUNT(lost); i++) {
        js_error error;
        assert_location(self, lost[i], JS_IA64_LOST, 0);
        assert_false(js_ia64_get_register(self->unwinder, lost[i], &(uint64_t){0}, &error));
        assert_int_equal(error.status, JS_NOT_FOUND);
    }
    assert_false(js_ia64_set_register(self->unwinder, JS_IA64_GR + 6, 1, false));
    release(self);
}

static void gives_the_symbol_and_the_offset(void **state) {
    (void)state;
    machine *self = make_machine(false, false);
    js_ia64_symbol symbol;
    assert_true(js_ia64_get_symbol(self->unwinder, &symbol, NULL));
    assert_string_equal(symbol.function, "inner");
    assert_string_equal(symbol.module, "demo");
    assert_int_equal(symbol.offset, 0x21);
    assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_STEPPED);
    assert_true(js_ia64_get_symbol(self->unwinder, &symbol, NULL));
    assert_string_equal(symbol.function, "outer");
    assert_int_equal(symbol.start, OUTER);
    release(self);
}

static void reports_abi_frames_and_lets_the_host_go_on(void **state) {
    (void)state;
    machine *self = make_machine(true, true);
    DESCRIBE(self, 1, 0x00, 0xff, 1, 1, 0x3e);
    js_ia64_procedure procedure;
    assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_STEPPED);
    assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_ABI_FRAME);
    assert_true(js_ia64_get_procedure(self->unwinder, &procedure, NULL));
    assert_true(procedure.marker.abi == 1 && procedure.marker.context == 1 && procedure.start == OUTER);
    assert_int_equal(value_of(self, JS_IA64_GR + 32), 0x3232);

    start(self, HOSTS_OWN);
    assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_ABI_FRAME);
    assert_true(js_ia64_get_procedure(self->unwinder, &procedure, NULL));
    assert_int_equal(procedure.marker.context, 7);
    start(self, INNER + 0x21);
    assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_STEPPED);
    release(self);
}

static void a_failed_step_says_why_and_changes_nothing(void **state) {
    (void)state;
    machine *self = make_machine(false, false);
    js_error error;
    put(self, STORE + 7 * 8, 0x7f, 8);
    assert_int_equal(js_ia64_step(self->unwinder, &error), JS_IA64_FAILED);
    assert_int_equal(error.status, JS_CORRUPT);
    assert_int_equal(value_of(self, JS_IA64_IP), INNER + 0x21);
    assert_location(self, JS_IA64_GR + 4, JS_IA64_LOST, 0);

    start(self, NOWHERE);
    assert_int_equal(js_ia64_step(self->unwinder, &error), JS_IA64_FAILED);
    assert_int_equal(error.status, JS_NOT_FOUND);
    js_ia64_start(self->unwinder, INNER + 0x21, STACK, NOWHERE, INNER_CFM);
    assert_int_equal(js_ia64_step(self->unwinder, &error), JS_IA64_FAILED);
    assert_int_equal(error.status, JS_UNREADABLE);
    release(self);
}

static void the_cache_tells_false_predicates_from_true(void **state) {
    (void)state;
    machine *self = make_machine(false, false);
    DESCRIBE(self, 0, INNER_PROLOGUE, 0x3b, 0xfb, 0x80 | 3, 6, 0, 4); /* r6 is at sp + 16 if p3 */
    for (unsigned round = 0; round < 6; round++) {
        start(self, INNER + 0x21);
        assert_true(js_ia64_set_register(self->unwinder, JS_IA64_PR, round << 3 | 1, false));
        assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_STEPPED);
        assert_location(self, JS_IA64_GR + 6, round % 2 ? JS_IA64_IN_MEMORY : JS_IA64_LOST,
                        round % 2 ? STACK + 16 : 0);
    }
    assert_int_equal(self->look_ups, 2);
    start(self, INNER + 0x21);
    assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_FAILED);
    release(self);
}

static void rotated_predicates_are_those_that_the_code_names(void **state) {
    (void)state;
    machine *self = make_machine(false, false);
    DESCRIBE(self, 0, INNER_PROLOGUE, 0x3b, 0xfb, 0x80 | 63, 6, 0, 4);
    js_ia64_start(self->unwinder, INNER + 0x21, STACK, STORE + 5 * 8, UINT64_C(2) << 32 | INNER_CFM);
    assert_true(js_ia64_set_register(self->unwinder, JS_IA64_PR, 1 << 17 | 1, false));
    assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_STEPPED);
    assert_location(self, JS_IA64_GR + 6, JS_IA64_IN_MEMORY, STACK + 16);
    release(self);
}

static void the_later_of_two_saves_in_a_prologue_counts(void **state) {
    (void)state;
    machine *self = make_machine(false, false);
    /* The mask spills r4 at slot 0, and it moves on to sp + 16 at slot 1. */
    DESCRIBE(self, 0, INNER_PROLOGUE, 0xb8, 0x80, 0xf9, 0x80 | 4, 1, 4, 0x3b);
    assert_int_equal(js_ia64_step(self->unwinder, NULL), JS_IA64_STEPPED);
    assert_location(self, JS_IA64_GR + 4, JS_IA64_IN_MEMORY, STACK + 16);
    release(self);
}

static void survives_damaged_descriptors(void **state) {
    (void)state;
    const uint8_t sound[] = {INNER_PROLOGUE, 0xb8, 0x6c, 0x24, 0x81, 0xfc, 3,    5,  36,  1,
                             0xc0,           2,    0x00, 0xf0, 9,    4,    0xff, 3,  's', 0x3f,
                             0xa1,           0xf9, 0xe4, 0,    6,    0xfa, 0x65, 35, 1};
    uint32_t random = 1;
    size_t steps = 0;
    for (int round = 0; round < 600; round++) {
        uint8_t bytes[sizeof sound];
        memcpy(bytes, sound, sizeof bytes);
        for (int i = 0; i <= round % 3; i++) {
            random = random * 1664525 + 1013904223;
            bytes[(random >> 8) % sizeof bytes] = (uint8_t)(random >> 24);
        }
        steps += exercise_ia64((js_bytes){bytes, sizeof bytes});
    }
    assert_true(steps > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_in_each_byte_order_and_width),
        cmocka_unit_test(says_where_registers_are_and_which_are_lost),
        cmocka_unit_test(gives_the_symbol_and_the_offset),
        cmocka_unit_test(reports_abi_frames_and_lets_the_host_go_on),
        cmocka_unit_test(a_failed_step_says_why_and_changes_nothing),
        cmocka_unit_test(the_cache_tells_false_predicates_from_true),
        cmocka_unit_test(rotated_predicates_are_those_that_the_code_names),
        cmocka_unit_test(the_later_of_two_saves_in_a_prologue_counts),
        cmocka_unit_test(survives_damaged_descriptors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
