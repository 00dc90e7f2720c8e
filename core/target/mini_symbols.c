#include "target/mini_symbols.h"

#include "support/vector.h"
#include "target/debug_sections.h"

#include <gelf.h>
#include <lzma.h>

enum { SIZE_LIMIT = 128 << 20, DICTIONARY_LIMIT = 128 << 20 };

/* libdw knows the section by its name, which is not the same without the dot. */
static void move_name(Elf_Scn *section, int distance) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return;
    header.sh_name += distance;
    gelf_update_shdr(section, &header);
}

js_mini_symbols js_mini_symbols_hide(Elf *elf) {
    js_mini_symbols symbols = {0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (strcmp(js_section_name(elf, section), ".gnu_debugdata") == 0) {
            move_name(section, 1);
            symbols.hidden = section;
        }
    return symbols;
}

static bool check(const Elf_Data *packed, js_error *error) {
    /* Only the pages that are written take memory. */
    JS_AUTO_FREE uint8_t *file = malloc(SIZE_LIMIT);
    if (!file)
        return js_fail_memory(error);
    size_t size = 0;
    lzma_ret result = lzma_stream_buffer_decode(&(uint64_t){DICTIONARY_LIMIT}, 0, NULL, packed->d_buf,
                                                &(size_t){0}, packed->d_size, file, &size, SIZE_LIMIT);
    if (result == LZMA_MEM_ERROR)
        return js_fail_memory(error);
    if (result != LZMA_OK && result != LZMA_BUF_ERROR && result != LZMA_MEMLIMIT_ERROR)
        return js_fail(error, JS_CORRUPT, ".gnu_debugdata is not a whole xz stream");
    /* What comes out is an ELF file, whose own sections may be compressed. */
    Elf *elf = result == LZMA_OK ? elf_memory((char *)file, size) : NULL;
    bool fits = result == LZMA_OK && js_expanded_size(elf) <= SIZE_LIMIT - size;
    elf_end(elf);
    return fits || js_fail(error, JS_LIMIT, ".gnu_debugdata expands to more than %d MiB", SIZE_LIMIT >> 20);
}

bool js_mini_symbols_show(js_mini_symbols *symbols, js_error *error) {
    Elf_Scn *section = symbols->hidden;
    symbols->hidden = NULL;
    const Elf_Data *packed = elf_rawdata(section, NULL);
    if (!packed || !packed->d_buf)
        return true;
    if (!check(packed, error))
        return false;
    move_name(section, -1);
    return true;
}
