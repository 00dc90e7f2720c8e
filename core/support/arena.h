/* Memory that is released all at once. A zeroed arena is empty. Each function gives NULL when memory
 * runs out, and never otherwise. */
#ifndef JS_SUPPORT_ARENA_H
#define JS_SUPPORT_ARENA_H

#include "support/error.h"

typedef struct js_arena {
    struct js_arena_block *newest;
    size_t used;
} js_arena;

void js_arena_deinit(js_arena *arena);

/* Zeroed, and aligned for any integer or pointer. */
void *js_arena_alloc(js_arena *arena, size_t count, size_t size);
void *js_arena_copy(js_arena *arena, const void *items, size_t count, size_t size);
char *js_arena_string(js_arena *arena, const char *string);
char *js_arena_format(js_arena *arena, const char *format, ...) JS_PRINTF(2);

#define js_arena_copy_vector(arena, vector)                                                                  \
    js_arena_copy(arena, (vector)->items, (vector)->count, sizeof(__typeof__(*(vector)->items)))

#endif
