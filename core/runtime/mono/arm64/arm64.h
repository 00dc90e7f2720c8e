/* What the parts of js_mono_arm64 share. */
#ifndef JS_RUNTIME_MONO_ARM64_ARM64_H
#define JS_RUNTIME_MONO_ARM64_ARM64_H

#include "format/mono_arm64.h"
#include "runtime/mono/stubs.h"

/* A saved MonoContext has x0 to x30 and sp, the vector registers, and then pc. */
enum { JS_MONO_ARM64_CONTEXT_PC = 768, JS_MONO_ARM64_CONTEXT_SIZE = 784 };

/* Where a stub that throws, or that calls a handler, keeps a register in its frame. */
static inline int32_t js_mono_arm64_stub_slot(unsigned number) {
    return (int32_t)(2 + number) * JS_MONO_WORD;
}

/* movz or movk */
static inline bool js_mono_arm64_is_wide_move(uint32_t word) {
    return (word & 0x5f800000) == 0x52800000;
}

static inline uint64_t js_mono_arm64_moved_bits(uint32_t word) {
    return (uint64_t)js_arm64_field(word, 5, 16) << 16 * js_arm64_field(word, 21, 2);
}

bool js_mono_arm64_find_stub(js_mono *mono, uint64_t address, js_code *code);
bool js_mono_arm64_read_lazy_stub(js_mono *mono, uint64_t address, js_mono_lazy_stub *stub);
uint64_t js_mono_arm64_skip_stub(js_mono *mono, uint64_t address);
size_t js_mono_arm64_stub_rows(js_mono *mono, const js_code *code, js_rule_row rows[JS_MONO_STUB_ROW_LIMIT]);
/* Whether this is where a filter or a finally block returns when an exception ran it. */
bool js_mono_arm64_returns_to_dispatcher(js_mono *mono, uint64_t address);

bool js_mono_arm64_repair(js_mono *mono, js_step *step);

#endif
