/* Spelling read-only data. Each gives JS_REFERENT_UNKNOWN if there is none to spell. */
#ifndef JS_DISASM_LITERAL_H
#define JS_DISASM_LITERAL_H

#include "runtime/referents.h"

/* The `size` bytes that the instruction loads: 2.5, 1.0f, {0xff} or {1.0f, 2.0f, 3.0f, 4.0f}. An address
 * among them is named, and apart from that different bytes are never spelt alike. */
js_referent js_literal_number(js_namer *namer, const js_instruction *instruction, uint64_t address,
                              unsigned size);
/* A C string. */
js_referent js_literal_text(js_namer *namer, uint64_t address);

#endif
