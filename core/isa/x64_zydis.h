/* For the x86-64 unwinders, which need more of an instruction than isa/instruction.h keeps. */
#ifndef JS_ISA_X64_ZYDIS_H
#define JS_ISA_X64_ZYDIS_H

#include "isa/registers.h"

#include <Zydis/Zydis.h>

/* The DWARF number of the general register that the operand is, or is a part of; else -1. */
static inline int js_x64_operand_register(const ZydisDecodedOperand *operand) {
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return -1;
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value);
    if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
        return -1;
    return js_x64_from_encoding[whole - ZYDIS_REGISTER_RAX];
}

#endif
