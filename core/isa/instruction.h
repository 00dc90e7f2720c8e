/* One instruction record for every instruction set, with its decoder and its text.
 *
 * Two instructions do the same thing if `opcode`, `modifiers` and their operands are equal. Opcode and
 * register numbers are the decoding library's: they hold within one process and must not be saved. */
#ifndef JS_ISA_INSTRUCTION_H
#define JS_ISA_INSTRUCTION_H

#include "isa/registers.h"
#include "support/buffer.h"

typedef enum js_isa { JS_ISA_X86, JS_ISA_X64, JS_ISA_THUMB, JS_ISA_ARM64, JS_ISA_COUNT } js_isa;

/* "x86", "x86-64", "thumb" or "arm64" */
const char *js_isa_name(js_isa isa);

enum { JS_OPERAND_LIMIT = 6, JS_INSTRUCTION_LIMIT = 15 /* bytes */ };

typedef enum js_flow {
    JS_FLOW_NEXT,
    JS_FLOW_CALL,
    JS_FLOW_JUMP,
    JS_FLOW_BRANCH, /* a conditional jump or return */
    JS_FLOW_RETURN,
    JS_FLOW_TRAP,
} js_flow;

enum {
    JS_IS_NOP = 1,
    JS_IS_LOCKED = 2,
    JS_IS_MOVE = 4,        /* copies its source to its target, perhaps widening it */
    JS_IS_ADDRESS_OF = 8,  /* lea, adr, adrp: computes its operand's address and reads nothing */
    JS_IS_ADD = 16,        /* adds its sources */
    JS_IS_UPPER_HALF = 32, /* movk, movt, adrp: gives only some bits of a value */
    JS_IS_SINGLE = 64,     /* works on 32-bit floats */
    JS_IS_DOUBLE = 128,    /* works on 64-bit floats */
    /* An instruction fuses with a following conditional jump that has the same one of these. */
    JS_IS_FUSING_TEST = 256,
    JS_IS_FUSING_MATH = 512,
    JS_IS_FUSING_COUNT = 1024,
    JS_IS_FUSING = JS_IS_FUSING_TEST | JS_IS_FUSING_MATH | JS_IS_FUSING_COUNT,
    JS_IS_CLOBBERING = 2048, /* writes a general register, other than sp, that is not a written operand */
};

typedef enum js_operand_kind {
    JS_OPERAND_REGISTER,
    JS_OPERAND_IMMEDIATE,
    JS_OPERAND_MEMORY,
    JS_OPERAND_TARGET, /* an address that the instruction gives relative to itself */
    JS_OPERAND_FLOAT,  /* `value` holds a double's bits */
    JS_OPERAND_OTHER,  /* a register list, system register or barrier, told apart by `value` */
} js_operand_kind;

enum { JS_OPERAND_READ = 1, JS_OPERAND_WRITTEN = 2 };

typedef struct js_operand {
    /* An immediate, a displacement, or where `is_relative`, the absolute address that is meant. */
    int64_t value;
    uint32_t modifiers; /* shift, extension, lane or segment */
    uint16_t base;      /* the register of a register or memory operand, or 0 */
    uint16_t index;     /* or 0 */
    uint8_t kind, access;
    uint8_t scale;    /* of the index; for an Arm64 immediate, its shift in bits */
    uint8_t size;     /* in bytes; 0 if unknown */
    bool is_relative; /* every target, and memory based on the pc, whose `base` is then 0 */
    /* Where the bytes of `value` are in an x86 instruction; the size is 0 elsewhere. */
    uint8_t field_offset, field_size;
} js_operand;

typedef struct js_instruction {
    uint64_t address;
    uint32_t modifiers; /* prefixes, condition, operand width, masking, rounding, write-back */
    uint16_t opcode;
    uint16_t traits; /* JS_IS_... */
    uint8_t size, flow, operand_count;
    js_operand operands[JS_OPERAND_LIMIT]; /* the visible ones, in Intel's and Arm's order */
} js_instruction;

typedef struct js_decoder js_decoder;

js_decoder *js_decoder_create(js_isa isa, js_error *error);
/* JS_UNSUPPORTED, with the remedy, for a CPU that has no decoder. */
js_decoder *js_decoder_for_cpu(const js_cpu *cpu, js_error *error);
void js_decoder_destroy(js_decoder *decoder);
void js_decoder_release(js_decoder **decoder);
#define JS_AUTO_DECODER JS_CLEANUP(js_decoder_release) js_decoder

js_isa js_decoder_isa(const js_decoder *decoder);
/* How many bytes to step over where nothing decodes. */
unsigned js_decoder_unit(const js_decoder *decoder);

/* Decodes the instruction that `bytes` begins with; false if there is none. Operands past `operand_count`
 * are left as they were. An x86 decoder remembers each encoding, so keep one for a whole job. */
bool js_decode(js_decoder *decoder, js_bytes bytes, uint64_t address, js_instruction *instruction);
/* The same when only the length is wanted; 0 if there is no instruction. */
unsigned js_decode_size(js_decoder *decoder, js_bytes bytes);

/* The operand that says where a call or jump goes, or that another instruction writes; or NULL. */
const js_operand *js_instruction_target(const js_instruction *instruction);
/* The last operand that is read and is not the target; or NULL. */
const js_operand *js_instruction_source(const js_instruction *instruction);
/* Whether the next instruction is never reached from this one. */
static inline bool js_instruction_ends_run(const js_instruction *instruction) {
    return instruction->flow == JS_FLOW_JUMP || instruction->flow == JS_FLOW_RETURN ||
           instruction->flow == JS_FLOW_TRAP;
}

/* Whether a current CPU runs the two as one operation. */
bool js_instructions_fuse(const js_instruction *first, const js_instruction *second);

/* The DWARF number of the general register that `number` is a part of, or JS_REGISTER_LIMIT. */
unsigned js_decoder_register(const js_decoder *decoder, unsigned number);
/* Whether `number` is the stack pointer or the usual frame pointer. */
bool js_decoder_is_frame_register(const js_decoder *decoder, unsigned number);

typedef enum js_syntax { JS_SYNTAX_INTEL, JS_SYNTAX_ATT } js_syntax; /* Arm has only its own */

typedef struct js_span {
    uint8_t start, end;
} js_span;

typedef struct js_instruction_text {
    char text[200];
    js_span mnemonic; /* with its prefixes */
    /* By the operand's index in the record, whatever the syntax. Empty if it is not written. */
    js_span operands[JS_OPERAND_LIMIT];
    js_span numbers[JS_OPERAND_LIMIT]; /* the part of each that spells `value` */
} js_instruction_text;

bool js_format(js_decoder *decoder, js_bytes bytes, uint64_t address, js_syntax syntax,
               js_instruction_text *text);

/* Appends the text with its operands in a column, and with `names[i]`, where not NULL, in place of operand
 * i's number. `places`, if given, gets the start and end in `out` of each operand. */
void js_instruction_print(const js_instruction_text *text, const char *const names[JS_OPERAND_LIMIT],
                          js_buffer *out, size_t places[JS_OPERAND_LIMIT][2]);

#endif
