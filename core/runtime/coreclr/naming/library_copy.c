#include "runtime/coreclr/naming/library_copy.h"

enum { SECTION_LIMIT = 64 << 20 };

/* A section, and the kind of segment that holds it. */
static const struct {
    const char *name;
    uint32_t type, flags;
} parts[] = {
    [JS_LIBRARY_TEXTS] = {".rodata", PT_LOAD, PF_R},
    [JS_LIBRARY_CODE] = {".text", PT_LOAD, PF_R | PF_X},
    [JS_LIBRARY_DATA] = {".data", PT_LOAD, PF_R | PF_W},
    [JS_LIBRARY_POINTERS] = {".data.rel.ro", PT_GNU_RELRO, PF_R},
};

/* A library that is read from memory has no sections, so the last such segment stands in. */
bool js_library_locate(js_target *target, const js_module *module, js_library_part part, GElf_Shdr *header) {
    if (js_module_section(target, module, parts[part].name, header))
        return true;
    uint64_t bias;
    Elf *elf = js_module_elf(target, module, &bias, NULL);
    GElf_Phdr segment;
    *header = (GElf_Shdr){0};
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == parts[part].type && segment.p_flags == parts[part].flags)
            *header = (GElf_Shdr){.sh_addr = segment.p_vaddr + bias, .sh_size = segment.p_filesz};
    return header->sh_size;
}

/* A core may take a library's constant pointers from its file, where they have not been relocated. */
static void relocate(js_target *target, const js_module *module, js_library_copy *copy) {
    GElf_Shdr header;
    if (!js_module_section(target, module, ".rela.dyn", &header))
        return;
    uint64_t bias;
    Elf *elf = js_module_elf(target, module, &bias, NULL);
    Elf_Data *relocations = elf_getdata_rawchunk(elf, (int64_t)header.sh_offset, header.sh_size, ELF_T_RELA);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        uint64_t offset = relocation.r_offset + bias - copy->address;
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        if ((type == R_X86_64_RELATIVE || type == R_AARCH64_RELATIVE) && offset < copy->bytes.size &&
            copy->bytes.size - offset >= sizeof(uint64_t))
            js_buffer_patch(&copy->bytes, offset, bias + relocation.r_addend, sizeof(uint64_t));
    }
}

js_library_copy js_library_read(js_target *target, const js_module *module, js_library_part part) {
    GElf_Shdr header;
    js_library_copy copy = {0};
    if (!js_library_locate(target, module, part, &header) || header.sh_size > SECTION_LIMIT)
        return copy;
    copy.address = header.sh_addr;
    js_target_append_some(target, copy.address, header.sh_size, &copy.bytes);
    if (part == JS_LIBRARY_POINTERS)
        relocate(target, module, &copy);
    return copy;
}

uint64_t js_library_word(const js_library_copy *copy, uint64_t address) {
    js_cursor cursor = js_cursor_at(
        (js_bytes){(const uint8_t *)js_buffer_text(&copy->bytes), copy->bytes.size}, address - copy->address);
    return js_cursor_u64(&cursor);
}

const char *js_library_text(const js_library_copy *copy, uint64_t address) {
    return address - copy->address < copy->bytes.size ? copy->bytes.data + (address - copy->address) : NULL;
}

uint64_t js_library_find(const js_library_copy *copy, const void *wanted, size_t size) {
    const char *found = memmem(js_buffer_text(&copy->bytes), copy->bytes.size, wanted, size);
    return found ? copy->address + (found - copy->bytes.data) : 0;
}
