#include "support/chain.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void every_loop_is_noticed_soon_and_no_earlier(void **state) {
    enum { LONGEST = 70 };
    (void)state;
    for (uint64_t length = 1; length <= LONGEST; length++)
        for (uint64_t joint = 1; joint <= length; joint++) {
            js_chain chain = {0};
            uint64_t steps = 0;
            for (uint64_t node = 1; !js_chain_repeats(&chain, node); node = node == length ? joint : node + 1)
                assert_true(++steps <= 3 * length);
            assert_true(steps >= length);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_loop_is_noticed_soon_and_no_earlier)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
