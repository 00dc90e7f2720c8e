#include "isa/arm64_atomics.h"

#include "isa/arm64_encoding.h"

#include <stdio.h>

/* The bits that tell each group, under its mask. */
enum {
    GROUP_MASK = 0x3f200c00,
    READ_MODIFY_WRITE = 0x38200000,
    ORDERED_UNSCALED = 0x19000000,
    COMPARE_MASK = 0x3fa07c00,
    COMPARE_AND_SWAP = 0x08a07c00,
    LOAD_ACQUIRE_MASK = 0x3ffffc00,
    LOAD_ACQUIRE = 0x38bfc000,
};

enum { RT = 0, RN = 5, RS = 16, ZERO_OR_SP = 31 };

typedef struct atomic {
    const char *stem;
    bool acquires, releases, has_rs;
    int offset;
    unsigned id;
} atomic;

static bool classify(uint32_t word, atomic *found) {
    static const char *const operations[] = {"ldadd",  "ldclr",  "ldeor",  "ldset", "ldsmax",
                                             "ldsmin", "ldumax", "ldumin", "swp"};
    bool bit_22 = js_arm64_field(word, 22, 1), bit_23 = js_arm64_field(word, 23, 1);
    if ((word & LOAD_ACQUIRE_MASK) == LOAD_ACQUIRE)
        *found = (atomic){.stem = "ldapr", .id = ARM64_INS_LDAR};
    else if ((word & GROUP_MASK) == READ_MODIFY_WRITE && js_arm64_field(word, 12, 4) < JS_COUNT(operations))
        *found = (atomic){operations[js_arm64_field(word, 12, 4)], bit_23, bit_22, true, 0, ARM64_INS_LDAXR};
    else if ((word & COMPARE_MASK) == COMPARE_AND_SWAP)
        *found = (atomic){"cas", bit_22, js_arm64_field(word, 15, 1), true, 0, ARM64_INS_STLXR};
    else if ((word & GROUP_MASK) == ORDERED_UNSCALED && !bit_23)
        *found = (atomic){.stem = bit_22 ? "ldapur" : "stlur",
                          .offset = js_arm64_signed_field(word, 12, 9),
                          .id = bit_22 ? ARM64_INS_LDAR : ARM64_INS_STLR};
    else
        return false;
    return true;
}

static arm64_reg x_register(unsigned number) {
    return number == 29 ? ARM64_REG_X29 : number == 30 ? ARM64_REG_X30 : ARM64_REG_X0 + number;
}

static cs_arm64_op *add_operand(cs_insn *result, arm64_op_type type, uint8_t access) {
    cs_arm64_op *operand = &result->detail->arm64.operands[result->detail->arm64.op_count++];
    *operand = (cs_arm64_op){.vector_index = -1, .type = type, .access = access};
    return operand;
}

#define APPEND(text, ...) snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

static void add_register(cs_insn *result, unsigned number, bool is_wide, bool is_written) {
    cs_arm64_op *operand = add_operand(result, ARM64_OP_REG, is_written ? CS_AC_WRITE : CS_AC_READ);
    if (number == ZERO_OR_SP) {
        operand->reg = is_wide ? ARM64_REG_XZR : ARM64_REG_WZR;
        APPEND(result->op_str, "%s, ", is_wide ? "xzr" : "wzr");
    } else {
        operand->reg = is_wide ? x_register(number) : ARM64_REG_W0 + number;
        APPEND(result->op_str, "%c%u, ", is_wide ? 'x' : 'w', number);
    }
}

static void add_memory(cs_insn *result, unsigned base, int offset) {
    cs_arm64_op *operand = add_operand(result, ARM64_OP_MEM, CS_AC_READ | CS_AC_WRITE);
    operand->mem =
        (arm64_op_mem){.base = base == ZERO_OR_SP ? ARM64_REG_SP : x_register(base), .disp = offset};
    APPEND(result->op_str, base == ZERO_OR_SP ? "[sp" : "[x%u", base);
    APPEND(result->op_str, offset ? ", #%d]" : "]", offset);
}

bool js_arm64_decode_atomic(js_bytes bytes, uint64_t address, cs_insn *result) {
    static const char *const widths[] = {"b", "h", "", ""};
    atomic found;
    uint32_t word = bytes.size >= sizeof word ? js_le32(bytes.data) : 0;
    if (!classify(word, &found))
        return false;
    *result = (cs_insn){.id = found.id, .address = address, .size = sizeof word, .detail = result->detail};
    result->detail->arm64 = (cs_arm64){0};
    unsigned width = js_arm64_field(word, 30, 2);
    bool is_wide = width == JS_COUNT(widths) - 1;
    APPEND(result->mnemonic, "%s%s%s%s", found.stem, found.acquires ? "a" : "", found.releases ? "l" : "",
           widths[width]);
    if (found.has_rs)
        add_register(result, js_arm64_field(word, RS, 5), is_wide, found.id == ARM64_INS_STLXR);
    add_register(result, js_arm64_field(word, RT, 5), is_wide,
                 found.id == ARM64_INS_LDAR || found.id == ARM64_INS_LDAXR);
    add_memory(result, js_arm64_field(word, RN, 5), found.offset);
    return true;
}
