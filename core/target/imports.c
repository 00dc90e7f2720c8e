#include "target/imports.h"

#include "support/text.h"
#include "target/module_image.h"

bool js_module_section(js_target *target, const js_module *module, const char *name, GElf_Shdr *header) {
    uint64_t bias;
    Elf *elf = js_module_elf(target, module, &bias, NULL);
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *found = gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (found && strcmp(found, name) == 0) {
            header->sh_addr += bias;
            return true;
        }
    }
    return false;
}

bool js_module_function_bounds(js_target *target, const js_module *module, uint64_t address, uint64_t *start,
                               uint64_t *size) {
    js_module_image image;
    js_function_entry function;
    if (!js_module_image_open(target, module, &image, NULL) ||
        !js_module_function_at(&image, address, &function))
        return false;
    *start = function.start;
    *size = function.size;
    return true;
}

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
            js_put_symbol(name, symbol);
            return true;
        }
    }
    return false;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ ABI's own name
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

void js_put_symbol(js_buffer *name, const char *symbol) {
    JS_AUTO_FREE char *demangled =
        js_text_starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    js_buffer_put(name, demangled ? demangled : symbol);
}
