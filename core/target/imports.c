#include "target/imports.h"

#include "target/demangle.h"

static bool is_in_section(js_target *target, const js_module *module, const char *name, uint64_t address) {
    GElf_Shdr header;
    return js_module_section(target, module, name, &header) && address - header.sh_addr < header.sh_size;
}

bool js_is_import_stub(js_target *target, const js_module *module, uint64_t address) {
    return is_in_section(target, module, ".plt", address) ||
           is_in_section(target, module, ".plt.sec", address) ||
           is_in_section(target, module, ".plt.got", address);
}

static const char *relocated_symbol(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, uint64_t offset) {
    Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
    Elf_Data *relocations = elf_getdata(section, NULL);
    GElf_Shdr symbols_header;
    GElf_Rela relocation;
    GElf_Sym symbol;
    if (!gelf_getshdr(symbols, &symbols_header))
        return NULL;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
        if (relocation.r_offset == offset &&
            gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol))
            return elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
    return NULL;
}

bool js_name_import(js_target *target, const js_module *module, uint64_t cell, js_buffer *name) {
    if (!is_in_section(target, module, ".got", cell) && !is_in_section(target, module, ".got.plt", cell))
        return false;
    uint64_t bias;
    Elf *elf = js_module_elf(target, module, &bias, NULL);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        bool has_relocations = gelf_getshdr(section, &header) && header.sh_type == SHT_RELA;
        const char *symbol = has_relocations ? relocated_symbol(elf, section, &header, cell - bias) : NULL;
        if (symbol && *symbol) {
            js_put_symbol(target, name, symbol);
            return true;
        }
    }
    return false;
}
