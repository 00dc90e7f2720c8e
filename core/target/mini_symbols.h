/* The symbols that some distributions leave in a stripped file, as an xz stream in .gnu_debugdata. libdw
 * would expand that without a limit, and only expanding it tells its size. So the section is hidden from
 * libdw, and is checked and shown once the module turns out to have no debug file. */
#ifndef JS_TARGET_MINI_SYMBOLS_H
#define JS_TARGET_MINI_SYMBOLS_H

#include "support/error.h"

#include <libelf.h>

typedef struct js_mini_symbols {
    Elf_Scn *hidden; /* or NULL */
} js_mini_symbols;

/* `elf` must be a private copy. */
js_mini_symbols js_mini_symbols_hide(Elf *elf);
/* True if there are none, too. */
bool js_mini_symbols_show(js_mini_symbols *symbols, js_error *error);

#endif
