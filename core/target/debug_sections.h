/* Inflating a file's compressed DWARF before libdw does. zlib takes three times as long over it, which for
 * the C library's debug file is most of the time that a whole backtrace takes. */
#ifndef JS_TARGET_DEBUG_SECTIONS_H
#define JS_TARGET_DEBUG_SECTIONS_H

#include "support/cursor.h"

#include <libelf.h>

/* "" if it has none. */
const char *js_section_name(Elf *elf, Elf_Scn *section);

/* What the compressed sections claim to hold. Counting stops once that is past the limit. */
uint64_t js_expanded_size(Elf *elf);
/* Fails for compressed sections that would expand beyond all reason, which libdw must not be left to find. */
bool js_check_debug_sections(Elf *elf, js_error *error);

/* `memory` must outlive `elf`, and then goes to js_file_unmap. A section that cannot be inflated stays as
 * it is. */
void js_inflate_debug_sections(Elf *elf, js_bytes *memory);

#endif
