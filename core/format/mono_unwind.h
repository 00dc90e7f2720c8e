/* Mono's unwind programs: DWARF call frame instructions without a CIE. On x86-64 one of Mono's own moves to
 * the epilog. On arm64 they describe only the prolog, and the epilogs are found in the code. */
#ifndef JS_FORMAT_MONO_UNWIND_H
#define JS_FORMAT_MONO_UNWIND_H

#include "isa/rule.h"
#include "support/arena.h"

typedef struct js_mono_unwind_program {
    js_bytes bytes;
    uint32_t code_size;
    uint32_t epilog_size; /* from the epilog's start to the end of the code; 0 if not recorded */
    const js_cpu *cpu;
    js_bytes code; /* needed only on arm64 */
} js_mono_unwind_program;

/* Whether the bytes begin as every program does, by defining the CFA from the stack pointer. */
bool js_mono_unwind_has_preamble(const js_cpu *cpu, js_bytes bytes);

/* The rows come from `arena`. */
bool js_mono_unwind_decode(js_mono_unwind_program program, js_arena *arena, js_rule_table *table,
                           js_error *error);

#endif
