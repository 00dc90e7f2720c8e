/* The tables of a NativeAOT image. They point with 32-bit distances, so each comes with its address. */
#ifndef JS_FORMAT_AOT_TABLES_H
#define JS_FORMAT_AOT_TABLES_H

#include "format/aot_metadata.h"
#include "format/native_format.h"
#include "support/vector.h"

typedef struct js_aot_blob {
    uint64_t address;
    js_bytes bytes;
} js_aot_blob;

/* The pointer at the cursor, which must be over the blob's bytes. */
static inline uint64_t js_aot_relative(js_aot_blob blob, js_cursor *cursor) {
    uint64_t place = blob.address + cursor->offset;
    return place + (int32_t)js_cursor_u32(cursor);
}

/* A pointer in the table through which the others refer to code and types; 0 past its end. */
uint64_t js_aot_fixup(js_aot_blob fixups, uint32_t index);

/* Most data with pointers in it is stored as instructions, which the program follows as it starts.
 * `packed` runs on past their `size` bytes, where more pointers are. */
bool js_aot_hydrate(js_aot_blob packed, size_t size, size_t header_size, uint64_t *address, js_buffer *data,
                    js_error *error);

typedef struct js_aot_named_code {
    uint64_t address;
    js_aot_method method;
    uint64_t owner_table; /* if the owner's handle must be found from its MethodTable */
} js_aot_named_code;

typedef JS_VECTOR(js_aot_named_code) js_aot_named_codes;

/* These append. A method is in the second table in place of the first if reflection can call it. */
bool js_aot_read_stack_trace_map(const js_aot_metadata *metadata, js_aot_blob map, js_aot_named_codes *codes,
                                 js_error *error);
/* Before .NET 10, `marks_records`: a flag says which entries have metadata. */
bool js_aot_read_invoke_map(js_bytes map, js_aot_blob fixups, bool marks_records, js_aot_named_codes *codes,
                            js_error *error);

/* What the compiler puts where C++ has a function's exception table. */
typedef struct js_aot_function {
    bool is_funclet;
    uint64_t clauses; /* 0 if there are none; both are for a main body */
    uint64_t gc_info;
} js_aot_function;

bool js_aot_read_function(js_aot_blob data, js_aot_function *function, js_error *error);

typedef enum js_aot_clause_kind { JS_AOT_CATCH, JS_AOT_FINALLY, JS_AOT_FILTER } js_aot_clause_kind;

typedef struct js_aot_clause {
    js_aot_clause_kind kind;
    uint32_t try_start, try_end, handler_start, filter_start;
} js_aot_clause;

typedef JS_VECTOR(js_aot_clause) js_aot_clauses;

bool js_aot_read_clauses(js_bytes bytes, uint32_t code_size, js_aot_clauses *clauses, js_error *error);

typedef struct js_aot_line {
    uint32_t offset, line;
    const char *file; /* in `documents` */
} js_aot_line;

typedef JS_VECTOR(js_aot_line) js_aot_lines;

/* .NET 11 can keep lines for stack traces. `entry` is past the fixup that says whose they are. */
bool js_aot_read_lines(js_native_reader *entry, js_bytes documents, js_aot_lines *lines, js_error *error);

#endif
