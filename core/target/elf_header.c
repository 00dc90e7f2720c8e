#include "target/elf_header.h"

#include "support/map.h"
#include "support/vector.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>

Elf *js_elf_from_loaded_image(uint8_t *image, size_t size, bool has_sections) {
    if (size < sizeof(Elf64_Ehdr) || memcmp(image, ELFMAG, SELFMAG) != 0 || image[EI_CLASS] != ELFCLASS64)
        return NULL;
    if (!has_sections) {
        memset(image + offsetof(Elf64_Ehdr, e_shoff), 0, sizeof(Elf64_Off));
        memset(image + offsetof(Elf64_Ehdr, e_shnum), 0, sizeof(Elf64_Half));
        memset(image + offsetof(Elf64_Ehdr, e_shstrndx), 0, sizeof(Elf64_Half));
    }
    elf_version(EV_CURRENT);
    return elf_memory((char *)image, size);
}

bool js_elf_header_parse(js_bytes page, js_elf_header *header) {
    _Alignas(Elf64_Ehdr) uint8_t copy[JS_ELF_HEADER_PAGE];
    size_t size = JS_MIN(page.size, sizeof copy);
    memcpy(copy, page.data, size);
    Elf *elf = js_elf_from_loaded_image(copy, size, false);
    if (!elf)
        return false;

    uint64_t low = UINT64_MAX, high = 0, identity = 0;
    GElf_Phdr segment;
    /* No loader maps an object file, and libdw would expand and relocate one as it opened it. */
    GElf_Ehdr file;
    bool is_linked = gelf_getehdr(elf, &file) && file.e_type != ET_REL;
    for (int i = 0; is_linked && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        low = JS_MIN(low, segment.p_vaddr - segment.p_offset);
        high = JS_MAX(high, segment.p_vaddr + segment.p_memsz);
        identity = js_hash(&segment, sizeof segment, identity);
    }
    const void *build_id;
    ssize_t build_id_size = dwelf_elf_gnu_build_id(elf, &build_id);
    if (build_id_size > 0)
        identity = js_hash(build_id, build_id_size, 0);
    elf_end(elf);
    *header = (js_elf_header){high - low, identity};
    return low < high;
}

bool js_elf_file_has_identity(int descriptor, uint64_t identity) {
    uint8_t page[JS_ELF_HEADER_PAGE];
    ssize_t size = pread(descriptor, page, sizeof page, 0);
    js_elf_header header;
    return size > 0 && js_elf_header_parse((js_bytes){page, size}, &header) && header.identity == identity;
}
