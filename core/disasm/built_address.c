#include "disasm/built_address.h"

enum { LOOK_AHEAD = 8, HALF_BITS = 16, HALF_MASK = 0xffff };

static const js_operand *last_operand(const js_instruction *instruction) {
    return &instruction->operands[instruction->operand_count - 1];
}

static bool is_register(const js_decoder *decoder, const js_operand *operand, js_operand_kind kind,
                        unsigned number) {
    return operand->kind == kind && !operand->index && js_decoder_register(decoder, operand->base) == number;
}

bool js_built_address_at(const js_decoder *decoder, const js_instruction *instructions, size_t count,
                         size_t first, js_built_address *built) {
    const js_instruction *begin = &instructions[first];
    js_isa isa = js_decoder_isa(decoder);
    if ((isa != JS_ISA_ARM64 && isa != JS_ISA_THUMB) || begin->operand_count != 2)
        return false;
    const js_operand *part = last_operand(begin);
    bool is_page = (begin->traits & JS_IS_ADDRESS_OF) && (begin->traits & JS_IS_UPPER_HALF);
    if (!is_page && !((begin->traits & JS_IS_MOVE) && part->kind == JS_OPERAND_IMMEDIATE))
        return false;
    unsigned number = js_decoder_register(decoder, begin->operands[0].base);
    *built = (js_built_address){(uint64_t)part->value << part->scale, {first}, 1, is_page};

    for (size_t i = first + 1;
         i < count && i <= first + LOOK_AHEAD && built->step_count < JS_BUILD_STEP_LIMIT; i++) {
        const js_instruction *next = &instructions[i];
        if (next->flow != JS_FLOW_NEXT)
            break;
        if (next->operand_count < 2)
            continue;
        part = last_operand(next);
        bool adds = (next->traits & JS_IS_ADD) && part->kind == JS_OPERAND_IMMEDIATE &&
                    is_register(decoder, &next->operands[1], JS_OPERAND_REGISTER, number);
        if (is_page && (adds || is_register(decoder, part, JS_OPERAND_MEMORY, number))) {
            built->address += part->value;
            built->steps[built->step_count++] = i;
            break;
        }
        if (!is_register(decoder, next->operands, JS_OPERAND_REGISTER, number))
            continue;
        if (isa == JS_ISA_THUMB && (next->traits & JS_IS_ADD) &&
            is_register(decoder, part, JS_OPERAND_REGISTER, JS_THUMB_PC)) {
            built->address = (uint32_t)(built->address + next->address + JS_THUMB_PC_AHEAD);
            built->is_relative = true;
        }
        if (is_page || !(next->traits & JS_IS_UPPER_HALF) || part->kind != JS_OPERAND_IMMEDIATE)
            break;
        unsigned shift = isa == JS_ISA_THUMB ? HALF_BITS : part->scale;
        built->address = (built->address & ~((uint64_t)HALF_MASK << shift)) | (uint64_t)part->value << shift;
        built->steps[built->step_count++] = i;
    }
    /* The lowest bit of a code address only says that the code is Thumb. */
    if (isa == JS_ISA_THUMB && built->is_relative &&
        built->address - instructions->address <
            instructions[count - 1].address + instructions[count - 1].size - instructions->address)
        built->address &= ~UINT64_C(1);
    return built->step_count > 1;
}
