#include "unwind/new_thread.h"

#include "isa/arm64_encoding.h"

enum { ARM64_CLONE = 220, CLONE3 = 435 };

/* The result has replaced the call's number, so that is sought in the instructions before. */
static bool follows_x64_clone(js_target *target, uint64_t pc) {
    enum { FARTHEST = 40 };
    static const uint8_t system_call[] = {0x0f, 0x05};
    static const struct {
        uint8_t reach, size, bytes[5];
    } moves[] = {
        {16, 5, {0xb8, 0x38, 0x00, 0x00, 0x00}}, /* glibc: mov $SYS_clone, %eax */
        {16, 5, {0xb8, 0xb3, 0x01, 0x00, 0x00}}, /* glibc: mov $SYS_clone3, %eax */
        {FARTHEST, 4, {0x31, 0xc0, 0xb0, 0x38}}, /* musl: xor %eax, %eax; mov $SYS_clone, %al */
    };
    uint8_t code[FARTHEST], *end = code + sizeof code;
    if (!js_target_read(target, pc - sizeof code, code, sizeof code, NULL) ||
        memcmp(end - sizeof system_call, system_call, sizeof system_call) != 0)
        return false;
    for (size_t i = 0; i < JS_COUNT(moves); i++)
        if (memmem(end - moves[i].reach, moves[i].reach, moves[i].bytes, moves[i].size))
            return true;
    return false;
}

static bool follows_arm64_clone(js_target *target, const js_registers *registers) {
    enum { NUMBER_REGISTER = 8 };
    js_peek peek = {.target = target};
    uint64_t number = registers->values[NUMBER_REGISTER];
    return js_register_known(registers, NUMBER_REGISTER) && (number == ARM64_CLONE || number == CLONE3) &&
           js_arm64_is_system_call(
               js_peek_u32(&peek, registers->values[JS_ARM64_PC] - JS_ARM64_INSTRUCTION_SIZE));
}

/* The child gets 0. A second argument of 0 is a fork, whose child keeps its parent's frames. */
bool js_is_new_thread(js_target *target, const js_registers *registers) {
    enum { RESULT_REGISTER = 0 }; /* on both CPUs */
    const js_cpu *cpu = js_target_cpu(target);
    unsigned stack = cpu->arguments[1];
    if (!js_register_known(registers, RESULT_REGISTER) || registers->values[RESULT_REGISTER] ||
        !js_register_known(registers, stack) || !registers->values[stack])
        return false;
    return cpu == &js_cpu_arm64 ? follows_arm64_clone(target, registers)
                                : cpu == &js_cpu_x64 && follows_x64_clone(target, registers->values[cpu->pc]);
}
