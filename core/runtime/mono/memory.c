#include "runtime/mono/memory.h"

#include "runtime/mono/cpu.h"
#include "support/chain.h"

#include <gelf.h>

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
    /* A table hashes a pointer as it is, or without the bits that alignment leaves zero, or scrambles that.
     */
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
    uint8_t *space = js_buffer_extend(&window->storage, more);
    if (!space)
        return js_fail_memory(error);
    size_t got = js_target_read_some(window->target, window->address + have, space, more);
    if (!have && !got)
        js_target_read(window->target, window->address, space, 1, error);
    js_buffer_truncate(&window->storage, have + got);
    window->bytes = (js_bytes){(const uint8_t *)window->storage.data, have + got};
    return got;
}

uint64_t js_mono_static_used_by(js_mono *mono, const char *function, js_mono_recogniser *recognise) {
    uint8_t code[512];
    uint64_t address;
    if (!js_module_export(mono->target, mono->module, function, &address))
        return 0;
    js_bytes bytes = {code, js_target_read_some(mono->target, address, code, sizeof code)};
    return mono->cpu->find_static(mono, (js_mono_text){address, bytes}, recognise);
}

js_mono_range js_mono_writable_data(js_mono *mono) {
    enum { DATA_LIMIT = 64 << 20 };
    js_mono_range data = {0};
    uint64_t bias;
    Elf *elf = js_module_elf(mono->target, mono->module, &bias, NULL);
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) && segment.p_memsz <= DATA_LIMIT) {
            uint64_t start = bias + segment.p_vaddr, end = start + segment.p_memsz;
            data = (js_mono_range){start, end - end % JS_MONO_WORD};
        }
    return data;
}

uint64_t js_mono_static_anywhere(js_mono *mono, js_mono_recogniser *recognise) {
    js_mono_range data = js_mono_writable_data(mono);
    /* What is sought starts out as zero, and such variables come last. It points to the heap. */
    for (uint64_t address = data.end; address >= data.start + JS_MONO_WORD;) {
        address -= JS_MONO_WORD;
        uint64_t value = js_mono_word(mono, address);
        if (js_mono_is_pointer(value) && (value < mono->module->start || value >= data.end) &&
            recognise(mono, address, JS_MONO_WORD))
            return address;
    }
    return 0;
}

bool js_mono_static_is_due(js_mono *mono, js_mono_static *sought) {
    uint64_t epoch = js_target_epoch(mono->target);
    if (sought->address || epoch < 2 * sought->sought_epoch)
        return false;
    sought->sought_epoch = epoch;
    return true;
}
