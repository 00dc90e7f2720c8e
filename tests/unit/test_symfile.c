/* What the writer makes, read back by libdw. */
#include "symfile/symfile.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <sys/mman.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define POST UINT64_C(0x7f0000001000)
#define STUB (POST + 0x40)

typedef struct written {
    int descriptor;
    Dwarf *dwarf;
} written;

static void written_deinit(written *file) {
    dwarf_end(file->dwarf);
    close(file->descriptor);
}

static written write_sample(const char *name) {
    js_rule_row rules[] = {{0, js_rule_at_entry(&js_cpu_x64)}, {1, rules[0].rule}, {0x20, rules[0].rule}};
    rules[1].rule.cfa = js_cfa_from(JS_X64_RBP, 40000);
    js_rule_save(&rules[1].rule, js_saved_at_cfa(JS_X64_RBX, -16));
    const js_line_row lines[] = {{0, 12, 5, false, "/src/Ledger.cs"},
                                 {4, 9000, 9, false, "/src/Ledger.cs"},
                                 {0x10, 3, 1, false, "/src/Zoë.cs"}};
    const js_symfile_function functions[] = {
        {.start = POST, .size = 0x30, .name = name, .rules = {rules, 3}, .lines = {lines, 3, 4}},
        {.start = STUB, .size = 8, .name = "[stub]", .rules = {rules, 1}},
    };
    written file = {.descriptor = memfd_create("symfile", 0)};
    assert_true(js_symfile_write(&js_cpu_x64, functions, JS_COUNT(functions), file.descriptor,
                                 &(js_awaited){0}, NULL));
    file.dwarf = dwarf_begin(file.descriptor, DWARF_C_READ);
    assert_non_null(file.dwarf);
    return file;
}

static const char *symbol_at(const written *file, uint64_t address) {
    Elf *elf = dwarf_getelf(file->dwarf);
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header)->sh_type == SHT_SYMTAB)
            for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
                if (address - symbol.st_value < symbol.st_size)
                    return elf_strptr(elf, header.sh_link, symbol.st_name);
    return NULL;
}

static void symbols_cover_their_code_alone(void **state) {
    (void)state;
    JS_CLEANUP(written_deinit) written file = write_sample("Shop.Ledger<int>.Post");
    assert_string_equal(symbol_at(&file, POST + 0x2f), "Shop.Ledger<int>.Post");
    assert_null(symbol_at(&file, POST + 0x30));
    assert_string_equal(symbol_at(&file, STUB), "[stub]");
}

static void names_cannot_control_a_terminal(void **state) {
    (void)state;
    JS_CLEANUP(written_deinit) written file = write_sample("Clear\x1b[2J\n");
    assert_null(strpbrk(symbol_at(&file, POST), "\x1b\n"));
}

static void assert_line(const written *file, uint64_t address, const char *path, int number) {
    Dwarf_Die unit;
    assert_non_null(dwarf_addrdie(file->dwarf, address, &unit));
    Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
    int found;
    assert_int_equal(dwarf_lineno(line, &found), 0);
    assert_int_equal(found, number);
    assert_string_equal(dwarf_linesrc(line, NULL, NULL), path);
}

static void lines_hold_until_the_next(void **state) {
    (void)state;
    JS_CLEANUP(written_deinit) written file = write_sample("Post");
    assert_line(&file, POST + 3, "/src/Ledger.cs", 12);
    assert_line(&file, POST + 4, "/src/Ledger.cs", 9000);
    assert_line(&file, POST + 0x2f, "/src/Zoë.cs", 3);
}

static void assert_frame(const written *file, uint64_t address, unsigned base, uint64_t offset,
                         bool saves_rbx) {
    JS_AUTO_FREE Dwarf_Frame *frame = NULL;
    assert_int_equal(dwarf_cfi_addrframe(dwarf_getcfi(file->dwarf), address, &frame), 0);
    Dwarf_Op room[3], *operations;
    size_t count;
    assert_int_equal(dwarf_frame_cfa(frame, &operations, &count), 0);
    assert_true(count == 1 && operations->atom == DW_OP_bregx);
    assert_int_equal(operations->number, base);
    assert_int_equal(operations->number2, offset);
    assert_int_equal(dwarf_frame_register(frame, JS_X64_RBX, room, &operations, &count), 0);
    assert_int_equal(count == 2 && operations[1].number == (uint64_t)-16, saves_rbx);
}

static void cfi_follows_the_rules(void **state) {
    (void)state;
    JS_CLEANUP(written_deinit) written file = write_sample("Post");
    assert_frame(&file, POST, JS_X64_RSP, 8, false);
    assert_frame(&file, POST + 0x1f, JS_X64_RBP, 40000, true);
    assert_frame(&file, POST + 0x20, JS_X64_RSP, 8, false);
    assert_frame(&file, STUB + 7, JS_X64_RSP, 8, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_cover_their_code_alone),
        cmocka_unit_test(names_cannot_control_a_terminal),
        cmocka_unit_test(lines_hold_until_the_next),
        cmocka_unit_test(cfi_follows_the_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
