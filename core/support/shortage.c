#include "support/shortage.h"

#include <stdatomic.h>
#include <stddef.h>

static atomic_uint_fast64_t shortages;

void js_shortage_record(void) {
    shortages++;
}

uint64_t js_shortage_count(void) {
    return shortages;
}

void *js_shortage_if_null(void *block) {
    if (!block)
        js_shortage_record();
    return block;
}

/* The linker sends our own calls through these, and no one else's: see targets.cmake. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_reallocarray(void *block, size_t count, size_t size);
char *__real_strdup(const char *text);
char *__real_strndup(const char *text, size_t length);

void *__wrap_malloc(size_t size) {
    return js_shortage_if_null(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return js_shortage_if_null(__real_calloc(count, size));
}

void *__wrap_reallocarray(void *block, size_t count, size_t size) {
    return js_shortage_if_null(__real_reallocarray(block, count, size));
}

char *__wrap_strdup(const char *text) {
    return js_shortage_if_null(__real_strdup(text));
}

char *__wrap_strndup(const char *text, size_t length) {
    return js_shortage_if_null(__real_strndup(text, length));
}
/* NOLINTEND(bugprone-reserved-identifier) */
