/* The register stack: frame markers, and arithmetic on backing-store addresses, where every 64th word holds
 * the NaT bits of the 63 registers before it. */
#ifndef JS_UNWIND_IA64_REGISTER_STACK_H
#define JS_UNWIND_IA64_REGISTER_STACK_H

#include "jitscope/ia64.h"

enum {
    JS_IA64_FIRST_STACKED = 32,
    JS_IA64_STACKED_COUNT = 96,
    JS_IA64_GROUP_REGISTERS = 63,
    JS_IA64_GROUP_SIZE = 512,
    JS_IA64_NAT_WORD = 0x1f8, /* or this into an address to get its group's NaT bits */
};

static inline uint64_t js_ia64_marker_of(uint64_t pfs) {
    return pfs & ((UINT64_C(1) << 38) - 1);
}

static inline unsigned js_ia64_epilog_count(uint64_t pfs) {
    return pfs >> 52 & 0x3f;
}

static inline unsigned js_ia64_frame_size(uint64_t cfm) {
    return cfm & 0x7f;
}

/* Inputs included. */
static inline unsigned js_ia64_local_count(uint64_t cfm) {
    return cfm >> 7 & 0x7f;
}

static inline unsigned js_ia64_rotating_count(uint64_t cfm) {
    return (cfm >> 14 & 0xf) * 8;
}

static inline unsigned js_ia64_gr_rotation(uint64_t cfm) {
    return cfm >> 18 & 0x7f;
}

static inline unsigned js_ia64_fr_rotation(uint64_t cfm) {
    return cfm >> 25 & 0x7f;
}

static inline unsigned js_ia64_pr_rotation(uint64_t cfm) {
    return cfm >> 32 & 0x3f;
}

static inline bool js_ia64_marker_is_valid(uint64_t cfm) {
    unsigned size = js_ia64_frame_size(cfm);
    return size <= JS_IA64_STACKED_COUNT && js_ia64_local_count(cfm) <= size &&
           js_ia64_rotating_count(cfm) <= size;
}

/* How many stacked registers are the frame's own: during a call its outputs are the callee's. */
static inline unsigned js_ia64_stacked_count(const js_ia64_frame *frame) {
    return frame->interrupted ? js_ia64_frame_size(frame->cfm) : js_ia64_local_count(frame->cfm);
}

/* The predicates as the frame's code names them. */
static inline uint64_t js_ia64_rotate_predicates(uint64_t pr, uint64_t cfm) {
    enum { STATIC = 16, ROTATING = 48 };
    unsigned rotation = js_ia64_pr_rotation(cfm);
    if (!rotation || rotation >= ROTATING)
        return pr;
    uint64_t rotating = pr >> STATIC;
    return (uint16_t)pr | (rotating >> rotation | rotating << (ROTATING - rotation)) << STATIC;
}

/* Also the bit that holds the NaT of a register stored there. */
static inline unsigned js_ia64_word_in_group(uint64_t address) {
    return address >> 3 & 63;
}

/* How many registers fit below the address. */
static inline uint64_t js_ia64_store_index(uint64_t address) {
    return (address >> 9) * JS_IA64_GROUP_REGISTERS + js_ia64_word_in_group(address);
}

static inline uint64_t js_ia64_store_address(uint64_t index) {
    return (index + index / JS_IA64_GROUP_REGISTERS) * sizeof(uint64_t);
}

static inline uint64_t js_ia64_store_above(uint64_t address, unsigned registers) {
    return js_ia64_store_address(js_ia64_store_index(address) + registers);
}

static inline uint64_t js_ia64_store_below(uint64_t address, unsigned registers) {
    return js_ia64_store_address(js_ia64_store_index(address) - registers);
}

#endif
