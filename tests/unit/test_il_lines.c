#include "format/symbol_formats.h"
#include "runtime/il_lines.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { TOKEN = 0x06000001, CODE_SIZE = 100 };

/* A symbol file of one method, whose points are in `state`. */
static uint32_t only_token(js_symbols *symbols, uint32_t index) {
    (void)symbols, (void)index;
    return TOKEN;
}

static bool given_points(js_symbols *symbols, uint32_t index, js_sequence_points *points, js_error *error) {
    (void)index, (void)error;
    for (const js_sequence_point *point = symbols->state; point->file; point++)
        assert_true(js_vector_push(points, *point));
    return true;
}

/* `expected` is "OFFSET:LINE ...", or NULL for JS_NOT_FOUND. The caller releases the method's arena. */
static js_method check(const js_sequence_point *points, const js_il_pair *pairs, size_t count,
                       const char *expected) {
    static const js_symbols_ops ops = {.token_at = only_token, .points = given_points};
    js_symbols symbols = {.method_count = 1, .ops = &ops, .state = (void *)points};
    js_assembly assembly = {
        .symbols = points ? &symbols : NULL, .symbols_path = "A.pdb", .symbols_failure = {JS_NOT_FOUND, ""}};
    js_method method = {.code.size = CODE_SIZE};
    js_error error = {0};
    js_il_lines(&method, &assembly, TOKEN, pairs, count, &error);
    assert_int_equal(error.status, expected ? JS_OK : JS_NOT_FOUND);
    JS_AUTO_BUFFER text = {0};
    for (size_t i = 0; i < method.lines.count; i++)
        js_buffer_printf(&text, "%s%u:%u", i ? " " : "", method.lines.rows[i].offset,
                         method.lines.rows[i].line);
    assert_string_equal(js_buffer_text(&text), expected ? expected : "");
    return method;
}

static uint32_t prolog_end_of(const js_sequence_point *points, const js_il_pair *pairs, size_t count,
                              const char *expected) {
    js_method method = check(points, pairs, count, expected);
    js_arena_deinit(&method.arena);
    return method.lines.prolog_end;
}

static const js_sequence_point plain[] = {
    {.il_offset = 0, .line = 10, .file = "a.cs"},
    {.il_offset = 4, .line = 11, .file = "a.cs"},
    {.il_offset = 8, .line = 99, .is_hidden = true, .file = "a.cs"},
    {.il_offset = 12, .line = 14, .file = "a.cs"},
    {0},
};

static void prolog_hidden_point_and_epilog(void **state) {
    (void)state;
    const js_il_pair pairs[] = {{0, JS_IL_PROLOG}, {5, JS_IL_NONE},   {9, 0}, {20, 5}, {30, 8},
                                {40, 12},          {50, JS_IL_EPILOG}};
    assert_int_equal(prolog_end_of(plain, pairs, JS_COUNT(pairs), "0:10 9:10 20:11 40:14"), 9);
}

static void unsorted_pairs_of_which_the_last_duplicate_counts(void **state) {
    (void)state;
    const js_il_pair pairs[] = {{30, 12}, {20, 12}, {CODE_SIZE, 0}, {8, 0}, {20, 4}, {8, 12}};
    assert_int_equal(prolog_end_of(plain, pairs, JS_COUNT(pairs), "0:10 8:14 20:11 30:14"), 8);
}

static void unmapped_code_has_no_line_and_a_funclet_prolog_the_next(void **state) {
    (void)state;
    const js_il_pair pairs[] = {{0, 4},           {10, JS_IL_NONE},  {15, JS_IL_EPILOG}, {20, JS_IL_PROLOG},
                                {24, JS_IL_NONE}, {28, 12},          {40, JS_IL_PROLOG}, {44, JS_IL_EPILOG},
                                {50, 0},          {60, JS_IL_PROLOG}};
    assert_int_equal(prolog_end_of(plain, pairs, JS_COUNT(pairs), "0:11 10:0 15:11 20:14 40:0 50:10 60:0"),
                     0);
}

static void lost_code_counts_as_the_first_offset(void **state) {
    (void)state;
    const js_il_pair pairs[] = {
        {0, JS_IL_PROLOG}, {4, JS_IL_LOST}, {8, 12}, {20, JS_IL_LOST}, {30, JS_IL_EPILOG}};
    assert_int_equal(prolog_end_of(plain, pairs, JS_COUNT(pairs), "0:10 8:14 20:10 30:14"), 8);
}

static void code_before_the_first_visible_point_has_no_line(void **state) {
    (void)state;
    const js_sequence_point points[] = {{.is_hidden = true, .file = "a.cs"},
                                        {.il_offset = 9, .line = 31, .file = "a.cs"},
                                        {.il_offset = 7, .line = 30, .file = "a.cs"},
                                        {0}};
    const js_il_pair pairs[] = {{0, JS_IL_PROLOG}, {6, 0}, {20, 8}, {30, 9}};
    assert_int_equal(prolog_end_of(points, pairs, JS_COUNT(pairs), "0:30 6:0 20:30 30:31"), 6);
}

static void without_lines_the_prolog_is_still_known(void **state) {
    (void)state;
    const js_sequence_point hidden[] = {{.is_hidden = true, .file = "a.cs"}, {0}};
    const js_il_pair pairs[] = {{0, JS_IL_PROLOG}, {6, 0}};
    assert_int_equal(prolog_end_of(NULL, pairs, JS_COUNT(pairs), NULL), 6);
    assert_int_equal(prolog_end_of(hidden, pairs, JS_COUNT(pairs), NULL), 6);
    assert_int_equal(prolog_end_of(plain, NULL, 0, NULL), 0);
}

static void only_windows_paths_change(void **state) {
    (void)state;
    const js_sequence_point points[] = {{.il_offset = 0, .line = 1, .file = "C:\\my src\\café.cs"},
                                        {.il_offset = 1, .line = 1, .file = "\\\\server\\b.cs"},
                                        {.il_offset = 2, .line = 1, .file = "/src/a\\b.cs"},
                                        {0}};
    const js_il_pair pairs[] = {{0, 0}, {1, 1}, {2, 2}};
    js_method method = check(points, pairs, JS_COUNT(pairs), "0:1 1:1 2:1");
    const char *const expected[] = {"C:/my src/café.cs", "//server/b.cs", "/src/a\\b.cs"};
    for (size_t i = 0; i < method.lines.count && i < JS_COUNT(expected); i++)
        assert_string_equal(method.lines.rows[i].file, expected[i]);
    js_arena_deinit(&method.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prolog_hidden_point_and_epilog),
        cmocka_unit_test(unsorted_pairs_of_which_the_last_duplicate_counts),
        cmocka_unit_test(unmapped_code_has_no_line_and_a_funclet_prolog_the_next),
        cmocka_unit_test(lost_code_counts_as_the_first_offset),
        cmocka_unit_test(code_before_the_first_visible_point_has_no_line),
        cmocka_unit_test(without_lines_the_prolog_is_still_known),
        cmocka_unit_test(only_windows_paths_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
