/* What each symbol file format gives to symbols.c. */
#ifndef JS_FORMAT_SYMBOL_FORMATS_H
#define JS_FORMAT_SYMBOL_FORMATS_H

#include "format/symbols.h"

enum { JS_PATH_LIMIT = 8192 };
/* Entries can share their data, and a byte can stand for a point, so the file's size bounds neither of these.
 */
enum { JS_ALL_PATHS_LIMIT = 64 << 20, JS_POINT_LIMIT = 1 << 22 };

/* Results arrive empty. A method is given by its index. */
typedef struct js_symbols_ops {
    const char *name;
    size_t state_size;
    /* Sets the id and the counts, which must fit the file's size. */
    bool (*open)(js_symbols *symbols, js_error *error);
    /* Ascending in the index. */
    uint32_t (*token_at)(js_symbols *symbols, uint32_t index);
    bool (*document)(js_symbols *symbols, uint32_t index, js_document *document, js_error *error);
    bool (*points)(js_symbols *symbols, uint32_t index, js_sequence_points *points, js_error *error);
    bool (*details)(js_symbols *symbols, uint32_t index, js_method_details *details, js_error *error);
} js_symbols_ops;

extern const js_symbols_ops js_portable_pdb_ops, js_mdb_50_ops, js_mdb_32_ops;

/* The path of a document that the file refers to by a number, starting at 1. */
const char *js_symbols_path(js_symbols *symbols, uint32_t number, js_error *error);

bool js_symbols_add_point(js_sequence_points *points, js_sequence_point point, js_error *error);
bool js_symbols_check_text_length(size_t length, js_error *error);

/* For Mono's formats, whose strings are not terminated. NULL on failure. */
const char *js_symbols_copy_text(js_arena *arena, js_cursor *cursor, uint32_t length, js_error *error);
/* Reads the count, offset and size of one of Mono's tables. */
void js_symbols_table(js_cursor *header, size_t entry_size, js_bytes *table, uint32_t *count);
/* Checks the file's length against the one that Mono's header records. */
bool js_symbols_check_length(const js_symbols *symbols, js_cursor *header, js_error *error);

#endif
