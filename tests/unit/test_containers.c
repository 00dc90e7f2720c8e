#include "support/arena.h"
#include "support/map.h"
#include "support/search.h"
#include "support/vector.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void map_agrees_with_an_array(void **state) {
    (void)state;
    enum { KEYS = 300, OPERATIONS = 50000 };
    static char values[OPERATIONS];
    void *model[KEYS] = {0};
    JS_CLEANUP(js_map_deinit) js_map map = {0};
    unsigned seed = 1;
    for (size_t i = 0; i < OPERATIONS; i++) {
        uint64_t key = rand_r(&seed) % KEYS, other = rand_r(&seed) % KEYS;
        model[key] = rand_r(&seed) % 2 ? &values[i] : NULL;
        if (model[key])
            assert_true(js_map_put(&map, key << 12, model[key]));
        else
            js_map_remove(&map, key << 12);
        assert_ptr_equal(js_map_get(&map, other << 12), model[other]);
    }
    size_t count = 0;
    for (size_t key = 0; key < KEYS; key++)
        count += model[key] != NULL;
    assert_int_equal(map.count, count);
}

static void vector_keeps_its_items_as_it_grows(void **state) {
    (void)state;
    JS_AUTO_VECTOR(uint64_t) numbers = {0};
    for (uint64_t i = 0; i < 1000; i++)
        assert_true(js_vector_push(&numbers, i));
    assert_int_equal(numbers.count, 1000);
    for (uint64_t i = 0; i < numbers.count; i++)
        assert_int_equal(numbers.items[i], i);
}

static void arena_gives_zeroed_aligned_separate_blocks(void **state) {
    (void)state;
    enum { BLOCKS = 200 };
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    uint8_t *blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[i] = js_arena_alloc(&arena, i * i + 1, 1);
        assert_int_equal((uintptr_t)blocks[i] % sizeof(uint64_t), 0);
        assert_int_equal(blocks[i][0] | blocks[i][i * i], 0);
        memset(blocks[i], (int)i, i * i + 1);
    }
    for (size_t i = 0; i < BLOCKS; i++)
        assert_true(blocks[i][0] == i && blocks[i][i * i] == i);
    assert_non_null(js_arena_alloc(&arena, 0, 8));
    assert_null(js_arena_alloc(&arena, SIZE_MAX / 2, 4));
    assert_string_equal(js_arena_format(&arena, "%s %d", "line", 12), "line 12");
}

static void search_counts_equal_keys(void **state) {
    (void)state;
    const struct { uint32_t other, key; } rows[] = {{9, 2}, {9, 5}, {9, 5}, {9, 7}};
    const size_t expected[] = {0, 0, 1, 1, 1, 3, 3, 4, 4};
    for (uint64_t limit = 0; limit < sizeof expected / sizeof *expected; limit++)
        assert_int_equal(js_count_up_to(rows, 4, key, limit), expected[limit]);
    assert_int_equal(js_count_up_to(rows, 4, key, UINT64_C(1) << 32), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_agrees_with_an_array),
        cmocka_unit_test(vector_keeps_its_items_as_it_grows),
        cmocka_unit_test(arena_gives_zeroed_aligned_separate_blocks),
        cmocka_unit_test(search_counts_equal_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
