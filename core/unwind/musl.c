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
    js_rule rule = {.is_signal_frame = true};
    for (unsigned number = 0; number < JS_COUNT(js_x64_ucontext_words); number++) {
        js_place place = {number, JS_PLACE_MEMORY, JS_X64_RSP,
                          JS_X64_UCONTEXT_REGISTERS + WORD * js_x64_ucontext_words[number]};
        if (number == JS_X64_RSP)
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
