/* Growable arrays. A zeroed vector is empty; free(vector.items) releases it. */
#ifndef JS_SUPPORT_VECTOR_H
#define JS_SUPPORT_VECTOR_H

#include "support/cleanup.h"

#include <stdbool.h>
#include <stddef.h>

#define JS_VECTOR(type)                                                                                      \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

/* `items` comes first, so a local vector is released like a pointer. */
#define JS_AUTO_VECTOR(type) JS_AUTO_FREE JS_VECTOR(type)

bool js_vector_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size);

/* Both are false when memory runs out, and leave the vector as it was. */
#define js_vector_reserve(vector, needed)                                                                    \
    ((needed) <= (vector)->capacity ||                                                                       \
     js_vector_grow(&(vector)->items, &(vector)->capacity, (needed), sizeof(__typeof__(*(vector)->items))))
#define js_vector_push(vector, ...)                                                                          \
    (js_vector_reserve(vector, (vector)->count + 1) &&                                                       \
     ((vector)->items[(vector)->count] = (__VA_ARGS__), ++(vector)->count))

/* qsort that accepts no items, and is quick where they are in order already, as most tables are. */
void js_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));
#define js_vector_sort(vector, compare)                                                                      \
    js_sort((vector)->items, (vector)->count, sizeof(__typeof__(*(vector)->items)), compare)

#define JS_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define JS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define JS_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
