/* The host's memory, read a block at a time: a walk reads neighbouring words, and a callback may be slow. */
#ifndef JS_UNWIND_IA64_MEMORY_H
#define JS_UNWIND_IA64_MEMORY_H

#include "jitscope/ia64.h"
#include "support/cursor.h"

enum { JS_IA64_BLOCK_SIZE = 1024, JS_IA64_BLOCK_COUNT = 32 };

typedef struct js_ia64_memory {
    js_ia64_host host;
    uint64_t tags[JS_IA64_BLOCK_COUNT]; /* the address of each block's last byte, so 0 is none */
    uint8_t blocks[JS_IA64_BLOCK_COUNT][JS_IA64_BLOCK_SIZE];
} js_ia64_memory;

static inline void js_ia64_memory_forget(js_ia64_memory *memory) {
    memset(memory->tags, 0, sizeof memory->tags);
}

/* The high bits count too, since the two stacks and the code often start at like offsets of their regions. */
static inline size_t js_ia64_block_index(uint64_t address) {
    return (address / JS_IA64_BLOCK_SIZE + (address >> 59)) % JS_IA64_BLOCK_COUNT;
}

/* NULL unless all the bytes are in one block that is at hand. They last until the next read. */
static inline const uint8_t *js_ia64_memory_at_hand(const js_ia64_memory *memory, uint64_t address,
                                                    size_t size) {
    size_t index = js_ia64_block_index(address), offset = address % JS_IA64_BLOCK_SIZE;
    if (memory->tags[index] != (address | (JS_IA64_BLOCK_SIZE - 1)) || size > JS_IA64_BLOCK_SIZE - offset)
        return NULL;
    return memory->blocks[index] + offset;
}

bool js_ia64_memory_read(js_ia64_memory *memory, uint64_t address, void *buffer, size_t size,
                         js_error *error);

/* An integer of four or eight bytes, in the target's order. */
static inline bool js_ia64_memory_integer(js_ia64_memory *memory, uint64_t address, size_t size,
                                          uint64_t *value, js_error *error) {
    uint8_t copy[sizeof *value];
    const uint8_t *bytes = js_ia64_memory_at_hand(memory, address, size);
    if (!bytes) {
        if (!js_ia64_memory_read(memory, address, copy, size, error))
            return false;
        bytes = copy;
    }
    if (size == sizeof(uint32_t))
        *value = memory->host.big_endian ? __builtin_bswap32(js_le32(bytes)) : js_le32(bytes);
    else
        *value = memory->host.big_endian ? __builtin_bswap64(js_le64(bytes)) : js_le64(bytes);
    return true;
}

static inline bool js_ia64_memory_word(js_ia64_memory *memory, uint64_t address, uint64_t *value,
                                       js_error *error) {
    return js_ia64_memory_integer(memory, address, sizeof *value, value, error);
}

#endif
