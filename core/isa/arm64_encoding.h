/* The few arm64 instructions that unwinding must recognise, taken apart without a decoder. */
#ifndef JS_ISA_ARM64_ENCODING_H
#define JS_ISA_ARM64_ENCODING_H

#include "isa/registers.h"

enum { JS_ARM64_INSTRUCTION_SIZE = 4 };

static inline uint32_t js_arm64_field(uint32_t word, unsigned lowest, unsigned width) {
    return word >> lowest & ((UINT32_C(1) << width) - 1);
}

static inline int32_t js_arm64_signed_field(uint32_t word, unsigned lowest, unsigned width) {
    int32_t sign = INT32_C(1) << (width - 1);
    return ((int32_t)js_arm64_field(word, lowest, width) ^ sign) - sign;
}

/* The registers that most instructions name: the one they write or transfer, and their first source. */
static inline unsigned js_arm64_rd(uint32_t word) {
    return js_arm64_field(word, 0, 5);
}

static inline unsigned js_arm64_rn(uint32_t word) {
    return js_arm64_field(word, 5, 5);
}

/* ldr xN, LABEL */
static inline bool js_arm64_is_literal_load(uint32_t word) {
    return (word & 0xff000000) == 0x58000000;
}

/* How far from it a literal load, a conditional branch, cbz or cbnz points. */
static inline int32_t js_arm64_literal_offset(uint32_t word) {
    return js_arm64_signed_field(word, 5, 19) * JS_ARM64_INSTRUCTION_SIZE;
}

/* svc 0 */
static inline bool js_arm64_is_system_call(uint32_t word) {
    return word == 0xd4000001;
}

/* b LABEL */
static inline bool js_arm64_is_jump(uint32_t word) {
    return (word & 0xfc000000) == 0x14000000;
}

/* bl LABEL */
static inline bool js_arm64_is_call(uint32_t word) {
    return (word & 0xfc000000) == 0x94000000;
}

/* How far from it either of those points. */
static inline int32_t js_arm64_jump_offset(uint32_t word) {
    return js_arm64_signed_field(word, 0, 26) * JS_ARM64_INSTRUCTION_SIZE;
}

/* brk or udf */
static inline bool js_arm64_is_trap(uint32_t word) {
    return (word & 0xffe0001f) == 0xd4200000 || word <= UINT16_MAX;
}

/* br xN */
static inline bool js_arm64_is_register_jump(uint32_t word) {
    return (word & 0xfffffc1f) == 0xd61f0000;
}

/* b, br or ret, also in the forms that authenticate */
static inline bool js_arm64_ends_run(uint32_t word) {
    return js_arm64_is_jump(word) || (word & 0xfebff000) == 0xd61f0000;
}

#endif
