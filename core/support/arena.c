#include "support/arena.h"

#include "support/shortage.h"
#include "support/vector.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_BLOCK = 256, LARGEST_STEP = 1 << 20, ALIGNMENT = 8 };

struct js_arena_block {
    struct js_arena_block *older;
    size_t size;
    uint8_t data[];
};

void js_arena_deinit(js_arena *arena) {
    while (arena->newest) {
        struct js_arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    arena->used = 0;
}

static struct js_arena_block *add_block(struct js_arena_block **list, size_t size) {
    struct js_arena_block *block = calloc(1, sizeof *block + size);
    if (block) {
        *block = (struct js_arena_block){*list, size};
        *list = block;
    }
    return block;
}

void *js_arena_alloc(js_arena *arena, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        return NULL;
    total = (total + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->newest && !add_block(&arena->newest, FIRST_BLOCK))
        return NULL;
    struct js_arena_block *block = arena->newest;
    if (total > block->size - arena->used) {
        size_t step = JS_MIN(block->size * 2, LARGEST_STEP);
        /* A large item gets a block of its own, so that it neither ends this one nor enlarges the next. */
        if (total > step)
            return add_block(&block->older, total) ? block->older->data : NULL;
        if (!(block = add_block(&arena->newest, step)))
            return NULL;
        arena->used = 0;
    }
    arena->used += total;
    return block->data + arena->used - total;
}

void *js_arena_copy(js_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = js_arena_alloc(arena, count, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

char *js_arena_string(js_arena *arena, const char *string) {
    return js_arena_copy(arena, string, strlen(string) + 1, 1);
}

char *js_arena_format(js_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *formatted;
    int length = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    if (length < 0) {
        js_shortage_record();
        return NULL;
    }
    char *copy = js_arena_string(arena, formatted);
    free(formatted);
    return copy;
}
