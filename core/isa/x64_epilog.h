/* Finding the epilogs of x86-64 code, for unwind formats that leave them out. An epilog is a run of pops
 * and additions to rsp that ends in a return or a jump. */
#ifndef JS_ISA_X64_EPILOG_H
#define JS_ISA_X64_EPILOG_H

#include "isa/rule.h"

enum { JS_EPILOG_LIMIT = 20 };

typedef struct js_x64_epilog {
    js_rule_row rows[JS_EPILOG_LIMIT + 1]; /* one for each instruction */
    size_t count;
} js_x64_epilog;

/* Searches from `position`, which must start an instruction, and leaves it after the epilog. */
bool js_x64_next_epilog(js_bytes code, size_t *position, bool has_frame_register, js_x64_epilog *epilog);

#endif
