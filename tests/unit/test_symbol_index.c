/* The index against libdw's own search, on the files of this very process. */
#include "target/symbol_index.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { SAMPLES_PER_MODULE = 40 };

static bool agrees_at(js_symbol_index *index, Dwfl_Module *module, uint64_t address) {
    GElf_Off offset;
    GElf_Sym symbol;
    uint64_t start;
    const char *ours = js_symbol_index_find(index, module, address, 0, &start);
    const char *theirs = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!theirs)
        return !ours;
    /* Symbols without a size are where the two may differ. */
    return !symbol.st_size || (ours && strcmp(ours, theirs) == 0 && start == address - offset);
}

static int compare_module(Dwfl_Module *module, void **userdata, const char *name, Dwarf_Addr base,
                          void *compared) {
    (void)userdata, (void)name, (void)base;
    js_symbol_index index = {0};
    int count = dwfl_module_getsymtab(module);
    for (int i = 0; i < count; i += 1 + count / SAMPLES_PER_MODULE) {
        GElf_Sym symbol;
        GElf_Addr start;
        if (!dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL) ||
            GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size)
            continue;
        assert_true(agrees_at(&index, module, start));
        assert_true(agrees_at(&index, module, start + symbol.st_size - 1));
        assert_true(agrees_at(&index, module, start + symbol.st_size));
        ++*(size_t *)compared;
    }
    free(index.symbols.items);
    return DWARF_CB_OK;
}

static void functions_have_the_names_that_libdw_gives(void **state) {
    (void)state;
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = dwfl_build_id_find_debuginfo};
    Dwfl *dwfl = dwfl_begin(&callbacks);
    assert_int_equal(dwfl_linux_proc_report(dwfl, getpid()), 0);
    dwfl_report_end(dwfl, NULL, NULL);
    size_t compared = 0;
    dwfl_getmodules(dwfl, compare_module, &compared, 0);
    dwfl_end(dwfl);
    assert_true(compared > SAMPLES_PER_MODULE);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_have_the_names_that_libdw_gives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
