#include "literal_bytes.h"
#include "support/utf8.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void cursor_failure_sticks_and_names_the_place(void **state) {
    (void)state;
    js_cursor cursor = js_cursor_at(BYTES("\x01\x02\x03\x04\x05"), 0);
    assert_int_equal(js_cursor_u16(&cursor), 0x0201);
    assert_true(js_cursor_check(&cursor, "a header", NULL));
    assert_int_equal(js_cursor_u32(&cursor), 0);
    assert_int_equal(js_cursor_u8(&cursor), 0);
    assert_int_equal(cursor.offset, 2);
    js_error error;
    assert_false(js_cursor_check(&cursor, "a header", &error));
    assert_int_equal(error.status, JS_CORRUPT);
    assert_non_null(strstr(error.message, "a header"));
}

static void cursor_refuses_what_has_no_end(void **state) {
    (void)state;
    js_cursor text = js_cursor_at(BYTES("abc"), 0), number = js_cursor_at(BYTES("\x80\x80"), 0);
    assert_string_equal(js_cursor_string(&text), "");
    js_cursor_uleb(&number);
    assert_true(text.failed && number.failed && js_cursor_at(BYTES("abc"), 4).failed);
    js_bytes slice;
    assert_false(js_bytes_slice(BYTES("abc"), 2, UINT64_MAX, &slice));
}

static void leb128_matches_the_dwarf_standard(void **state) {
    (void)state;
    js_cursor examples = js_cursor_at(BYTES("\xb9\x64\xff\x7e"), 0);
    assert_int_equal(js_cursor_uleb(&examples), 12857);
    assert_int_equal(js_cursor_sleb(&examples), -129);
    for (unsigned shift = 0; shift < 64; shift++) {
        uint64_t value = UINT64_C(1) << shift;
        JS_AUTO_BUFFER out = {0};
        js_buffer_uleb(&out, value);
        js_buffer_sleb(&out, (int64_t)value);
        js_buffer_sleb(&out, (int64_t)~value);
        js_cursor cursor = js_cursor_at(js_buffer_bytes(&out), 0);
        assert_int_equal(js_cursor_uleb(&cursor), value);
        assert_int_equal(js_cursor_sleb(&cursor), value);
        assert_int_equal(js_cursor_sleb(&cursor), ~value);
        assert_true(!cursor.failed && js_cursor_remaining(&cursor) == 0);
    }
}

static void bits_agree_with_reading_one_at_a_time(void **state) {
    (void)state;
    enum { SIZE = 19, WIDEST = 57 };
    unsigned seed = 1;
    JS_AUTO_FREE uint8_t *block = random_block(&seed, SIZE);
    for (unsigned start = 0; start <= SIZE * 8; start++)
        for (unsigned count = 0; count <= WIDEST; count++) {
            bool fits = start + count <= SIZE * 8;
            uint64_t expected = 0;
            for (unsigned i = 0; fits && i < count; i++)
                expected |= (uint64_t)(block[(start + i) / 8] >> (start + i) % 8 & 1) << i;
            js_bits bits = js_bits_at((js_bytes){block, SIZE}, start);
            assert_int_equal(js_bits_read(&bits, count), expected);
            assert_int_equal(bits.failed, !fits);
        }
}

static void assert_printed_as(js_bytes text, const char *expected) {
    JS_AUTO_BUFFER out = {0};
    js_text_printable(&out, (const char *)text.data, text.size);
    assert_string_equal(js_buffer_text(&out), expected);
}

static void text_cannot_control_a_terminal(void **state) {
    (void)state;
    assert_printed_as(BYTES("Zoë.計算<int>"), "Zoë.計算<int>");
    assert_printed_as(BYTES("a\x1b[2J\n\0z"), "a\\x1b[2J\\x0a\\x00z");
    assert_printed_as(BYTES("\xc2\x9b"), "\\xc2\\x9b");
    assert_printed_as((js_bytes){(const uint8_t[]){0xe2, 0x80, 0xae}, 3}, "\\xe2\\x80\\xae");
    assert_printed_as(BYTES("\xff-\xe8\xa8"), "\\xff-\\xe8\\xa8");
}

static void utf16_pairs_join_and_lone_halves_are_replaced(void **state) {
    (void)state;
    const uint16_t units[] = {'a', 0xd83d, 0xde00, 0xd83d, 'b', 0xd83d};
    JS_AUTO_BUFFER out = {0};
    js_text_from_utf16(&out, units, JS_COUNT(units));
    assert_string_equal(js_buffer_text(&out), "a\U0001f600\ufffdb\ufffd");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cursor_failure_sticks_and_names_the_place),
        cmocka_unit_test(cursor_refuses_what_has_no_end),
        cmocka_unit_test(leb128_matches_the_dwarf_standard),
        cmocka_unit_test(bits_agree_with_reading_one_at_a_time),
        cmocka_unit_test(text_cannot_control_a_terminal),
        cmocka_unit_test(utf16_pairs_join_and_lone_halves_are_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
