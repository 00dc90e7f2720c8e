#include "isa/registers.h"

#include <elf.h>

const uint8_t js_x64_ucontext_words[] = {13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16};

const uint8_t js_x64_from_encoding[16] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

const js_cpu js_cpu_x64 = {
    .name = "x86-64",
    .elf_machine = EM_X86_64,
    .register_count = 17,
    .pc = JS_X64_RIP,
    .sp = JS_X64_RSP,
    .fp = JS_X64_RBP,
    .return_column = JS_X64_RIP,
    .arguments = {JS_X64_RDI, JS_X64_RSI, JS_X64_RDX},
    .preserved = 1 << JS_X64_RBX | 1 << JS_X64_RBP | 0xf000,
    .register_names = (const char *const[]){"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8",
                                            "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rip"},
    .kernel_words = (const uint8_t[]){10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16},
};

const js_cpu js_cpu_arm64 = {
    .name = "arm64",
    .elf_machine = EM_AARCH64,
    .register_count = 33,
    .pc = JS_ARM64_PC,
    .sp = JS_ARM64_SP,
    .fp = JS_ARM64_FP,
    .return_column = JS_ARM64_LR,
    .arguments = {0, 1, 2},
    .preserved = 0x3ff80000,
    .register_names =
        (const char *const[]){"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
                              "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
                              "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",  "pc"},
    .kernel_words = (const uint8_t[]){0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                                      17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32},
};

/* Its code can be listed and compared, but not unwound. */
const js_cpu js_cpu_arm32 = {.name = "arm32", .elf_machine = EM_ARM, .pc = 15, .sp = 13, .fp = 11};

const js_cpu js_cpu_ia64 = {.name = "IA-64", .elf_machine = EM_IA_64};

const js_cpu *js_cpu_of_elf_machine(unsigned machine) {
    static const js_cpu *const cpus[] = {&js_cpu_x64, &js_cpu_arm64, &js_cpu_arm32, &js_cpu_ia64};
    for (size_t i = 0; i < JS_COUNT(cpus); i++)
        if (cpus[i]->elf_machine == machine)
            return cpus[i];
    return NULL;
}

void js_registers_from_kernel(const js_cpu *cpu, js_bytes words, js_registers *registers) {
    *registers = (js_registers){0};
    for (unsigned number = 0; number < cpu->register_count; number++) {
        js_bytes word;
        if (js_bytes_slice(words, (size_t)cpu->kernel_words[number] * 8, 8, &word))
            js_register_set(registers, number, js_le64(word.data));
    }
}
