#include "unwind/arm64_linux.h"

#include "isa/arm64_encoding.h"

bool js_arm64_signal_rule(js_target *target, uint64_t pc, js_rule *rule) {
    static const uint32_t load_number = 0xd2801168; /* of rt_sigreturn */
    enum { SIGINFO_SIZE = 128, WORD = 8 };
    js_peek peek = {.target = target};
    if (js_arm64_is_system_call(js_peek_u32(&peek, pc)))
        pc -= JS_ARM64_INSTRUCTION_SIZE;
    if (js_peek_u32(&peek, pc) != load_number ||
        !js_arm64_is_system_call(js_peek_u32(&peek, pc + JS_ARM64_INSTRUCTION_SIZE)))
        return false;
    int32_t saved_sp = SIGINFO_SIZE + JS_ARM64_UCONTEXT_REGISTERS + JS_ARM64_SP * WORD;
    *rule = (js_rule){
        .cfa = {0, JS_PLACE_MEMORY, JS_ARM64_SP, saved_sp}, .is_signal_frame = true, .has_context = true};
    return true;
}

/* The code takes the bits that the kernel's addresses do not need, and not every core says which those are.
 * Stacks lie near the top of the address space, so sp does. An emulator's need not, hence the read. */
uint64_t js_arm64_plain_address(js_target *target, uint64_t address, uint64_t sp) {
    static const uint8_t narrow_widths[] = {39, 42, 47};
    enum { USUAL_WIDTH = 48 };
    address &= (UINT64_C(1) << USUAL_WIDTH) - 1;
    for (size_t i = 0; i < JS_COUNT(narrow_widths); i++) {
        uint64_t limit = UINT64_C(1) << narrow_widths[i];
        if (sp < limit)
            return address < limit || js_target_read_some(target, address, &(uint8_t){0}, 1)
                       ? address
                       : address % limit;
    }
    return address;
}
