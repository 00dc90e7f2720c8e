/* x86 and x86-64, through Zydis.
 *
 * Zydis takes over a thousand machine instructions to decode one, but compiled code repeats a few thousand
 * forms: the same leading bytes with other displacements and immediates. Each form is decoded once. */
#include "isa/x86.h"

enum {
    FORM_BYTES = 7,       /* they fit in a key, beside their count */
    FORM_LIMIT = 1 << 17, /* bounds the memory that odd input can take */
    TEST = JS_IS_FUSING_TEST,
    MATH = JS_IS_FUSING_MATH,
    COUNT = JS_IS_FUSING_COUNT,
};

#define M(name) [ZYDIS_MNEMONIC_##name]
static const js_opcode_class classes[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    M(CALL) = {0, JS_FLOW_CALL},
    M(JMP) = {0, JS_FLOW_JUMP},
    M(RET) = {0, JS_FLOW_RETURN},
    M(IRET) = {0, JS_FLOW_RETURN},
    M(IRETD) = {0, JS_FLOW_RETURN},
    M(IRETQ) = {0, JS_FLOW_RETURN},
    M(INT3) = {0, JS_FLOW_TRAP},
    M(HLT) = {0, JS_FLOW_TRAP},
    M(UD0) = {0, JS_FLOW_TRAP},
    M(UD1) = {0, JS_FLOW_TRAP},
    M(UD2) = {0, JS_FLOW_TRAP},

    M(NOP) = {JS_IS_NOP, 0},
    M(LEA) = {JS_IS_ADDRESS_OF, 0},
    M(MOV) = {JS_IS_MOVE, 0},
    M(MOVZX) = {JS_IS_MOVE, 0},
    M(MOVSX) = {JS_IS_MOVE, 0},
    M(MOVSXD) = {JS_IS_MOVE, 0},

    M(TEST) = {TEST, 0},
    M(AND) = {TEST, 0},
    M(CMP) = {MATH, 0},
    M(ADD) = {MATH | JS_IS_ADD, 0},
    M(SUB) = {MATH, 0},
    M(INC) = {COUNT, 0},
    M(DEC) = {COUNT, 0},
    M(JZ) = {JS_IS_FUSING, 0},
    M(JNZ) = {JS_IS_FUSING, 0},
    M(JL) = {JS_IS_FUSING, 0},
    M(JNL) = {JS_IS_FUSING, 0},
    M(JLE) = {JS_IS_FUSING, 0},
    M(JNLE) = {JS_IS_FUSING, 0},
    M(JB) = {TEST | MATH, 0},
    M(JNB) = {TEST | MATH, 0},
    M(JBE) = {TEST | MATH, 0},
    M(JNBE) = {TEST | MATH, 0},
    M(JO) = {TEST, 0},
    M(JNO) = {TEST, 0},
    M(JS) = {TEST, 0},
    M(JNS) = {TEST, 0},
    M(JP) = {TEST, 0},
    M(JNP) = {TEST, 0},
};
#undef M

/* How one operand's value comes from its bytes. */
typedef struct field {
    uint8_t operand;
    uint8_t multiplier; /* EVEX compresses a displacement by the operand's size */
    bool is_signed;
} field;

typedef struct form {
    uint8_t field_count;
    field fields[3];
    js_instruction instruction;
} form;

bool js_x86_run_zydis(const js_x86_decoder *decoder, js_bytes bytes, js_x86_decoded *result) {
    ZydisDecodedInstruction *instruction = &result->instruction;
    if (!bytes.size || !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder->zydis, bytes.data, bytes.size,
                                                            instruction, result->operands)))
        return false;
    /* Zydis shows the register field of a long nop, which no assembler writes. */
    if (instruction->mnemonic == ZYDIS_MNEMONIC_NOP && instruction->operand_count_visible > 1)
        instruction->operand_count_visible = 1;
    return true;
}

/* On x86, DWARF numbers the registers as instructions do. */
static unsigned x86_register(unsigned number) {
    if (number >= ZYDIS_REGISTER_RAX && number <= ZYDIS_REGISTER_R15)
        return number - ZYDIS_REGISTER_RAX;
    if (number >= ZYDIS_REGISTER_AL && number < ZYDIS_REGISTER_RAX)
        return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, number) - ZYDIS_REGISTER_RAX;
    return JS_REGISTER_LIMIT;
}

static unsigned x64_register(unsigned number) {
    unsigned encoding = x86_register(number);
    return encoding < JS_COUNT(js_x64_from_encoding) ? js_x64_from_encoding[encoding] : JS_REGISTER_LIMIT;
}

enum { X86_ESP = 4, X86_EBP = 5 };

static uint32_t modifiers_of(const ZydisDecodedInstruction *source) {
    static const ZydisInstructionAttributes prefixes[] = {
        ZYDIS_ATTRIB_HAS_LOCK,        ZYDIS_ATTRIB_HAS_REP,        ZYDIS_ATTRIB_HAS_REPE,
        ZYDIS_ATTRIB_HAS_REPNE,       ZYDIS_ATTRIB_HAS_XACQUIRE,   ZYDIS_ATTRIB_HAS_XRELEASE,
        ZYDIS_ATTRIB_HAS_NOTRACK,     ZYDIS_ATTRIB_HAS_SEGMENT_FS, ZYDIS_ATTRIB_HAS_SEGMENT_GS,
        ZYDIS_ATTRIB_HAS_ADDRESSSIZE,
    };
    uint32_t bits = 0;
    for (size_t i = 0; i < JS_COUNT(prefixes); i++)
        bits = bits << 1 | !!(source->attributes & prefixes[i]);
    const ZydisDecodedInstructionAvx *avx = &source->avx;
    /* An operand's own size says the width wherever there is a register or memory operand. */
    bits = bits << 1 | (source->operand_width == 16);
    bits = bits << 1 | (source->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR);
    bits = bits << 1 | (avx->mask.mode == ZYDIS_MASK_MODE_ZEROING);
    bits = bits << 1 | !!avx->has_sae;
    bits = bits << ZYDIS_ROUNDING_MODE_REQUIRED_BITS | avx->rounding.mode;
    return bits << ZYDIS_BROADCAST_MODE_REQUIRED_BITS | (avx->broadcast.is_static ? 0 : avx->broadcast.mode);
}

static void add_field(form *result, js_operand *operand, unsigned offset, unsigned bits, bool is_signed) {
    if (!bits)
        return;
    operand->field_offset = offset;
    operand->field_size = bits / 8;
    result->fields[result->field_count++] = (field){operand - result->instruction.operands, 1, is_signed};
}

static void translate_memory(const ZydisDecodedInstruction *source, const ZydisDecodedOperand *from,
                             js_operand *to, form *result) {
    to->kind = JS_OPERAND_MEMORY;
    to->is_relative = from->mem.base == ZYDIS_REGISTER_RIP || from->mem.base == ZYDIS_REGISTER_EIP;
    to->base = to->is_relative ? 0 : from->mem.base;
    to->index = from->mem.index;
    to->scale = from->mem.scale;
    to->value = from->mem.disp.value;
    if (from->mem.segment == ZYDIS_REGISTER_FS || from->mem.segment == ZYDIS_REGISTER_GS)
        to->modifiers = from->mem.segment;
    if (from->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
        to->access = JS_OPERAND_READ;
    if (!from->mem.disp.has_displacement || !source->raw.disp.size)
        return;
    add_field(result, to, source->raw.disp.offset, source->raw.disp.size, true);
    /* The multiplier stays unknown, as 0, until a displacement shows it. */
    if (source->raw.disp.size == 8 && (source->attributes & (ZYDIS_ATTRIB_HAS_EVEX | ZYDIS_ATTRIB_HAS_MVEX)))
        result->fields[result->field_count - 1].multiplier =
            source->raw.disp.value ? to->value / source->raw.disp.value : 0;
}

static void translate_operand(const ZydisDecodedInstruction *source, const ZydisDecodedOperand *from,
                              unsigned *immediates, form *result) {
    js_instruction *instruction = &result->instruction;
    js_operand *to = &instruction->operands[instruction->operand_count++];
    to->size = from->size / 8 > UINT8_MAX ? 0 : from->size / 8;
    to->access = (from->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? JS_OPERAND_READ : 0) |
                 (from->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? JS_OPERAND_WRITTEN : 0);
    if (from->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32)
        instruction->traits = (instruction->traits & ~JS_IS_DOUBLE) | JS_IS_SINGLE;
    if (from->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64)
        instruction->traits = (instruction->traits & ~JS_IS_SINGLE) | JS_IS_DOUBLE;

    if (from->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        to->kind = JS_OPERAND_REGISTER;
        to->base = from->reg.value;
    } else if (from->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        translate_memory(source, from, to, result);
    } else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        to->is_relative = from->imm.is_relative;
        to->kind = to->is_relative ? JS_OPERAND_TARGET : JS_OPERAND_IMMEDIATE;
        to->value = from->imm.value.s;
        /* How many bytes encode a number does not change what it means. */
        to->size = 0;
        if (from->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT &&
            from->encoding != ZYDIS_OPERAND_ENCODING_IS4 && *immediates < JS_COUNT(source->raw.imm)) {
            const struct ZydisDecodedInstructionRawImm_ *raw = &source->raw.imm[(*immediates)++];
            add_field(result, to, raw->offset, raw->size, raw->is_signed);
        }
    } else {
        to->kind = JS_OPERAND_OTHER;
        to->value = (int64_t)from->ptr.segment << 32 | from->ptr.offset;
    }
}

static bool can_fuse(const js_instruction *instruction) {
    bool has_memory = false, has_immediate = false;
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const js_operand *operand = &instruction->operands[i];
        has_immediate |= operand->kind == JS_OPERAND_IMMEDIATE;
        if (operand->kind != JS_OPERAND_MEMORY)
            continue;
        if (operand->is_relative || (operand->access & JS_OPERAND_WRITTEN))
            return false;
        has_memory = true;
    }
    return !has_memory || !has_immediate;
}

static void translate(const js_x86_decoded *from, form *result) {
    const ZydisDecodedInstruction *source = &from->instruction;
    js_opcode_class class = classes[source->mnemonic];
    js_instruction *instruction = &result->instruction;
    *result = (form){0};
    instruction->modifiers = modifiers_of(source);
    instruction->opcode = source->mnemonic;
    instruction->traits = class.traits | (source->attributes & ZYDIS_ATTRIB_HAS_LOCK ? JS_IS_LOCKED : 0);
    instruction->size = source->length;
    instruction->flow = source->meta.category == ZYDIS_CATEGORY_COND_BR ? JS_FLOW_BRANCH : class.flow;

    /* A write mask goes last, so that the other operands are where they would be without one. */
    unsigned immediates = 0;
    for (unsigned i = 0; i < source->operand_count_visible; i++)
        if (!js_x86_is_mask(&from->operands[i]))
            translate_operand(source, &from->operands[i], &immediates, result);
    if (source->avx.mask.reg > ZYDIS_REGISTER_K0)
        instruction->operands[instruction->operand_count++] = (js_operand){
            .kind = JS_OPERAND_REGISTER, .base = source->avx.mask.reg, .access = JS_OPERAND_READ};
    for (unsigned i = source->operand_count_visible; i < source->operand_count; i++) {
        const ZydisDecodedOperand *hidden = &from->operands[i];
        unsigned number =
            hidden->type == ZYDIS_OPERAND_TYPE_REGISTER ? x86_register(hidden->reg.value) : X86_ESP;
        if ((hidden->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) && number != X86_ESP &&
            number != JS_REGISTER_LIMIT)
            instruction->traits |= JS_IS_CLOBBERING;
    }
    if (!can_fuse(instruction))
        instruction->traits &= ~JS_IS_FUSING;
}

static uint64_t form_key(uint64_t leading, unsigned length) {
    uint64_t end = UINT64_C(1) << length * 8;
    return (leading & (end - 1)) | end;
}

static uint64_t leading_bytes(js_bytes bytes) {
    js_bits bits = js_bits_at(bytes, 0);
    return js_bits_peek(&bits);
}

static const form *find_form(const js_x86_decoder *decoder, js_bytes bytes) {
    uint64_t leading = leading_bytes(bytes);
    for (unsigned lengths = decoder->form_lengths[(uint16_t)leading]; lengths; lengths &= lengths - 1) {
        const form *found = js_map_get(&decoder->forms, form_key(leading, __builtin_ctz(lengths)));
        if (found)
            return found->instruction.size <= bytes.size ? found : NULL;
    }
    return NULL;
}

/* A form can be reused if its fields are all at its end. Failing to keep one only costs time. */
static void keep_form(js_x86_decoder *decoder, js_bytes bytes, const form *made) {
    unsigned length = made->instruction.size, first_field = length;
    for (unsigned i = 0; i < made->field_count; i++) {
        const js_operand *operand = &made->instruction.operands[made->fields[i].operand];
        if (!made->fields[i].multiplier)
            return;
        length -= operand->field_size;
        if (operand->field_offset < first_field)
            first_field = operand->field_offset;
    }
    if (length != first_field || length > FORM_BYTES || decoder->forms.count >= FORM_LIMIT)
        return;
    form *kept = js_arena_copy(&decoder->arena, made, 1, sizeof *made);
    uint64_t leading = leading_bytes(bytes);
    if (!kept || !js_map_put(&decoder->forms, form_key(leading, length), kept))
        return;
    if (length > 1)
        decoder->form_lengths[(uint16_t)leading] |= 1 << length;
    else
        for (unsigned second = 0; second <= UINT8_MAX; second++)
            decoder->form_lengths[second << 8 | (uint8_t)leading] |= 1 << length;
}

__attribute__((noinline)) static const form *learn_form(js_x86_decoder *decoder, js_bytes bytes, form *made) {
    js_x86_decoded raw;
    if (!js_x86_run_zydis(decoder, bytes, &raw))
        return NULL;
    translate(&raw, made);
    keep_form(decoder, bytes, made);
    return made;
}

static int64_t read_field(const uint8_t *bytes, unsigned size, bool is_signed) {
    switch (size) {
    case 1:
        return is_signed ? (int64_t)(int8_t)*bytes : *bytes;
    case 2:
        return is_signed ? (int64_t)(int16_t)js_le16(bytes) : js_le16(bytes);
    case 4:
        return is_signed ? (int64_t)(int32_t)js_le32(bytes) : js_le32(bytes);
    default:
        return (int64_t)js_le64(bytes);
    }
}

static bool decode(js_decoder *base, js_bytes bytes, uint64_t address, js_instruction *instruction) {
    js_x86_decoder *decoder = (js_x86_decoder *)base;
    form made;
    const form *found = find_form(decoder, bytes);
    if (!found && !(found = learn_form(decoder, bytes, &made)))
        return false;

    /* Nearly all instructions have two operands at most, and a copy of fixed size is quick. */
    const size_t usual = offsetof(js_instruction, operands[2]);
    if (found->instruction.operand_count <= 2)
        memcpy(instruction, &found->instruction, usual);
    else
        *instruction = found->instruction;
    instruction->address = address;
    for (unsigned i = 0; i < found->field_count; i++) {
        field place = found->fields[i];
        js_operand *operand = &instruction->operands[place.operand];
        uint64_t value = read_field(bytes.data + operand->field_offset, operand->field_size, place.is_signed);
        value *= place.multiplier;
        if (operand->is_relative) {
            value += address + instruction->size;
            value = base->isa == JS_ISA_X86 ? (uint32_t)value : value;
        }
        operand->value = (int64_t)value;
    }
    return true;
}

static unsigned measure(js_decoder *base, js_bytes bytes) {
    js_x86_decoder *decoder = (js_x86_decoder *)base;
    form made;
    const form *found = find_form(decoder, bytes);
    if (!found)
        found = learn_form(decoder, bytes, &made);
    return found ? found->instruction.size : 0;
}

static js_decoder *create(js_isa isa, js_error *error) {
    js_x86_decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder) {
        (void)js_fail_memory(error);
        return NULL;
    }
    if (isa == JS_ISA_X64)
        ZydisDecoderInit(&decoder->zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    else
        ZydisDecoderInit(&decoder->zydis, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
    js_x86_init_formatters(decoder);
    return &decoder->base;
}

static void destroy(js_decoder *base) {
    js_x86_decoder *decoder = (js_x86_decoder *)base;
    js_map_deinit(&decoder->forms);
    js_arena_deinit(&decoder->arena);
    free(decoder->texts);
    free(decoder);
}

const js_isa_ops js_isa_x86 = {"x86",        1,       create, destroy, decode, measure, js_x86_format,
                               x86_register, X86_ESP, X86_EBP};
const js_isa_ops js_isa_x64 = {"x86-64",     1,          create,    destroy, decode, measure, js_x86_format,
                               x64_register, JS_X64_RSP, JS_X64_RBP};
