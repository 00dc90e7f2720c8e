#include "diff/align.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { LONGEST = 20000 };

static js_align_key key_of(uint32_t shape, uint32_t value) {
    return (js_align_key){shape, shape << 20 | value, shape << 20 | value};
}

static js_align_key random_key(unsigned *seed, unsigned variety) {
    uint32_t shape = rand_r(seed) % 5;
    return key_of(shape, rand_r(seed) % variety);
}

static size_t checked_matches(const js_align_key *a, uint32_t a_count, const js_align_key *b,
                              uint32_t b_count) {
    JS_CLEANUP(js_alignment_deinit) js_alignment alignment = {0};
    assert_true(js_align(&alignment, a, a_count, b, b_count, NULL));
    for (size_t i = 0; i < alignment.matches.count; i++) {
        const js_match *match = &alignment.matches.items[i];
        assert_true(match->a < a_count && match->b < b_count);
        assert_int_equal(a[match->a].shape, b[match->b].shape);
        assert_true(!i || (match[-1].a < match->a && match[-1].b < match->b));
    }
    return alignment.matches.count;
}

static js_align_key left[LONGEST], right[2 * LONGEST];

static void any_alignment_ascends_and_keeps_shapes(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 400; round++) {
        uint32_t limit = round % 50 ? 200 : LONGEST, variety = 1U << round % 12;
        uint32_t a_count = rand_r(&seed) % limit, b_count = rand_r(&seed) % (round % 3 ? limit : 8);
        for (uint32_t i = 0; i < JS_MAX(a_count, b_count); i++) {
            left[i] = random_key(&seed, variety);
            right[i] = random_key(&seed, variety);
        }
        checked_matches(left, a_count, right, b_count);
        checked_matches(right, b_count, left, a_count);
    }
}

static void insertions_cost_no_match(void **state) {
    (void)state;
    unsigned seed = 2;
    for (int round = 0; round < 200; round++) {
        uint32_t count = round % 40 ? 300 : LONGEST, variety = 1U << round % 13, b_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (rand_r(&seed) % 100 == 0)
                right[b_count++] = key_of(9, i);
            right[b_count++] = left[i] = random_key(&seed, variety);
        }
        assert_int_equal(checked_matches(left, count, right, b_count), count);
    }
}

static void an_exact_match_beats_a_similar_one(void **state) {
    (void)state;
    const js_align_key a[] = {{1, 1, 1}, {2, 2, 20}, {3, 3, 3}};
    const js_align_key b[] = {{4, 4, 4}, {2, 7, 70}, {2, 2, 21}, {2, 2, 20}, {2, 2, 22}, {5, 5, 5}};
    JS_CLEANUP(js_alignment_deinit) js_alignment alignment = {0};
    assert_true(js_align(&alignment, a, JS_COUNT(a), b, JS_COUNT(b), NULL));
    assert_int_equal(alignment.matches.count, 1);
    assert_int_equal(alignment.matches.items[0].b, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_alignment_ascends_and_keeps_shapes),
        cmocka_unit_test(insertions_cost_no_match),
        cmocka_unit_test(an_exact_match_beats_a_similar_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
