#include "runtime/mono/arm64/arm64.h"

enum { STEP = JS_ARM64_INSTRUCTION_SIZE, PAGE_BITS = 12 };

static bool is_adrp(uint32_t word) {
    return (word & 0x9f000000) == 0x90000000;
}

static uint64_t page_of_adrp(uint32_t word, uint64_t address) {
    int64_t pages = (int64_t)js_arm64_signed_field(word, 5, 19) * 4 + js_arm64_field(word, 29, 2);
    return ((address >> PAGE_BITS) + pages) << PAGE_BITS;
}

/* add xD, xN, #NUMBER */
static bool is_addition(uint32_t word) {
    return (word & 0xffc00000) == 0x91000000;
}

/* ldr, ldrh or ldrb, from [xN, #NUMBER] */
static bool is_load(uint32_t word) {
    return (word & 0x3fc00000) == 0x39400000;
}

static uint64_t number_in(uint32_t word) {
    return js_arm64_field(word, 10, PAGE_BITS);
}

static bool is_in_runtime(js_mono *mono, uint64_t address) {
    return js_module_at(mono->target, address) == mono->module;
}

/* Compiled C reaches a static from its page, from a neighbour, or through the global offset table. This goes
 * through the instructions in order, and keeps the addresses that they put in registers. */
static uint64_t find_static(js_mono *mono, js_mono_text code, js_mono_recogniser *recognise) {
    uint64_t held[JS_ARM64_SP + 1] = {0};
    for (size_t offset = 0; offset + STEP <= code.bytes.size; offset += STEP) {
        uint32_t word = js_le32(code.bytes.data + offset);
        uint64_t base = held[js_arm64_rn(word)], *result = &held[js_arm64_rd(word)];
        if (is_adrp(word)) {
            *result = page_of_adrp(word, code.address + offset);
        } else if (is_addition(word)) {
            *result = base ? base + number_in(word) : 0;
            if (is_in_runtime(mono, *result) && recognise(mono, *result, 0))
                return *result;
        } else if (is_load(word)) {
            unsigned size = 1U << js_arm64_field(word, 30, 2);
            uint64_t address = base ? base + number_in(word) * size : 0;
            uint64_t value = size == JS_MONO_WORD ? js_mono_word(mono, address) : 0;
            *result = is_in_runtime(mono, value) ? value : 0;
            if (!*result && is_in_runtime(mono, address) && recognise(mono, address, size))
                return address;
        }
    }
    return 0;
}

static uint64_t find_use(js_mono_text code, uint64_t address) {
    uint64_t pages[JS_ARM64_SP + 1] = {0};
    for (size_t offset = 0; offset + STEP <= code.bytes.size; offset += STEP) {
        uint32_t word = js_le32(code.bytes.data + offset);
        if (is_adrp(word))
            pages[js_arm64_rd(word)] = page_of_adrp(word, code.address + offset);
        else if (is_addition(word) && pages[js_arm64_rn(word)] + number_in(word) == address)
            return code.address + offset;
    }
    return 0;
}

/* glibc links its records in a ring, whose node follows a header that is all padding here. */
static bool is_pthread(const js_mono *mono, uint64_t pointer) {
    enum { NODE = 192 };
    uint64_t next = js_mono_word(mono, pointer + NODE);
    return js_mono_word(mono, next + JS_MONO_WORD) == pointer + NODE;
}

/* movz x0, #EXCEPTION; mov x1, x17, which has the address of the check */
static bool begins_throw(js_bytes code, uint32_t method_size) {
    (void)method_size;
    const uint32_t mov_x1_x17 = 0xaa1103e1;
    js_cursor cursor = js_cursor_at(code, 0);
    uint32_t first = js_cursor_u32(&cursor);
    return js_mono_arm64_is_wide_move(first) && js_arm64_rd(first) == 0 &&
           js_cursor_u32(&cursor) == mov_x1_x17;
}

const js_mono_cpu js_mono_arm64 = {
    .cpu = &js_cpu_arm64,
    .first_family = JS_MONO_6_ARM64,
    .last_family = JS_MONO_6_ARM64,
    .arguments = {0, 1, 2},
    .register_count = JS_ARM64_SP + 1,
    .from_encoding = (const uint8_t[]){0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                       16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
    .context_pc = JS_MONO_ARM64_CONTEXT_PC,
    .find_static = find_static,
    .find_use = find_use,
    .is_pthread = is_pthread,
    .begins_plt = is_adrp,
    .begins_throw = begins_throw,
    .find_stub = js_mono_arm64_find_stub,
    .read_lazy_stub = js_mono_arm64_read_lazy_stub,
    .skip_stub = js_mono_arm64_skip_stub,
    .stub_rows = js_mono_arm64_stub_rows,
    .repair = js_mono_arm64_repair,
};
