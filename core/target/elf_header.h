/* What the first page of a loaded ELF file says of it. Cores keep that page when they drop the rest. */
#ifndef JS_TARGET_ELF_HEADER_H
#define JS_TARGET_ELF_HEADER_H

#include "support/cursor.h"

#include <libelf.h>

enum { JS_ELF_HEADER_PAGE = 4096 };

typedef struct js_elf_header {
    uint64_t extent;   /* from the first loaded byte to the last */
    uint64_t identity; /* a hash of the build id, or of the program headers where there is none */
} js_elf_header;

/* False if the page does not start an ELF file that can be loaded. */
bool js_elf_header_parse(js_bytes page, js_elf_header *header);
bool js_elf_file_has_identity(int descriptor, uint64_t identity);

/* Opens an image of loaded segments, first making it forget section headers that it does not hold. */
Elf *js_elf_from_loaded_image(uint8_t *image, size_t size, bool has_sections);

#endif
