/* CPUs and their general registers, numbered as DWARF does. IA-64 has a register state of its own. */
#ifndef JS_ISA_REGISTERS_H
#define JS_ISA_REGISTERS_H

#include "support/cursor.h"

enum { JS_REGISTER_LIMIT = 33 };

enum {
    JS_X64_RAX,
    JS_X64_RDX,
    JS_X64_RCX,
    JS_X64_RBX,
    JS_X64_RSI,
    JS_X64_RDI,
    JS_X64_RBP,
    JS_X64_RSP,
    JS_X64_R8,
    JS_X64_RIP = 16,
};

enum { JS_ARM64_X19 = 19, JS_ARM64_FP = 29, JS_ARM64_LR, JS_ARM64_SP, JS_ARM64_PC };
/* Where Linux's ucontext_t has them, in that order. */
enum { JS_ARM64_UCONTEXT_REGISTERS = 184 };

/* On x86-64 they begin here, and these are their indexes, by DWARF's numbers. */
enum { JS_X64_UCONTEXT_REGISTERS = 40 };
extern const uint8_t js_x64_ucontext_words[JS_X64_RIP + 1];

enum { JS_THUMB_FP = 11, JS_THUMB_SP = 13, JS_THUMB_LR, JS_THUMB_PC };
enum { JS_THUMB_PC_AHEAD = 4 }; /* of the instruction that reads it */

/* From the number in an x86-64 instruction, which runtimes use in their tables, to DWARF's. */
extern const uint8_t js_x64_from_encoding[16];

typedef struct js_registers {
    uint64_t known; /* one bit a register */
    uint64_t values[JS_REGISTER_LIMIT];
} js_registers;

static inline bool js_register_known(const js_registers *registers, unsigned number) {
    return number < JS_REGISTER_LIMIT && (registers->known >> number & 1);
}

static inline void js_register_set(js_registers *registers, unsigned number, uint64_t value) {
    registers->known |= UINT64_C(1) << number;
    registers->values[number] = value;
}

typedef struct js_cpu {
    const char *name;
    uint16_t elf_machine;
    uint8_t register_count, pc, sp, fp;
    uint8_t return_column; /* the register that unwind rules use for the return address */
    uint8_t arguments[3];  /* the registers of a C function's first three */
    uint64_t preserved;    /* the registers that a call keeps, without sp */
    const char *const *register_names;
    /* For each register, its index among the words that ptrace and NT_PRSTATUS give. */
    const uint8_t *kernel_words;
} js_cpu;

extern const js_cpu js_cpu_x64, js_cpu_arm64, js_cpu_arm32, js_cpu_ia64;

/* NULL for any other CPU. */
const js_cpu *js_cpu_of_elf_machine(unsigned machine);
void js_registers_from_kernel(const js_cpu *cpu, js_bytes words, js_registers *registers);

#endif
