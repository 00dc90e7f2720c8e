/* What an instruction set supplies to js_decoder. */
#ifndef JS_ISA_DECODER_H
#define JS_ISA_DECODER_H

#include "isa/instruction.h"

typedef struct js_isa_ops {
    const char *name;
    unsigned unit;
    /* Gives a structure that begins with a js_decoder. */
    js_decoder *(*create)(js_isa isa, js_error *error);
    void (*destroy)(js_decoder *decoder);
    bool (*decode)(js_decoder *decoder, js_bytes bytes, uint64_t address, js_instruction *instruction);
    unsigned (*measure)(js_decoder *decoder, js_bytes bytes); /* may be NULL */
    /* `text` arrives zeroed. */
    bool (*format)(js_decoder *decoder, js_bytes bytes, uint64_t address, js_syntax syntax,
                   js_instruction_text *text);
    unsigned (*dwarf_register)(unsigned number);
    uint8_t sp, fp; /* as DWARF numbers them */
} js_isa_ops;

struct js_decoder {
    const js_isa_ops *ops;
    js_isa isa;
};

extern const js_isa_ops js_isa_x86, js_isa_x64, js_isa_thumb, js_isa_arm64;

/* A row of an instruction set's table, which is indexed by opcode. */
typedef struct js_opcode_class {
    uint16_t traits;
    uint8_t flow;
} js_opcode_class;

/* The number that follows the first `marker` in the operand, such as "0x" or "#"; else an empty span. */
js_span js_number_span(const char *text, js_span operand, const char *marker);

#endif
