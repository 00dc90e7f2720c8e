#ifndef TESTS_LITERAL_BYTES_H
#define TESTS_LITERAL_BYTES_H

#include "support/cursor.h"

#include <stdlib.h>

/* A string literal without its terminator. */
#define BYTES(literal) ((js_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* Random bytes in a block of exactly that size, so that ASan sees a read past them. The caller frees it. */
static inline uint8_t *random_block(unsigned *seed, size_t size) {
    uint8_t *block = malloc(size ? size : 1);
    for (size_t i = 0; i < size; i++)
        block[i] = rand_r(seed);
    return block;
}

#endif
