/* Symbol files: portable PDB, and Mono's formats 50 (.mdb) and 32, behind one interface. A method is
 * decoded when it is asked for. Paths stay valid until the file is closed. */
#ifndef JS_FORMAT_SYMBOLS_H
#define JS_FORMAT_SYMBOLS_H

#include "support/arena.h"
#include "support/cursor.h"
#include "support/vector.h"

typedef struct js_sequence_point {
    uint32_t il_offset;
    uint32_t line, column, end_line, end_column; /* 0 where not recorded */
    bool is_hidden;
    const char *file; /* as recorded */
} js_sequence_point;

typedef JS_VECTOR(js_sequence_point) js_sequence_points;

typedef struct js_local {
    const char *name;
    uint32_t slot;
    uint32_t il_start, il_end; /* il_end is JS_WHOLE_METHOD for a local outside any block */
    bool is_hidden;            /* made by the compiler */
} js_local;

#define JS_WHOLE_METHOD UINT32_MAX

typedef struct js_scope {
    const char *kind; /* "lexical", "generated", "iterator body" or "iterator dispatcher" */
    int32_t parent;   /* an index among the method's scopes, or -1 */
    uint32_t il_start, il_end;
} js_scope;

/* A variable that an .mdb says was moved into a closure object. */
typedef struct js_capture {
    const char *name, *field;
    const char *kind; /* "local", "parameter" or "this" */
    int32_t slot;     /* of the local that holds the closure; negative if the method's `this` does */
} js_capture;

typedef struct js_method_details {
    const char *name;       /* if the symbol file has one */
    const char *name_space; /* likewise */
    JS_VECTOR(js_local) locals;
    JS_VECTOR(js_scope) scopes;
    JS_VECTOR(js_capture) captures;
    js_arena arena;
} js_method_details;

void js_method_details_deinit(js_method_details *details);

typedef struct js_document {
    const char *path;
    js_bytes checksum; /* of the source; empty if unknown */
} js_document;

typedef enum js_symbols_format { JS_PORTABLE_PDB, JS_MDB_50, JS_MDB_32 } js_symbols_format;

typedef struct js_symbols {
    js_symbols_format format;
    const char *format_name;
    js_bytes id; /* a PDB's id, or the MVID of an .mdb's assembly; format 32 has none */
    uint32_t method_count, document_count;

    const struct js_symbols_ops *ops;
    void *state;
    js_bytes bytes;
    js_arena arena;
    js_document *documents; /* each is read on first use */
    size_t path_bytes;
} js_symbols;

/* Whether the bytes start as a symbol file does, one that cannot be read included. */
bool js_symbols_have_magic(js_bytes bytes);
/* `bytes` must outlive the result. */
js_symbols *js_symbols_open(js_bytes bytes, js_error *error);
void js_symbols_close(js_symbols *symbols);

/* Indexes start at 0 and must be below the counts. */
uint32_t js_symbols_token_at(js_symbols *symbols, uint32_t index);
const js_document *js_symbols_document(js_symbols *symbols, uint32_t index, js_error *error);

/* These replace what the result held, which is nothing for a method that the file does not describe. Points
 * are in the file's order. */
bool js_symbols_points(js_symbols *symbols, uint32_t token, js_sequence_points *points, js_error *error);
bool js_symbols_details(js_symbols *symbols, uint32_t token, js_method_details *details, js_error *error);

#endif
