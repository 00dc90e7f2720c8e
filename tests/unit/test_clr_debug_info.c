/* Numbers here are nibbles, the low one of each byte first: 3 bits of value, and 8 if more follow. */
#include "format/clr_debug_info.h"
#include "literal_bytes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void header_places_the_parts(void **state) {
    (void)state;
    js_clr_debug_parts parts;
    assert_true(js_clr_debug_header(BYTES("\x29\x05"), JS_CLR_DEBUG_8, &parts, NULL)); /* 10, 5 */
    assert_memory_equal(&parts, (&(js_clr_debug_parts){2, 10, 12, 5}), sizeof parts);
    assert_false(js_clr_debug_header(BYTES("\x99"), JS_CLR_DEBUG_8, &parts, NULL));
}

static void headers_of_net11_are_short_or_long(void **state) {
    (void)state;
    js_clr_debug_parts parts;
    assert_true(js_clr_debug_header(BYTES("\x29\x05"), JS_CLR_DEBUG_11, &parts, NULL));
    assert_memory_equal(&parts, (&(js_clr_debug_parts){2, 10, 12, 5}), sizeof parts);
    /* 0, then 3, 5, 1, 10, 0, 2 */
    assert_true(js_clr_debug_header(BYTES("\x30\x15\x29\x20"), JS_CLR_DEBUG_11, &parts, NULL));
    assert_memory_equal(&parts, (&(js_clr_debug_parts){4, 3, 7, 5}), sizeof parts);
    assert_false(js_clr_debug_header(BYTES("\x30\x15\x29"), JS_CLR_DEBUG_11, &parts, NULL));
    assert_false(js_clr_debug_header(BYTES("\x29\x05"), JS_CLR_DEBUG_UNKNOWN, &parts, NULL));
}

static void assert_prolog_and_statement(js_bytes map, js_clr_debug_format format) {
    const js_clr_boundary expected[] = {{0, -2}, {7, 4}};
    JS_AUTO_FREE js_clr_boundaries found = {0};
    assert_true(js_clr_debug_map(map, format, &found, NULL));
    assert_int_equal(found.count, JS_COUNT(expected));
    assert_memory_equal(found.items, expected, sizeof expected);
    map.size--;
    assert_false(js_clr_debug_map(map, format, &found, NULL));
}

static void map_of_nibbles(void **state) {
    (void)state;
    /* Three of (native step, IL offset + 3, flags): (0, 1, 0), (2, 3, 16), which marks a call, (5, 7, 0). */
    assert_prolog_and_statement(BYTES("\x03\x01\x32\x0a\x75\x00"), JS_CLR_DEBUG_8);
}

static void packed_map(void **state) {
    (void)state;
    /* The same entries, after their count and two widths of 3 bits. Each is a byte: IL, step, flags. */
    assert_prolog_and_statement(BYTES("\x23\x02\x20\x69\xf4"), JS_CLR_DEBUG_10);
    /* With a third flag, which marks the last as an await: 0x040, 0x0d1 and 0x1ec, of nine bits each. */
    assert_prolog_and_statement(BYTES("\x23\x02\x40\xa2\xb1\x07"), JS_CLR_DEBUG_11);
}

static void variables_in_a_register_and_on_the_stack(void **state) {
    (void)state;
    /* Two of (start, length, number + 4, kind, operands): (0, 6, 4, 0, rdi), (2, 4, 5, 3, rbp, -8). */
    JS_AUTO_FREE js_clr_variables found = {0};
    assert_true(js_clr_debug_variables(BYTES("\x02\x46\x70\x42\x35\xa5\x01"), JS_CLR_DEBUG_8, &found, NULL));
    const js_clr_variable expected[] = {{0, 6, 0, JS_CLR_REGISTER, 7, 0}, {2, 6, 1, JS_CLR_STACK, 5, -8}};
    assert_int_equal(found.count, JS_COUNT(expected));
    assert_memory_equal(found.items, expected, sizeof expected);
}

static void results_of_calls_are_not_variables(void **state) {
    (void)state;
    /* The number + 6 comes first: (1, 5, IL offset 3, 0, rax), (7, 2, 4, 3, rbp, -8). */
    JS_AUTO_FREE js_clr_variables found = {0};
    assert_true(js_clr_debug_variables(BYTES("\x12\x35\x00\x27\x34\xa5\x01"), JS_CLR_DEBUG_11, &found, NULL));
    assert_int_equal(found.count, 1);
    assert_memory_equal(found.items, (&(js_clr_variable){2, 6, 1, JS_CLR_STACK, 5, -8}), sizeof *found.items);
}

static void random_input_gives_no_more_records_than_bits(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        size_t size = rand_r(&seed) % 40;
        JS_AUTO_FREE uint8_t *block = random_block(&seed, size);
        JS_AUTO_FREE js_clr_boundaries boundaries = {0};
        JS_AUTO_FREE js_clr_variables variables = {0};
        js_clr_debug_format format = JS_CLR_DEBUG_8 + round % 3;
        js_clr_debug_map((js_bytes){block, size}, format, &boundaries, NULL);
        js_clr_debug_variables((js_bytes){block, size}, format, &variables, NULL);
        assert_true(boundaries.count <= size * 8 && variables.count <= size * 8);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(header_places_the_parts),
        cmocka_unit_test(headers_of_net11_are_short_or_long),
        cmocka_unit_test(map_of_nibbles),
        cmocka_unit_test(packed_map),
        cmocka_unit_test(variables_in_a_register_and_on_the_stack),
        cmocka_unit_test(results_of_calls_are_not_variables),
        cmocka_unit_test(random_input_gives_no_more_records_than_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
