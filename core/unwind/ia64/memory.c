#include "unwind/ia64/memory.h"

static void load_block(js_ia64_memory *memory, uint64_t address) {
    size_t index = js_ia64_block_index(address);
    uint64_t start = address - address % JS_IA64_BLOCK_SIZE;
    size_t got = memory->host.read(memory->host.context, start, memory->blocks[index], JS_IA64_BLOCK_SIZE);
    memory->tags[index] = got == JS_IA64_BLOCK_SIZE ? start + JS_IA64_BLOCK_SIZE - 1 : 0;
}

bool js_ia64_memory_read(js_ia64_memory *memory, uint64_t address, void *buffer, size_t size,
                         js_error *error) {
    if (!js_ia64_memory_at_hand(memory, address, 1))
        load_block(memory, address);
    const uint8_t *bytes = js_ia64_memory_at_hand(memory, address, size);
    if (bytes) {
        memcpy(buffer, bytes, size);
        return true;
    }
    /* The bytes span blocks, or the host has only a part of this one. */
    size_t got = memory->host.read(memory->host.context, address, buffer, size);
    return got == size || js_fail(error, JS_UNREADABLE, "cannot read memory at 0x%" PRIx64, address + got);
}
