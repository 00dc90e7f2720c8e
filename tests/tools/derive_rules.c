/* derive_rules LIBRARY: compares the rules derived from a library's code with those that its compiler wrote,
 * at every byte that has both, and prints the counts. */
#include "target/elf_file.h"
#include "unwind/native_rule.h"
#include "unwind/x64_derived.h"

#include <stdio.h>

/* A compiler goes on naming the slot of a register that has been popped, which is as good. */
static bool agree(const js_rule *derived, const js_rule *written) {
    for (unsigned i = 0; i < derived->save_count; i++) {
        const js_place *place = js_rule_place(written, derived->saves[i].number);
        if (!place || !js_place_equal(*place, derived->saves[i]))
            return false;
    }
    return derived->cfa.base != written->cfa.base || derived->cfa.offset == written->cfa.offset;
}

int main(int argc, char **argv) {
    js_error error = {0};
    js_target *target = argc == 2 ? js_elf_file_open(argv[1], &error) : NULL;
    const js_module *module = target ? js_module_by_index(target, 0) : NULL;
    if (!module) {
        fprintf(stderr, "cannot open the library: %s\n", error.message);
        return 2;
    }
    size_t same = 0, different = 0, unreached = 0;
    for (uint64_t address = module->start; address < module->end; address++) {
        js_rule derived, written;
        if (!js_native_rule(target, module, address, &written, &error))
            continue;
        if (!js_x64_derive_rule(target, module, address, &derived))
            unreached++;
        else if (agree(&derived, &written))
            same++;
        else
            different++;
    }
    printf("%zu %zu %zu\n", same, different, unreached);
    js_target_destroy(target);
    return 0;
}
