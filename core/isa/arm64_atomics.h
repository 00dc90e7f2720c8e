/* The atomic instructions of Armv8.1 to 8.4, which .NET emits and capstone 4 does not know. */
#ifndef JS_ISA_ARM64_ATOMICS_H
#define JS_ISA_ARM64_ATOMICS_H

#include "support/cursor.h"

#include <capstone/capstone.h>

/* Fills in `result` as capstone would. The id is that of a similar, older instruction. */
bool js_arm64_decode_atomic(js_bytes bytes, uint64_t address, cs_insn *result);

#endif
