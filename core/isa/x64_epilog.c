#include "isa/x64_epilog.h"

#include <Zydis/Zydis.h>

enum { WORD = 8, NOTHING = 0xff, FRAME_LIMIT = 1 << 26 };

typedef struct release {
    uint32_t offset;
    int32_t size;
    uint8_t popped;
} release;

static bool releases_stack(const ZydisDecodedInstruction *instruction, const uint8_t *bytes,
                           release *result) {
    enum { POP = 0x58, REX_W = 0x48, MODRM_RSP = 0xc4 };
    if (instruction->mnemonic == ZYDIS_MNEMONIC_POP && (instruction->opcode & ~7) == POP) {
        result->size = WORD;
        result->popped = js_x64_from_encoding[instruction->raw.rex.B << 3 | (instruction->opcode & 7)];
        return true;
    }
    int64_t amount = instruction->raw.imm[0].value.s;
    result->size = (int32_t)amount;
    result->popped = NOTHING;
    return instruction->mnemonic == ZYDIS_MNEMONIC_ADD && instruction->raw.imm[0].size && bytes[0] == REX_W &&
           instruction->raw.modrm.offset == 2 && bytes[2] == MODRM_RSP && amount > 0 && amount < FRAME_LIMIT;
}

static void describe(const release *run, size_t count, uint32_t exit, js_x64_epilog *epilog) {
    js_rule rule = js_rule_at_entry(&js_cpu_x64);
    epilog->count = count + 1;
    epilog->rows[count] = (js_rule_row){exit, rule};
    while (count--) {
        rule.cfa.offset += run[count].size;
        if (run[count].popped != NOTHING && (js_cpu_x64.preserved >> run[count].popped & 1))
            js_rule_save(&rule, js_saved_at_cfa(run[count].popped, -rule.cfa.offset));
        epilog->rows[count] = (js_rule_row){run[count].offset, rule};
    }
}

bool js_x64_next_epilog(js_bytes code, size_t *position, bool has_frame_register, js_x64_epilog *epilog) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    release run[JS_EPILOG_LIMIT];
    size_t count = 0;
    while (*position < code.size) {
        ZydisDecodedInstruction instruction;
        release found = {.offset = *position};
        const uint8_t *bytes = code.data + *position;
        if (ZYAN_FAILED(
                ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, code.size - *position, &instruction)))
            return false;
        *position += instruction.length;
        if (releases_stack(&instruction, bytes, &found) && count < JS_EPILOG_LIMIT) {
            run[count++] = found;
            continue;
        }
        /* Under a frame register the body may move rsp and then jump, but it never pops. */
        bool is_tail_call = instruction.mnemonic == ZYDIS_MNEMONIC_JMP && count &&
                            (!has_frame_register || run[count - 1].popped != NOTHING);
        if (is_tail_call || instruction.mnemonic == ZYDIS_MNEMONIC_RET) {
            describe(run, count, found.offset, epilog);
            return true;
        }
        count = 0;
    }
    return false;
}
