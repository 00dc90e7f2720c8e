#include "unwind/native_rule.h"

#include "support/text.h"
#include "target/cfi_rule.h"
#include "unwind/musl.h"

/* Older C libraries give a program's first few instructions no CFI. */
static bool entry_point_rule(js_target *target, const js_module *module, uint64_t address, js_rule *rule) {
    enum { START_SIZE = 48, ARM64_START_SIZE = 72 };
    const js_cpu *cpu = js_target_cpu(target);
    uint64_t bias;
    GElf_Ehdr header;
    *rule =
        (js_rule){.cfa = js_cfa_from(cpu->sp, 0), .save_count = 1, .saves = {{.number = cpu->return_column}}};
    return gelf_getehdr(js_module_elf(target, module, &bias, NULL), &header) && header.e_entry &&
           address - bias - header.e_entry < (cpu == &js_cpu_arm64 ? ARM64_START_SIZE : START_SIZE);
}

/* On arm64 a PLT pushes two words before it enters glibc's lazy binder, whose CFI leaves them out of its
 * frame. */
static void include_pushed_link(const js_cpu *cpu, js_rule *rule) {
    enum { LINK_OFFSET = 8, PUSHED = 16 };
    const js_place *link = cpu == &js_cpu_arm64 ? js_rule_place(rule, JS_ARM64_LR) : NULL;
    if (!link || !js_place_equal(*link, js_saved_at_cfa(JS_ARM64_LR, LINK_OFFSET)) || rule->is_signal_frame)
        return;
    rule->cfa.offset += PUSHED;
    for (unsigned i = 0; i < rule->save_count; i++)
        if (rule->saves[i].base == JS_BASE_CFA)
            rule->saves[i].offset -= PUSHED;
}

bool js_native_rule(js_target *target, const js_module *module, uint64_t address, js_rule *rule,
                    js_error *error) {
    Dwfl_Module *opened = js_module_dwfl(target, module, error);
    if (!opened)
        return false;
    Dwarf_Addr bias;
    JS_AUTO_FREE Dwarf_Frame *frame = NULL;
    Dwarf_CFI *cfi = dwfl_module_eh_cfi(opened, &bias);
    if (!cfi || dwarf_cfi_addrframe(cfi, address - bias, &frame) != 0) {
        cfi = dwfl_module_dwarf_cfi(opened, &bias);
        if (!cfi || dwarf_cfi_addrframe(cfi, address - bias, &frame) != 0)
            return entry_point_rule(target, module, address, rule) ||
                   js_musl_rule(target, module, address, rule) ||
                   js_fail(error, JS_NOT_FOUND, "%s has no unwind information for 0x%" PRIx64,
                           js_path_base(module->path), address);
    }
    if (!js_rule_from_cfi(frame, js_target_cpu(target), address, rule))
        return js_fail(error, JS_UNSUPPORTED, "cannot evaluate the unwind information of %s at 0x%" PRIx64,
                       js_path_base(module->path), address);
    include_pushed_link(js_target_cpu(target), rule);
    return true;
}
