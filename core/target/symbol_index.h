/* A module's symbols by address. libdw would go through all of them for each address. */
#ifndef JS_TARGET_SYMBOL_INDEX_H
#define JS_TARGET_SYMBOL_INDEX_H

#include "support/vector.h"

#include <elfutils/libdwfl.h>

typedef struct js_indexed_symbol {
    uint64_t start, size;
    int number;         /* in the module's table */
    unsigned rank;      /* global names come before weak ones, and those before local ones */
    uint32_t enclosing; /* one more than the index of the nearest earlier symbol that ends later, or 0 */
} js_indexed_symbol;

/* A zeroed index is built by its first use. Free `symbols.items`. */
typedef struct js_symbol_index {
    JS_VECTOR(js_indexed_symbol) symbols;
    bool is_built;
} js_symbol_index;

/* The name of the innermost symbol that holds the address `slack` bytes before this one, or NULL. Past its
 * size, a symbol is believed only if it is a function and its table lists every function. */
const char *js_symbol_index_find(js_symbol_index *index, Dwfl_Module *module, uint64_t address,
                                 uint64_t slack, uint64_t *start);

#endif
