#include "unwind/musl.h"

#include "unwind/x64_derived.h"

enum { WORD = 8 };

/* `address` is in `mov $SYS_rt_sigreturn, %rax; syscall`, or in the nop before it. */
static bool is_signal_trampoline(js_target *target, uint64_t address) {
    static const uint8_t trampoline[] = {0x90, 0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
    uint8_t around[2 * sizeof trampoline - 1];
    return js_target_read(target, address - (sizeof trampoline - 1), around, sizeof around, NULL) &&
           memmem(around, sizeof around, trampoline, sizeof trampoline);
}

/* sp points to the kernel's ucontext. */
static js_rule signal_rule(void) {
    enum { REGISTERS = 40 };
    static const uint8_t order[] = {JS_X64_R8,     JS_X64_R8 + 1, JS_X64_R8 + 2, JS_X64_R8 + 3, JS_X64_R8 + 4,
                                    JS_X64_R8 + 5, JS_X64_R8 + 6, JS_X64_R8 + 7, JS_X64_RDI,    JS_X64_RSI,
                                    JS_X64_RBP,    JS_X64_RBX,    JS_X64_RDX,    JS_X64_RAX,    JS_X64_RCX,
                                    JS_X64_RSP,    JS_X64_RIP};
    js_rule rule = {.is_signal_frame = true};
    for (int i = 0; i < (int)JS_COUNT(order); i++) {
        js_place place = {order[i], JS_PLACE_MEMORY, JS_X64_RSP, REGISTERS + WORD * i};
        if (order[i] == JS_X64_RSP)
            rule.cfa = place;
        else
            js_rule_save(&rule, place);
    }
    return rule;
}

bool js_musl_rule(js_target *target, const js_module *module, uint64_t address, js_rule *rule) {
    uint64_t loader;
    if (js_target_cpu(target) != &js_cpu_x64 || !js_module_export(target, module, "__dls3", &loader))
        return false;
    if (is_signal_trampoline(target, address))
        *rule = signal_rule();
    else if (!js_x64_derive_rule(target, module, address, rule))
        return false;
    rule->is_private = true;
    return true;
}
