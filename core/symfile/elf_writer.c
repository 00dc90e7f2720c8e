#include "symfile/symfile.h"

#include "support/utf8.h"
#include "support/vector.h"

#include <libelf.h>

typedef struct elf_file {
    Elf *elf;
    js_buffer section_names;
    bool failed;
} elf_file;

void js_symfile_put_string(js_buffer *section, const char *text) {
    js_text_printable(section, text, strlen(text));
    js_buffer_byte(section, '\0');
}

static uint32_t add_name(js_buffer *table, const char *name) {
    if (!table->size)
        js_buffer_byte(table, '\0');
    size_t offset = table->size;
    js_symfile_put_string(table, name);
    return offset;
}

static size_t add_section(elf_file *file, Elf64_Shdr header, const void *contents, Elf_Type type) {
    Elf_Scn *section = elf_newscn(file->elf);
    Elf64_Shdr *stored = elf64_getshdr(section);
    Elf_Data *data = elf_newdata(section);
    if (!stored || !data) {
        file->failed = true;
        return 0;
    }
    *stored = header;
    *data = (Elf_Data){(void *)contents, type, EV_CURRENT, header.sh_size, 0, type == ELF_T_SYM ? 8 : 1};
    return elf_ndxscn(section);
}

static size_t add_bytes(elf_file *file, const char *name, uint32_t type, const js_buffer *contents) {
    Elf64_Shdr header = {.sh_name = add_name(&file->section_names, name), .sh_type = type};
    header.sh_size = contents->size;
    file->failed |= contents->failed;
    return add_section(file, header, contents->data, ELF_T_BYTE);
}

static uint64_t end_of_run(const js_symfile_function *functions, size_t count) {
    size_t last = 0;
    while (last + 1 < count && functions[last + 1].joins_previous)
        last++;
    return functions[last].start + functions[last].size;
}

/* Unless a section is writable, LLDB takes its bytes from this file rather than from the process. */
static void add_code(elf_file *file, const js_symfile_function *functions, size_t count, Elf64_Sym *symbols,
                     js_buffer *symbol_names) {
    Elf64_Shdr text = {.sh_name = add_name(&file->section_names, ".text"),
                       .sh_type = SHT_NOBITS,
                       .sh_flags = SHF_ALLOC | SHF_EXECINSTR | SHF_WRITE};
    size_t section = 0;
    for (size_t i = 0; i < count; i++) {
        if (!functions[i].joins_previous) {
            text.sh_addr = functions[i].start;
            text.sh_size = end_of_run(functions + i, count - i) - text.sh_addr;
            section = add_section(file, text, NULL, ELF_T_BYTE);
        }
        /* Local, so that a method named like a C function cannot take its place. */
        symbols[i + 1] = (Elf64_Sym){.st_name = add_name(symbol_names, functions[i].name),
                                     .st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
                                     .st_shndx = section,
                                     .st_value = functions[i].start,
                                     .st_size = functions[i].size};
    }
    /* Having no size, an alias is never taken for the name of an address. */
    size_t used = count + 1;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < functions[i].alias_count; k++) {
            symbols[used] = symbols[i + 1];
            symbols[used].st_name = add_name(symbol_names, functions[i].aliases[k]);
            symbols[used++].st_size = 0;
        }
    Elf64_Shdr table = {.sh_link = add_bytes(file, ".strtab", SHT_STRTAB, symbol_names),
                        .sh_type = SHT_SYMTAB,
                        .sh_size = used * sizeof *symbols,
                        .sh_info = used,
                        .sh_entsize = sizeof *symbols};
    table.sh_name = add_name(&file->section_names, ".symtab");
    add_section(file, table, symbols, ELF_T_SYM);
}

static void add_dwarf(elf_file *file, const js_dwarf_sections *dwarf) {
    add_bytes(file, ".debug_frame", SHT_PROGBITS, &dwarf->frame);
    if (!dwarf->info.size && !dwarf->info.failed)
        return;
    add_bytes(file, ".debug_info", SHT_PROGBITS, &dwarf->info);
    add_bytes(file, ".debug_abbrev", SHT_PROGBITS, &dwarf->abbrev);
    add_bytes(file, ".debug_line", SHT_PROGBITS, &dwarf->line);
    add_bytes(file, ".debug_ranges", SHT_PROGBITS, &dwarf->ranges);
    add_bytes(file, ".debug_aranges", SHT_PROGBITS, &dwarf->aranges);
    add_bytes(file, ".debug_loc", SHT_PROGBITS, &dwarf->locations);
}

static void deinit_dwarf(js_dwarf_sections *dwarf) {
    js_buffer *sections[] = {&dwarf->info,    &dwarf->abbrev, &dwarf->line,     &dwarf->ranges,
                             &dwarf->aranges, &dwarf->frame,  &dwarf->locations};
    for (size_t i = 0; i < JS_COUNT(sections); i++)
        js_buffer_deinit(sections[i]);
}

static void deinit_file(elf_file *file) {
    elf_end(file->elf);
    js_buffer_deinit(&file->section_names);
}

bool js_symfile_write(const js_cpu *cpu, const js_symfile_function *functions, size_t count, int descriptor,
                      js_awaited *awaited, js_error *error) {
    JS_CLEANUP(deinit_dwarf) js_dwarf_sections dwarf = {.awaited = awaited};
    js_symfile_write_frames(cpu, functions, count, &dwarf.frame);
    js_symfile_write_units(cpu, functions, count, &dwarf);

    elf_version(EV_CURRENT);
    JS_CLEANUP(deinit_file) elf_file file = {.elf = elf_begin(descriptor, ELF_C_WRITE, NULL)};
    Elf64_Ehdr *header = elf64_newehdr(file.elf);
    size_t symbol_count = 1 + count;
    for (size_t i = 0; i < count; i++)
        symbol_count += functions[i].alias_count;
    JS_AUTO_FREE Elf64_Sym *symbols = calloc(symbol_count, sizeof *symbols);
    JS_AUTO_BUFFER symbol_names = {0};
    if (!header || !symbols)
        return js_fail_memory(error);
    add_code(&file, functions, count, symbols, &symbol_names);
    add_dwarf(&file, &dwarf);
    header->e_shstrndx = add_bytes(&file, ".shstrtab", SHT_STRTAB, &file.section_names);
    header->e_ident[EI_DATA] = ELFDATA2LSB;
    /* LLDB can mistake an ET_EXEC file for the program. */
    header->e_type = ET_DYN;
    header->e_machine = cpu->elf_machine;
    header->e_version = EV_CURRENT;
    if (file.failed)
        return js_fail_memory(error);
    return elf_update(file.elf, ELF_C_WRITE) >= 0 ||
           js_fail(error, JS_SYSTEM, "cannot write a symbol file: %s", elf_errmsg(-1));
}
