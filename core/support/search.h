/* Finding the row of a sorted table that covers a number. */
#ifndef JS_SUPPORT_SEARCH_H
#define JS_SUPPORT_SEARCH_H

#include <stddef.h>
#include <stdint.h>

static inline size_t js_count_keys_up_to(const void *items, size_t count, size_t item_size, size_t key_offset,
                                         size_t key_size, uint64_t limit) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const void *key = (const char *)items + middle * item_size + key_offset;
        if ((key_size == sizeof(uint32_t) ? *(const uint32_t *)key : *(const uint64_t *)key) <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* How many of the items, which ascend in the uint32_t or uint64_t `field`, have it at most `limit`. */
#define js_count_up_to(items, count, field, limit)                                                           \
    js_count_keys_up_to(items, count, sizeof *(items), offsetof(__typeof__(*(items)), field),                \
                        sizeof((items)->field), limit)
/* The same for an array of such numbers. */
#define js_count_numbers_up_to(numbers, count, limit)                                                        \
    js_count_keys_up_to(numbers, count, sizeof *(numbers), 0, sizeof *(numbers), limit)

#endif
