#include "runtime/mono/memory.h"

#include "support/chain.h"

uint64_t js_mono_word(const js_mono *mono, uint64_t address) {
    return js_peek_u64(&(js_peek){.target = mono->target}, address);
}

uint32_t js_mono_u32(const js_mono *mono, uint64_t address) {
    return js_peek_u32(&(js_peek){.target = mono->target}, address);
}

uint32_t js_mono_bits(js_peek *peek, uint64_t structure, unsigned first_bit, unsigned count) {
    unsigned shift = first_bit % 8;
    return js_peek_integer(peek, structure + first_bit / 8, (shift + count + 7) / 8) >> shift &
           ((1U << count) - 1);
}

bool js_mono_is_pointer(uint64_t value) {
    enum { LOWEST_MAPPING = 0x10000, ADDRESS_BITS = 48 };
    return value % JS_MONO_WORD == 0 && value >= LOWEST_MAPPING && !(value >> ADDRESS_BITS);
}

bool js_mono_has_text(const js_mono *mono, uint64_t address, size_t least_length) {
    uint8_t text[64];
    size_t size = js_target_read_some(mono->target, address, text, sizeof text), length = 0;
    while (length < size && text[length] >= ' ')
        length++;
    return length >= least_length && (length == sizeof text || (length < size && !text[length]));
}

bool js_mono_has_name(const js_mono *mono, uint64_t address) {
    return js_peek_u8(&(js_peek){.target = mono->target}, address);
}

uint64_t js_mono_hash_get(const js_mono *mono, uint64_t table, uint64_t key) {
    enum { BUCKETS = 16, BUCKET_COUNT = 24, NODE_VALUE = 8, NODE_NEXT = 16 };
    uint64_t buckets = js_mono_word(mono, table + BUCKETS);
    uint32_t count = js_mono_u32(mono, table + BUCKET_COUNT);
    /* A table hashes a pointer as it is, or without its alignment bits, or scrambles that. */
    const uint32_t aligned = (uint32_t)key / JS_MONO_WORD, golden_ratio = 0x9e3779b1;
    const uint32_t hashes[] = {key, aligned, aligned * golden_ratio};
    for (size_t i = 0; table && count && i < JS_COUNT(hashes); i++) {
        uint64_t node = js_mono_word(mono, buckets + (uint64_t)(hashes[i] % count) * JS_MONO_WORD);
        for (js_chain chain = {0}; node && !js_chain_repeats(&chain, node);) {
            if (js_mono_word(mono, node) == key)
                return js_mono_word(mono, node + NODE_VALUE);
            node = js_mono_word(mono, node + NODE_NEXT);
        }
    }
    return 0;
}

void js_mono_window_deinit(js_mono_window *window) {
    js_buffer_deinit(&window->storage);
}

bool js_mono_window_grow(js_mono_window *window, js_error *error) {
    enum { FIRST_SIZE = 256, GROWTH = 8, SIZE_LIMIT = 8 << 20 };
    size_t have = window->bytes.size, more = have ? have * (GROWTH - 1) : FIRST_SIZE;
    if (have + more > SIZE_LIMIT)
        return false;
    size_t got = js_target_append_some(window->target, window->address + have, more, &window->storage);
    if (!js_buffer_check(&window->storage, error))
        return false;
    if (!have && !got)
        js_target_read(window->target, window->address, &(uint8_t){0}, 1, error);
    window->bytes = js_buffer_bytes(&window->storage);
    return got;
}
