/* Yama's settings are the whole machine's, so no test can change them. tests/reliability has the rest. */
#include "target/refusal.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

enum { USER = 1000 };

static void assert_says(js_refusal facts, const char *remedy) {
    js_error error;
    assert_false(js_refusal_explain(&facts, &error));
    if (!strstr(error.message, remedy))
        fail_msg("\"%s\" lacks \"%s\"", error.message, remedy);
}

static void each_yama_scope_has_its_remedy(void **state) {
    (void)state;
    assert_says((js_refusal){.user = USER, .owner = USER, .yama = JS_YAMA_CHILDREN},
                "is 1; run jitscope with sudo, or run `sudo sysctl kernel.yama.ptrace_scope=0`");
    assert_says((js_refusal){.yama = JS_YAMA_CHILDREN},
                "(docker run --cap-add SYS_PTRACE), or run `sudo sysctl kernel.yama.ptrace_scope=0`");
    assert_says((js_refusal){.yama = JS_YAMA_ADMINISTRATOR, .is_our_child = true}, "ptrace_scope is 2");
    assert_says((js_refusal){.yama = JS_YAMA_NEVER, .has_capability = true}, "use a core file");
}

static void yama_is_not_blamed_for_what_it_allows(void **state) {
    (void)state;
    assert_says((js_refusal){.yama = JS_YAMA_CHILDREN, .is_our_child = true}, "seccomp");
    assert_says((js_refusal){.yama = JS_YAMA_ADMINISTRATOR, .has_capability = true}, "seccomp");
    assert_says((js_refusal){.user = USER, .yama = JS_YAMA_CHILDREN}, "belongs to user 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_yama_scope_has_its_remedy),
                                       cmocka_unit_test(yama_is_not_blamed_for_what_it_allows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
