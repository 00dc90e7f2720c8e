/* From an address to its range section, and within a code heap to its block. */
#include "runtime/coreclr/coreclr.h"

#include "support/chain.h"

enum { LEVELS = 5, LEVEL_BITS = 8, FAN_OUT = 1 << LEVEL_BITS, LEAF_SHIFT = 17, COLLECTIBLE_TAG = 1 };
enum { FRAGMENT_NEXT = 0, FRAGMENT_BEGIN = 8, FRAGMENT_END = 16, FRAGMENT_SECTION = 24 };
enum { SECTION_BEGIN = 0, SECTION_END = 8, SECTION_FLAGS = 16, SECTION_MODULE = 32, SECTION_HEAP = 40 };
enum { HEAP_START = 16, HEAP_END = 24, HEAP_MAP_BASE = 32, HEAP_MAP = 40 };
enum { NODE_LIMIT = 1 << 20 };

/* The nibble map has a nibble for each bucket of code, eight to a word with the first highest. It is 0, or
 * one more than the offset of the block that starts in the bucket, counted in units. */
enum { BUCKET = 32, UNIT = 4, NIBBLES = 8, WORD_SPAN = BUCKET * NIBBLES, LAST_OFFSET_NIBBLE = 8 };
static const uint64_t heap_limit = UINT64_C(1) << 32;

static uint64_t read_link(js_peek *peek, uint64_t address) {
    return js_peek_u64(peek, address) & ~(uint64_t)COLLECTIBLE_TAG;
}

static js_coreclr_section read_section(js_peek *peek, uint64_t address) {
    return (js_coreclr_section){
        js_peek_u64(peek, address + SECTION_BEGIN), js_peek_u64(peek, address + SECTION_END),
        js_peek_u32(peek, address + SECTION_FLAGS), js_peek_u64(peek, address + SECTION_MODULE),
        js_peek_u64(peek, address + SECTION_HEAP)};
}

static bool fail_corrupt_map(js_error *error) {
    return js_fail(error, JS_CORRUPT, "the runtime's map of code is corrupt");
}

bool js_coreclr_section_at(js_coreclr *clr, uint64_t address, js_coreclr_section *section, js_error *error) {
    js_peek peek = {.target = clr->target};
    uint64_t node = address >> (LEAF_SHIFT + LEVELS * LEVEL_BITS) ? 0 : clr->layout.code_map;
    for (int level = LEVELS - 1; level >= 0 && node; level--)
        node = read_link(&peek, node + 8 * (address >> (LEAF_SHIFT + level * LEVEL_BITS) & (FAN_OUT - 1)));
    for (js_chain chain = {0}; node; node = read_link(&peek, node + FRAGMENT_NEXT)) {
        if (js_chain_repeats(&chain, node))
            return fail_corrupt_map(error);
        if (address < js_peek_u64(&peek, node + FRAGMENT_BEGIN) ||
            address >= js_peek_u64(&peek, node + FRAGMENT_END))
            continue;
        *section = read_section(&peek, js_peek_u64(&peek, node + FRAGMENT_SECTION));
        if (peek.failed)
            break;
        return (section->begin <= address && address < section->end) || fail_corrupt_map(error);
    }
    return js_peek_check(&peek, "the runtime's map of code", error) &&
           js_fail(error, JS_NOT_FOUND, "not managed code");
}

typedef struct section_walk {
    js_peek peek;
    js_map seen;
    size_t nodes;
    js_coreclr_sections *sections;
} section_walk;

static bool add_fragments(section_walk *walk, uint64_t fragment, js_error *error) {
    for (js_chain chain = {0}; fragment; fragment = read_link(&walk->peek, fragment + FRAGMENT_NEXT)) {
        uint64_t section = js_peek_u64(&walk->peek, fragment + FRAGMENT_SECTION);
        if (++walk->nodes > NODE_LIMIT || js_chain_repeats(&chain, fragment))
            return fail_corrupt_map(error);
        if (!js_map_get(&walk->seen, section) &&
            (!js_map_put(&walk->seen, section, walk) ||
             !js_vector_push(walk->sections, read_section(&walk->peek, section))))
            return js_fail_memory(error);
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): five levels deep
static bool add_level(section_walk *walk, uint64_t node, unsigned levels_left, js_error *error) {
    if (levels_left == 0)
        return add_fragments(walk, node, error);
    if ((walk->nodes += FAN_OUT / 16) > NODE_LIMIT)
        return fail_corrupt_map(error);
    for (uint64_t i = 0; i < FAN_OUT; i++) {
        uint64_t child = read_link(&walk->peek, node + 8 * i);
        if (child && !add_level(walk, child, levels_left - 1, error))
            return false;
    }
    return true;
}

bool js_coreclr_list_sections(js_coreclr *clr, js_coreclr_sections *sections, js_error *error) {
    section_walk walk = {.peek = {.target = clr->target}, .sections = sections};
    bool listed = add_level(&walk, clr->layout.code_map, LEVELS, error);
    js_map_deinit(&walk.seen);
    return listed && js_peek_check(&walk.peek, "the runtime's map of code", error);
}

typedef struct code_heap {
    uint64_t start, end, map_base, map;
} code_heap;

static bool read_heap(js_peek *peek, const js_coreclr_section *section, code_heap *heap, js_error *error) {
    *heap = (code_heap){
        js_peek_u64(peek, section->heap + HEAP_START), js_peek_u64(peek, section->heap + HEAP_END),
        js_peek_u64(peek, section->heap + HEAP_MAP_BASE), js_peek_u64(peek, section->heap + HEAP_MAP)};
    return js_peek_check(peek, "a code heap", error) &&
           ((heap->map_base <= heap->start && heap->start <= heap->end && heap->end <= section->end &&
             heap->end - heap->map_base < heap_limit) ||
            js_fail(error, JS_CORRUPT, "the code heap at 0x%" PRIx64 " is corrupt", section->begin));
}

/* From .NET 10, a word that lies wholly inside a block holds that block's offset instead. */
static bool is_shortcut(uint32_t word) {
    return (word & 15) > LAST_OFFSET_NIBBLE;
}

/* The offset from the map's base of the block that a nibble announces, or 0. */
static uint64_t block_offset(uint64_t word_index, uint32_t word, unsigned position) {
    uint64_t nibble = word >> 4 * (NIBBLES - 1 - position) & 15;
    return nibble ? word_index * WORD_SPAN + (uint64_t)position * BUCKET + (nibble - 1) * UNIT : 0;
}

bool js_coreclr_block_at(js_coreclr *clr, const js_coreclr_section *section, uint64_t address,
                         uint64_t *start, js_error *error) {
    js_peek peek = {.target = clr->target};
    code_heap heap;
    if (!read_heap(&peek, section, &heap, error))
        return false;
    uint64_t offset = address - heap.map_base;
    bool is_used = address >= heap.start && address < heap.end;
    uint64_t last = is_used ? offset / WORD_SPAN + 1 : 0,
             first = last - JS_MIN(last, JS_CLR_CODE_LIMIT / WORD_SPAN);
    for (uint64_t index = last; index-- > first && !peek.failed;) {
        uint32_t word = js_peek_u32(&peek, heap.map + sizeof word * index);
        if (is_shortcut(word)) {
            *start = heap.map_base + (word & ~15U) + (uint64_t)UNIT * ((word & 15) - LAST_OFFSET_NIBBLE - 1);
            return *start <= address || fail_corrupt_map(error);
        }
        for (unsigned position = NIBBLES; word && position--;) {
            uint64_t found = block_offset(index, word, position);
            *start = heap.map_base + found;
            if (found && found <= offset)
                return true;
        }
    }
    return js_peek_check(&peek, "a code heap's map", error) && js_fail(error, JS_NOT_FOUND, "unused memory");
}

bool js_coreclr_list_blocks(js_coreclr *clr, const js_coreclr_section *section, js_coreclr_blocks *blocks,
                            js_error *error) {
    js_peek peek = {.target = clr->target};
    code_heap heap;
    if (!read_heap(&peek, section, &heap, error))
        return false;
    for (uint64_t index = 0; index * WORD_SPAN < heap.end - heap.map_base && !peek.failed; index++) {
        uint32_t word = js_peek_u32(&peek, heap.map + sizeof word * index);
        for (unsigned position = 0; word && !is_shortcut(word) && position < NIBBLES; position++) {
            uint64_t found = block_offset(index, word, position);
            if (found && !js_vector_push(blocks, heap.map_base + found))
                return js_fail_memory(error);
        }
    }
    return js_peek_check(&peek, "a code heap's map", error);
}
