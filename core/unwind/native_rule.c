#include "unwind/native_rule.h"

#include "support/text.h"
#include "target/cfi_rule.h"
#include "unwind/x64_derived.h"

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
    return js_rule_from_cfi(frame, js_target_cpu(target), address, rule) ||
           js_fail(error, JS_UNSUPPORTED, "cannot evaluate the unwind information of %s at 0x%" PRIx64,
                   js_path_base(module->path), address);
}
