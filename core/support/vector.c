#include "support/vector.h"

#include <string.h>

bool js_vector_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size) {
    size_t grown = JS_MAX(JS_MAX(needed, *capacity * 2), 8);
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = reallocarray(items, grown, item_size);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}

void js_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *)) {
    const char *item = items;
    for (size_t i = 1; i < count; i++, item += item_size)
        if (compare(item, item + item_size) > 0) {
            qsort(items, count, item_size, compare);
            return;
        }
}
