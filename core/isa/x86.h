/* What the x86 decoder and its formatter share. */
#ifndef JS_ISA_X86_H
#define JS_ISA_X86_H

#include "isa/decoder.h"
#include "support/arena.h"
#include "support/map.h"

#include <Zydis/Zydis.h>

typedef struct js_x86_decoder {
    js_decoder base;
    ZydisDecoder zydis;
    ZydisFormatter formatters[2];
    js_map forms; /* by their leading bytes */
    js_arena arena;
    struct js_x86_known_text *texts; /* NULL until there is text to make */
    /* By the first two bytes, one bit for each count of leading bytes that some form has. */
    uint8_t form_lengths[1 << 16];
} js_x86_decoder;

typedef struct js_x86_decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} js_x86_decoded;

static inline bool js_x86_is_mask(const ZydisDecodedOperand *operand) {
    return operand->encoding == ZYDIS_OPERAND_ENCODING_MASK;
}

bool js_x86_run_zydis(const js_x86_decoder *decoder, js_bytes bytes, js_x86_decoded *result);

void js_x86_init_formatters(js_x86_decoder *decoder);
bool js_x86_format(js_decoder *base, js_bytes bytes, uint64_t address, js_syntax syntax,
                   js_instruction_text *text);

#endif
