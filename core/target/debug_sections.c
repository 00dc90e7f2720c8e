#include "target/debug_sections.h"

#include "support/inflate.h"

#include <gelf.h>
#include <libdeflate.h>
#include <sys/mman.h>

enum { ALIGNMENT = 16, HUGE_PAGE = 2 << 20 };
/* Real DWARF shrinks to about a third. */
enum { RATIO_LIMIT = 64, ANY_RATIO_SIZE = 256 << 20 };

bool js_check_debug_sections(Elf *elf, js_error *error) {
    uint64_t size = 0;
    size_t file_size = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Chdr compression;
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_COMPRESSED) &&
            gelf_getchdr(section, &compression) && __builtin_add_overflow(size, compression.ch_size, &size))
            size = UINT64_MAX;
    }
    return size <= ANY_RATIO_SIZE || (elf_rawfile(elf, &file_size) && size / RATIO_LIMIT <= file_size) ||
           js_fail(error, JS_LIMIT, "its compressed sections expand more than %d times", RATIO_LIMIT);
}

/* 0 unless the section is deflated. */
static size_t inflated_size(Elf_Scn *section) {
    GElf_Shdr header;
    GElf_Chdr compression;
    bool is_deflated = gelf_getshdr(section, &header) && (header.sh_flags & SHF_COMPRESSED) &&
                       gelf_getchdr(section, &compression) && compression.ch_type == ELFCOMPRESS_ZLIB &&
                       header.sh_size > sizeof(Elf64_Chdr) &&
                       compression.ch_size / JS_INFLATE_RATIO <= header.sh_size;
    return is_deflated ? compression.ch_size : 0;
}

static size_t aligned(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static void inflate_section(struct libdeflate_decompressor *inflater, Elf_Scn *section, uint8_t *space,
                            size_t size) {
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !gelf_getshdr(section, &header) ||
        libdeflate_zlib_decompress(inflater, (const uint8_t *)data->d_buf + sizeof(Elf64_Chdr),
                                   data->d_size - sizeof(Elf64_Chdr), space, size,
                                   NULL) != LIBDEFLATE_SUCCESS)
        return;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    if (gelf_update_shdr(section, &header))
        *data = (Elf_Data){space, ELF_T_BYTE, EV_CURRENT, size, 0, 1};
}

void js_inflate_debug_sections(Elf *elf, js_bytes *memory) {
    size_t total = 0;
    for (Elf_Scn *section = NULL; gelf_getclass(elf) == ELFCLASS64 && (section = elf_nextscn(elf, section));)
        total += aligned(inflated_size(section), ALIGNMENT);
    if (!total)
        return;
    total = aligned(total, HUGE_PAGE);
    uint8_t *space = mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (space == MAP_FAILED)
        return;
    *memory = (js_bytes){space, total};
    /* Faulting in small pages would take as long as inflating. */
    madvise(space, total, MADV_HUGEPAGE);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    for (Elf_Scn *section = NULL; inflater && (section = elf_nextscn(elf, section));) {
        size_t size = inflated_size(section);
        if (size)
            inflate_section(inflater, section, space, size);
        space += aligned(size, ALIGNMENT);
    }
    libdeflate_free_decompressor(inflater);
}
