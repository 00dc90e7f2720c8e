#include "runtime/runtime.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void patterns_match_whole_parts_of_a_name(void **state) {
    (void)state;
    const char *name = "Shop.Ledger<System.Tuple<int, long>>.Post<char>";
    const char *matching[] = {name,         "Shop.Ledger.Post", "Ledger.Post", "Post",
                              "Post<char>", "Shop.*",           "L?dger.P*",   "*"};
    const char *others[] = {"ost", "Ledger", "Shop.Post", "Ledger<int>.Post", "post", "Tuple", ""};
    for (size_t i = 0; i < JS_COUNT(matching); i++) {
        assert_true(js_method_name_matches(matching[i], name));
        assert_true(js_pattern_allows_name(matching[i], "Post"));
    }
    for (size_t i = 0; i < JS_COUNT(others); i++)
        assert_false(js_method_name_matches(others[i], name));
}

static void a_name_matches_itself(void **state) {
    (void)state;
    const char *names[] = {"Shop.Cart..ctor", "Shop.Box<int[]>.Open", "Shop.Program.<>c.<Main>b__0_1",
                           "Shop.Box<byte*>.Open", "[resolve stub]"};
    for (size_t i = 0; i < JS_COUNT(names); i++)
        assert_true(js_method_name_matches(names[i], names[i]));
}

static void generated_names_keep_their_brackets(void **state) {
    (void)state;
    JS_AUTO_BUFFER bare = {0};
    js_method_name_without_arguments("Shop.Box<Shop.Cart.<Pay>d__0>.<>c.<Open>b__1<int>", &bare);
    assert_string_equal(js_buffer_text(&bare), "Shop.Box.<>c.<Open>b__1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_match_whole_parts_of_a_name),
        cmocka_unit_test(a_name_matches_itself),
        cmocka_unit_test(generated_names_keep_their_brackets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
