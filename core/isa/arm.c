/* Arm64 and Thumb, through capstone. */
#include "isa/arm64_atomics.h"
#include "isa/decoder.h"
#include "support/map.h"
#include "support/text.h"

#include <stdio.h>

enum { TEST = JS_IS_FUSING_TEST, IT_BLOCK_LIMIT = 4 };

#define M(name) [ARM64_INS_##name]
static const js_opcode_class arm64_classes[ARM64_INS_ENDING] = {
    M(BL) = {0, JS_FLOW_CALL},
    M(BLR) = {0, JS_FLOW_CALL},
    M(B) = {TEST, JS_FLOW_JUMP},
    M(BR) = {0, JS_FLOW_JUMP},
    M(CBZ) = {0, JS_FLOW_BRANCH},
    M(CBNZ) = {0, JS_FLOW_BRANCH},
    M(TBZ) = {0, JS_FLOW_BRANCH},
    M(TBNZ) = {0, JS_FLOW_BRANCH},
    M(RET) = {0, JS_FLOW_RETURN},
    M(ERET) = {0, JS_FLOW_RETURN},
    M(BRK) = {0, JS_FLOW_TRAP},
    M(HLT) = {0, JS_FLOW_TRAP},
    M(NOP) = {JS_IS_NOP, 0},
    M(ADD) = {JS_IS_ADD, 0},
    M(ADR) = {JS_IS_ADDRESS_OF, 0},
    M(ADRP) = {JS_IS_ADDRESS_OF | JS_IS_UPPER_HALF, 0},
    M(MOV) = {JS_IS_MOVE, 0},
    M(MOVZ) = {JS_IS_MOVE, 0},
    M(LDR) = {JS_IS_MOVE, 0},
    M(LDUR) = {JS_IS_MOVE, 0},
    M(STR) = {JS_IS_MOVE, 0},
    M(STUR) = {JS_IS_MOVE, 0},
    M(MOVK) = {JS_IS_UPPER_HALF, 0},
    M(LDXR) = {JS_IS_LOCKED, 0},
    M(LDAXR) = {JS_IS_LOCKED, 0},
    M(STXR) = {JS_IS_LOCKED, 0},
    M(STLXR) = {JS_IS_LOCKED, 0},
    M(CMP) = {TEST, 0},
    M(CMN) = {TEST, 0},
    M(TST) = {TEST, 0},
};
#undef M

#define M(name) [ARM_INS_##name]
static const js_opcode_class thumb_classes[ARM_INS_ENDING] = {
    M(BL) = {0, JS_FLOW_CALL},    M(BLX) = {0, JS_FLOW_CALL},      M(B) = {0, JS_FLOW_JUMP},
    M(BX) = {0, JS_FLOW_JUMP},    M(TBB) = {0, JS_FLOW_JUMP},      M(TBH) = {0, JS_FLOW_JUMP},
    M(CBZ) = {0, JS_FLOW_BRANCH}, M(CBNZ) = {0, JS_FLOW_BRANCH},   M(BKPT) = {0, JS_FLOW_TRAP},
    M(UDF) = {0, JS_FLOW_TRAP},   M(TRAP) = {0, JS_FLOW_TRAP},     M(NOP) = {JS_IS_NOP, 0},
    M(ADD) = {JS_IS_ADD, 0},      M(ADR) = {JS_IS_ADDRESS_OF, 0},  M(MOV) = {JS_IS_MOVE, 0},
    M(MOVW) = {JS_IS_MOVE, 0},    M(MOVT) = {JS_IS_UPPER_HALF, 0}, M(LDR) = {JS_IS_MOVE, 0},
    M(STR) = {JS_IS_MOVE, 0},     M(LDREX) = {JS_IS_LOCKED, 0},    M(STREX) = {JS_IS_LOCKED, 0},
};
#undef M

typedef struct arm_decoder {
    js_decoder base;
    csh handle;
    cs_insn *last;
    bool after_it;
} arm_decoder;

static bool step(arm_decoder *decoder, js_bytes bytes, uint64_t address) {
    return cs_disasm_iter(decoder->handle, &bytes.data, &bytes.size, &address, decoder->last);
}

static const cs_insn *run_capstone(js_decoder *base, js_bytes bytes, uint64_t address) {
    arm_decoder *decoder = (arm_decoder *)base;
    /* capstone applies an IT instruction to whatever it decodes next, wherever that comes from. Use up its
     * conditions, so that a result depends on the bytes alone. */
    static const uint8_t nop[] = {0x00, 0xbf};
    for (unsigned i = 0; decoder->after_it && i < IT_BLOCK_LIMIT; i++)
        step(decoder, (js_bytes){nop, sizeof nop}, 0);
    bool decoded = step(decoder, bytes, address) ||
                   (base->isa == JS_ISA_ARM64 && js_arm64_decode_atomic(bytes, address, decoder->last));
    decoder->after_it = decoded && base->isa == JS_ISA_THUMB && decoder->last->id == ARM_INS_IT;
    return decoded ? decoder->last : NULL;
}

/* The mnemonic spells the condition, the flags and the data type, some of which capstone's details omit. */
static void begin(const cs_insn *source, js_opcode_class class, bool writes_back,
                  js_instruction *instruction) {
    size_t length = strlen(source->mnemonic);
    *instruction = (js_instruction){
        .address = source->address,
        .modifiers = (uint32_t)js_hash(source->mnemonic, length, writes_back),
        .opcode = source->id,
        .traits = class.traits | (writes_back ? JS_IS_CLOBBERING : 0),
        .size = source->size,
        .flow = class.flow,
    };
}

static uint8_t access_of(uint8_t access) {
    return (access & CS_AC_WRITE ? JS_OPERAND_WRITTEN : 0) | (access != CS_AC_WRITE ? JS_OPERAND_READ : 0);
}

static void set_float(js_operand *operand, double value) {
    operand->kind = JS_OPERAND_FLOAT;
    memcpy(&operand->value, &value, sizeof value);
}

static void make_relative(js_operand *operand, js_operand_kind kind, uint64_t address) {
    operand->kind = kind;
    operand->is_relative = true;
    operand->base = 0;
    operand->value = (int64_t)address;
}

static uint8_t arm64_register_size(unsigned number) {
    static const struct {
        unsigned first, last, size;
    } banks[] = {
        {ARM64_REG_B0, ARM64_REG_B31, 1},  {ARM64_REG_H0, ARM64_REG_H31, 2},
        {ARM64_REG_S0, ARM64_REG_S31, 4},  {ARM64_REG_W0, ARM64_REG_W30, 4},
        {ARM64_REG_WZR, ARM64_REG_WZR, 4}, {ARM64_REG_Q0, ARM64_REG_Q31, 16},
        {ARM64_REG_V0, ARM64_REG_V31, 16},
    };
    for (size_t i = 0; i < JS_COUNT(banks); i++)
        if (number >= banks[i].first && number <= banks[i].last)
            return banks[i].size;
    return 8;
}

static js_operand arm64_operand(const cs_arm64_op *from) {
    js_operand to = {.access = access_of(from->access)};
    uint32_t decoration[] = {from->shift.type, from->shift.value, from->ext, from->vas,
                             from->vector_index + 1};
    if (from->shift.type || from->ext || from->vas || from->vector_index >= 0)
        to.modifiers = (uint32_t)js_hash(decoration, sizeof decoration, 0);
    switch (from->type) {
    case ARM64_OP_REG:
        to.kind = JS_OPERAND_REGISTER;
        to.base = from->reg;
        to.size = arm64_register_size(from->reg);
        break;
    case ARM64_OP_IMM:
        to.kind = JS_OPERAND_IMMEDIATE;
        to.access = JS_OPERAND_READ;
        to.value = from->imm;
        to.scale = from->shift.type == ARM64_SFT_LSL ? from->shift.value : 0;
        break;
    case ARM64_OP_MEM:
        to.kind = JS_OPERAND_MEMORY;
        to.base = from->mem.base;
        to.index = from->mem.index;
        to.value = from->mem.disp;
        break;
    case ARM64_OP_FP:
        set_float(&to, from->fp);
        break;
    default:
        to.kind = JS_OPERAND_OTHER;
        to.value = from->sys;
    }
    return to;
}

static bool decode_arm64(js_decoder *decoder, js_bytes bytes, uint64_t address, js_instruction *instruction) {
    const cs_insn *source = run_capstone(decoder, bytes, address);
    if (!source || source->detail->arm64.op_count > JS_OPERAND_LIMIT)
        return false;
    const cs_arm64 *detail = &source->detail->arm64;
    begin(source, arm64_classes[source->id], detail->writeback, instruction);
    if (source->id == ARM64_INS_B && detail->cc != ARM64_CC_INVALID && detail->cc < ARM64_CC_AL)
        instruction->flow = JS_FLOW_BRANCH;
    for (unsigned i = 0; i < detail->op_count; i++)
        instruction->operands[instruction->operand_count++] = arm64_operand(&detail->operands[i]);
    if (!detail->op_count)
        return true;

    js_operand *first = instruction->operands, *last = first + detail->op_count - 1;
    /* capstone 4 says that a comparison writes its first operand, and a move reads it. */
    if (instruction->traits & TEST)
        first->access = JS_OPERAND_READ;
    else if (source->id == ARM64_INS_MOV || source->id == ARM64_INS_MOVZ)
        first->access = JS_OPERAND_WRITTEN;
    bool is_literal = detail->op_count == 2 && last->kind == JS_OPERAND_IMMEDIATE &&
                      (source->id == ARM64_INS_LDR || source->id == ARM64_INS_LDRSW);
    if (is_literal)
        make_relative(last, JS_OPERAND_MEMORY, last->value);
    if (last->kind == JS_OPERAND_IMMEDIATE && instruction->flow != JS_FLOW_TRAP &&
        (instruction->flow != JS_FLOW_NEXT || (instruction->traits & JS_IS_ADDRESS_OF)))
        make_relative(last, JS_OPERAND_TARGET, last->value);
    if (last->kind == JS_OPERAND_MEMORY && (instruction->traits & JS_IS_MOVE))
        last->size = first->size;
    if (first->base >= ARM64_REG_S0 && first->base <= ARM64_REG_S31)
        instruction->traits |= JS_IS_SINGLE;
    if (first->base >= ARM64_REG_D0 && first->base <= ARM64_REG_D31)
        instruction->traits |= JS_IS_DOUBLE;
    return true;
}

/* The pc as a Thumb instruction sees it when it makes an address. */
static uint64_t thumb_pc(uint64_t address) {
    return (address + JS_THUMB_PC_AHEAD) & ~UINT64_C(3);
}

static js_operand thumb_operand(const cs_arm_op *from, uint64_t address) {
    js_operand to = {.access = access_of(from->access)};
    uint32_t decoration[] = {from->shift.type, from->shift.value, from->subtracted, from->vector_index + 1,
                             from->neon_lane + 1};
    if (from->shift.type || from->subtracted || from->vector_index >= 0 || from->neon_lane >= 0)
        to.modifiers = (uint32_t)js_hash(decoration, sizeof decoration, 0);
    switch (from->type) {
    case ARM_OP_REG:
        to.kind = JS_OPERAND_REGISTER;
        to.base = from->reg;
        break;
    case ARM_OP_IMM:
        to.kind = JS_OPERAND_IMMEDIATE;
        to.access = JS_OPERAND_READ;
        to.value = from->imm;
        break;
    case ARM_OP_MEM:
        to.kind = JS_OPERAND_MEMORY;
        to.base = from->mem.base;
        to.index = from->mem.index;
        to.scale = from->mem.lshift;
        to.value = from->mem.disp;
        if (to.base == ARM_REG_PC && !to.index)
            make_relative(&to, JS_OPERAND_MEMORY, thumb_pc(address) + to.value);
        break;
    case ARM_OP_FP:
        set_float(&to, from->fp);
        break;
    default:
        to.kind = JS_OPERAND_OTHER;
        to.value = from->reg;
    }
    return to;
}

static bool decode_thumb(js_decoder *decoder, js_bytes bytes, uint64_t address, js_instruction *instruction) {
    const cs_insn *source = run_capstone(decoder, bytes, address);
    if (!source)
        return false;
    const cs_arm *detail = &source->detail->arm;
    begin(source, thumb_classes[source->id], detail->writeback, instruction);
    bool writes_pc = false;
    for (unsigned i = 0; i < detail->op_count; i++) {
        js_operand operand = thumb_operand(&detail->operands[i], address);
        writes_pc |= operand.kind == JS_OPERAND_REGISTER && operand.base == ARM_REG_PC &&
                     ((operand.access & JS_OPERAND_WRITTEN) || source->id == ARM_INS_POP);
        if (i < JS_OPERAND_LIMIT) {
            instruction->operands[instruction->operand_count++] = operand;
            continue;
        }
        /* The last operand stands for the rest of a long register list. */
        js_operand *rest = &instruction->operands[JS_OPERAND_LIMIT - 1];
        uint64_t hash = js_hash(&operand.base, sizeof operand.base, rest->value + rest->base);
        *rest = (js_operand){.kind = JS_OPERAND_OTHER, .access = operand.access, .value = (int64_t)hash};
    }
    /* Barriers and conditions are operands only in the text. */
    if (!detail->op_count) {
        instruction->modifiers =
            (uint32_t)js_hash(source->op_str, strlen(source->op_str), instruction->modifiers);
        return true;
    }

    js_operand *last = &instruction->operands[instruction->operand_count - 1];
    if (last->kind == JS_OPERAND_MEMORY && (instruction->traits & JS_IS_MOVE))
        last->size = sizeof(uint32_t);
    if (last->kind == JS_OPERAND_IMMEDIATE && source->id == ARM_INS_ADR)
        make_relative(last, JS_OPERAND_TARGET, thumb_pc(address) + last->value);
    else if (last->kind == JS_OPERAND_IMMEDIATE && instruction->flow != JS_FLOW_NEXT &&
             instruction->flow != JS_FLOW_TRAP)
        make_relative(last, JS_OPERAND_TARGET, (uint32_t)last->value);
    if (writes_pc)
        instruction->flow = source->id == ARM_INS_POP ? JS_FLOW_RETURN : JS_FLOW_JUMP;
    if (source->id == ARM_INS_BX && last->base == ARM_REG_LR)
        instruction->flow = JS_FLOW_RETURN;
    bool ends_block = instruction->flow == JS_FLOW_JUMP || instruction->flow == JS_FLOW_RETURN;
    if (ends_block && detail->cc != ARM_CC_AL && detail->cc != ARM_CC_INVALID)
        instruction->flow = JS_FLOW_BRANCH;
    return true;
}

/* Whether a piece of the text only modifies the operand before it. */
static bool is_shift(const char *piece) {
    static const char *const shifts[] = {"lsl", "lsr", "asr", "ror", "rrx", "msl", "uxt", "sxt"};
    for (size_t i = 0; i < JS_COUNT(shifts); i++)
        if (js_text_starts_with(piece, shifts[i]))
            return true;
    return false;
}

/* capstone gives the operands as one string, so split it at each comma outside brackets. */
static bool format(js_decoder *decoder, js_bytes bytes, uint64_t address, js_syntax syntax,
                   js_instruction_text *text) {
    (void)syntax;
    const cs_insn *source = run_capstone(decoder, bytes, address);
    if (!source)
        return false;
    text->mnemonic.end = strlen(source->mnemonic);
    snprintf(text->text, sizeof text->text, "%s%s%s", source->mnemonic, *source->op_str ? " " : "",
             source->op_str);
    unsigned count = 0;
    for (size_t position = text->mnemonic.end; text->text[position];) {
        size_t start = position + strspn(text->text + position, ", ");
        position = start + strcspn(text->text + start, text->text[start] == '[' ? "]" : ",");
        position += strcspn(text->text + position, ",");
        if (count && (count == JS_OPERAND_LIMIT || is_shift(text->text + start))) {
            text->operands[count - 1].end = position;
            continue;
        }
        text->operands[count] = (js_span){start, position};
        text->numbers[count] = js_number_span(text->text, text->operands[count], "#");
        count++;
    }
    return true;
}

static void destroy(js_decoder *base) {
    arm_decoder *decoder = (arm_decoder *)base;
    if (decoder->last)
        cs_free(decoder->last, 1);
    if (decoder->handle)
        cs_close(&decoder->handle);
    free(decoder);
}

static js_decoder *create(js_isa isa, js_error *error) {
    arm_decoder *decoder = calloc(1, sizeof *decoder);
    cs_err status = CS_ERR_MEM;
    if (decoder)
        status = isa == JS_ISA_ARM64 ? cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &decoder->handle)
                                     : cs_open(CS_ARCH_ARM, CS_MODE_THUMB, &decoder->handle);
    if (status == CS_ERR_OK)
        status = cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
    if (status == CS_ERR_OK && !(decoder->last = cs_malloc(decoder->handle)))
        status = CS_ERR_MEM;
    if (status == CS_ERR_OK)
        return &decoder->base;
    if (decoder)
        destroy(&decoder->base);
    js_error_set(error, status == CS_ERR_MEM ? JS_NO_MEMORY : JS_UNSUPPORTED, "cannot decode %s: %s",
                 js_isa_name(isa), cs_strerror(status));
    return NULL;
}

static unsigned arm64_register(unsigned number) {
    if (number >= ARM64_REG_X0 && number <= ARM64_REG_X28)
        return number - ARM64_REG_X0;
    if (number >= ARM64_REG_W0 && number <= ARM64_REG_W30)
        return number - ARM64_REG_W0;
    if (number == ARM64_REG_SP || number == ARM64_REG_WSP)
        return JS_ARM64_SP;
    return number == ARM64_REG_X29 ? JS_ARM64_FP : number == ARM64_REG_X30 ? JS_ARM64_LR : JS_REGISTER_LIMIT;
}

static unsigned thumb_register(unsigned number) {
    if (number >= ARM_REG_R0 && number <= ARM_REG_R12)
        return number - ARM_REG_R0;
    if (number == ARM_REG_PC)
        return JS_THUMB_PC;
    return number == ARM_REG_SP ? JS_THUMB_SP : number == ARM_REG_LR ? JS_THUMB_LR : JS_REGISTER_LIMIT;
}

const js_isa_ops js_isa_arm64 = {"arm64", 4,      create,         destroy,     decode_arm64,
                                 NULL,    format, arm64_register, JS_ARM64_SP, JS_ARM64_FP};
const js_isa_ops js_isa_thumb = {"thumb", 2,      create,         destroy,     decode_thumb,
                                 NULL,    format, thumb_register, JS_THUMB_SP, JS_THUMB_FP};
