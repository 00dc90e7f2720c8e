#include "target/debug_sections.h"

#include "support/inflate.h"
#include "support/text.h"
#include "support/vector.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <libdeflate.h>
#include <sys/mman.h>

enum { ALIGNMENT = 16, HUGE_PAGE = 2 << 20 };
/* Real DWARF shrinks to about a third. */
enum { RATIO_LIMIT = 64, ANY_RATIO_SIZE = 256 << 20 };

const char *js_section_name(Elf *elf, Elf_Scn *section) {
    size_t names;
    GElf_Shdr header;
    bool has_name = elf_getshdrstrndx(elf, &names) == 0 && gelf_getshdr(section, &header);
    const char *name = has_name ? elf_strptr(elf, names, header.sh_name) : NULL;
    return name ? name : "";
}

static uint64_t size_limit(Elf *elf) {
    size_t file_size = 0;
    elf_rawfile(elf, &file_size);
    return JS_MAX((uint64_t)file_size * RATIO_LIMIT, (uint64_t)ANY_RATIO_SIZE);
}

static uint64_t flagged_size(Elf_Scn *section) {
    GElf_Chdr compression;
    return gelf_getchdr(section, &compression) ? compression.ch_size : 0;
}

/* The older way has no flag, but a name such as .zdebug_info. */
static uint64_t named_size(Elf *elf, Elf_Scn *section) {
    bool is_named = js_text_starts_with(js_section_name(elf, section), ".z");
    ssize_t size = is_named ? dwelf_scn_gnu_compressed_size(section) : -1;
    return size == -1 ? 0 : (uint64_t)size;
}

uint64_t js_expanded_size(Elf *elf) {
    uint64_t size = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (__builtin_add_overflow(size, flagged_size(section), &size))
            return UINT64_MAX;
    /* To read a name expands the table of names, so that had to be counted first. */
    for (Elf_Scn *section = NULL; size <= size_limit(elf) && (section = elf_nextscn(elf, section));)
        if (__builtin_add_overflow(size, named_size(elf, section), &size))
            return UINT64_MAX;
    return size;
}

bool js_check_debug_sections(Elf *elf, js_error *error) {
    return js_expanded_size(elf) <= size_limit(elf) ||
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
