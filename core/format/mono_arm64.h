/* The instructions with which Mono makes and leaves frames on arm64. */
#ifndef JS_FORMAT_MONO_ARM64_H
#define JS_FORMAT_MONO_ARM64_H

#include "format/rule_rows.h"
#include "isa/arm64_encoding.h"

/* `rows` is from an unwind program, which ends with the prolog and is late in that of a large frame. This
 * adds what it leaves out. False if memory ran out. */
bool js_mono_arm64_complete_rows(js_bytes code, js_rule_rows *rows);

/* Whether the next instruction is never reached from this one: b, br, ret, brk or udf. */
bool js_mono_arm64_ends_run(uint32_t word);

#endif
