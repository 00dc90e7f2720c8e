/* Following the addresses that instructions build in registers, as Arm code does in several steps. */
#ifndef JS_DISASM_BUILT_ADDRESS_H
#define JS_DISASM_BUILT_ADDRESS_H

#include "isa/instruction.h"

enum { JS_BUILD_STEP_LIMIT = 5 };

/* An address, and the instructions that each hold a part of it in their last operand. */
typedef struct js_built_address {
    uint64_t address;
    size_t steps[JS_BUILD_STEP_LIMIT]; /* indexes */
    unsigned step_count;
    bool is_relative; /* to the pc, so certainly an address */
} js_built_address;

/* Whether instruction `first` begins an address that later ones complete: adrp with add or a load, movz with
 * movk, or movw with movt. */
bool js_built_address_at(const js_decoder *decoder, const js_instruction *instructions, size_t count,
                         size_t first, js_built_address *built);

#endif
