#include "format/gc_encoding.h"

static const char *const x64_names[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                        "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
static const char *const arm64_names[] = {"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",
                                          "x8",  "x9",  "x10", "x11", "x12", "x13", "x14", "x15",
                                          "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23",
                                          "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp"};
static const char *const arm32_names[] = {"r0", "r1", "r2",  "r3",  "r4",  "r5", "r6", "r7",
                                          "r8", "r9", "r10", "r11", "r12", "sp", "lr", "pc"};
static const char *const riscv64_names[] = {
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "fp", "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
    "a6",   "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
static const char *const loongarch64_names[] = {
    "zero", "ra", "tp", "sp", "a0", "a1",  "a2", "a3", "a4", "a5", "a6", "a7", "t0", "t1", "t2", "t3",
    "t4",   "t5", "t6", "t7", "t8", "r21", "fp", "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8"};

/* The usual frame register is stored as 0: x64 stores n ^ 5, arm64 n ^ 29 and arm32 (n - 4) ^ 7. */
static const uint8_t x64_frames[] = {5, 4, 7, 6, 1, 0, 3, 2, 13, 12, 15, 14, 9, 8, 11, 10};
static const uint8_t arm64_frames[] = {29, 28, 31, 30, 25, 24, 27, 26, 21, 20, 23, 22, 17, 16, 19, 18,
                                       13, 12, 15, 14, 9,  8,  11, 10, 5,  4,  7,  6,  1,  0,  3,  2};
static const uint8_t arm32_frames[] = {11, 10, 9, 8, 7, 6, 5, 4};
static const uint8_t riscv64_frames[] = {8, 2};
static const uint8_t loongarch64_frames[] = {22, 3};

#define REGISTERS(first, last) ((UINT32_MAX >> (31 - (last))) & (UINT32_MAX << (first)))

/* RISC-V and LoongArch took these over from arm64. */
#define ARM64_BASES                                                                                          \
    {                                                                                                        \
        .code_length = 8, .frame_register = 2, .special_slot = 6, .enc_size = 4, .safepoint_count = 3,       \
        .range_count = 1, .range_gap = 6, .register_count = 3, .stack_count = 2, .untracked_count = 1,       \
        .register_number = 3, .register_delta = 2                                                            \
    }

const js_gc_encoding js_gc_encodings[JS_GC_ARCH_COUNT] = {
    [JS_GC_X64] =
        {
            .name = "x64",
            .register_names = x64_names,
            .register_limit = JS_COUNT(x64_names),
            .scratch_registers = REGISTERS(0, 2) | REGISTERS(4, 4) | REGISTERS(6, 11), /* System V */
            .frame_registers = x64_frames,
            .frame_register_codes = JS_COUNT(x64_frames),
            .stack_unit = 3,
            .fat_return_kind_bits = 4,
            .bases = {.code_length = 8,
                      .frame_register = 3,
                      .special_slot = 6,
                      .enc_size = 4,
                      .safepoint_count = 2,
                      .range_count = 1,
                      .range_gap = 6,
                      .register_count = 2,
                      .stack_count = 2,
                      .untracked_count = 1,
                      .register_number = 3,
                      .register_delta = 2},
        },
    [JS_GC_ARM64] =
        {
            .name = "arm64",
            .register_names = arm64_names,
            .register_limit = JS_COUNT(arm64_names),
            .scratch_registers = REGISTERS(0, 17) | REGISTERS(30, 31),
            .frame_registers = arm64_frames,
            .frame_register_codes = JS_COUNT(arm64_frames),
            .code_unit = 2,
            .stack_unit = 3,
            .fat_return_kind_bits = 4,
            .has_enc_frame_size = true,
            .has_tail_call_flag = true,
            .bases = ARM64_BASES,
        },
    [JS_GC_ARM32] =
        {
            .name = "arm32",
            .register_names = arm32_names,
            .register_limit = JS_COUNT(arm32_names),
            .scratch_registers = REGISTERS(0, 3) | REGISTERS(12, 15),
            .frame_registers = arm32_frames,
            .frame_register_codes = JS_COUNT(arm32_frames),
            .code_unit = 1,
            .stack_unit = 2,
            .fat_return_kind_bits = 2,
            .has_tail_call_flag = true,
            .bases = {.code_length = 7,
                      .frame_register = 1,
                      .special_slot = 5,
                      .enc_size = 3,
                      .safepoint_count = 3,
                      .range_count = 2,
                      .range_gap = 4,
                      .register_count = 2,
                      .stack_count = 3,
                      .untracked_count = 3,
                      .register_number = 2,
                      .register_delta = 1},
        },
    [JS_GC_RISCV64] =
        {
            .name = "riscv64",
            .register_names = riscv64_names,
            .register_limit = JS_COUNT(riscv64_names),
            .scratch_registers = REGISTERS(1, 1) | REGISTERS(5, 7) | REGISTERS(10, 17) | REGISTERS(28, 31),
            .frame_registers = riscv64_frames,
            .frame_register_codes = JS_COUNT(riscv64_frames),
            .code_unit = 2,
            .stack_unit = 3,
            .fat_return_kind_bits = 4,
            .has_tail_call_flag = true,
            .bases = ARM64_BASES,
        },
    [JS_GC_LOONGARCH64] =
        {
            .name = "loongarch64",
            .register_names = loongarch64_names,
            .register_limit = JS_COUNT(loongarch64_names),
            .scratch_registers = REGISTERS(1, 1) | REGISTERS(4, 21),
            .frame_registers = loongarch64_frames,
            .frame_register_codes = JS_COUNT(loongarch64_frames),
            .code_unit = 2,
            .stack_unit = 3,
            .fat_return_kind_bits = 4,
            .has_tail_call_flag = true,
            .bases = ARM64_BASES,
        },
};

const char *js_gc_arch_name(js_gc_arch arch) {
    return (unsigned)arch < JS_GC_ARCH_COUNT ? js_gc_encodings[arch].name : NULL;
}

bool js_gc_arch_by_name(const char *name, js_gc_arch *arch, js_error *error) {
    static const struct {
        const char *name;
        js_gc_arch arch;
    } aliases[] = {{"x86-64", JS_GC_X64},
                   {"x86_64", JS_GC_X64},
                   {"amd64", JS_GC_X64},
                   {"aarch64", JS_GC_ARM64},
                   {"arm", JS_GC_ARM32}};
    for (*arch = 0; *arch < JS_GC_ARCH_COUNT; ++*arch)
        if (strcmp(name, js_gc_encodings[*arch].name) == 0)
            return true;
    for (size_t i = 0; i < JS_COUNT(aliases); i++)
        if (strcmp(name, aliases[i].name) == 0) {
            *arch = aliases[i].arch;
            return true;
        }
    return js_fail(error, JS_UNSUPPORTED,
                   "GC info for '%s' is not supported: use x64, arm64, arm32, riscv64 or loongarch64", name);
}

const char *js_gc_register_name(js_gc_arch arch, unsigned number) {
    if ((unsigned)arch >= JS_GC_ARCH_COUNT || number >= js_gc_encodings[arch].register_limit)
        return NULL;
    return js_gc_encodings[arch].register_names[number];
}

int32_t js_gc_read_stack_offset(js_gc_reader *reader, unsigned base, const js_gc_encoding *encoding) {
    int64_t offset = js_gc_read_signed(reader, base) * (1 << encoding->stack_unit);
    if (offset == (int32_t)offset)
        return (int32_t)offset;
    js_gc_reject(reader, "a stack offset is too large");
    return 0;
}
