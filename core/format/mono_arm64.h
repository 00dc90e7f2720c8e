/* The instructions with which Mono makes and leaves frames on arm64. */
#ifndef JS_FORMAT_MONO_ARM64_H
#define JS_FORMAT_MONO_ARM64_H

#include "isa/arm64_encoding.h"
#include "isa/rule.h"
#include "support/vector.h"

typedef JS_VECTOR(js_rule_row) js_mono_rows;

/* `rows` is from an unwind program, which ends with the prolog and is late in that of a large frame. This
 * adds what it leaves out. False if memory ran out. */
bool js_mono_arm64_complete_rows(js_bytes code, js_mono_rows *rows);

/* Whether the next instruction is never reached from this one: b, br, ret, brk or udf. */
bool js_mono_arm64_ends_run(uint32_t word);

#endif
