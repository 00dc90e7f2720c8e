/* CoreCLR's debug info for one body of code: its map from native to IL offsets, and its variables. */
#ifndef JS_FORMAT_CLR_DEBUG_INFO_H
#define JS_FORMAT_CLR_DEBUG_INFO_H

#include "support/cursor.h"
#include "support/vector.h"

enum { JS_CLR_DEBUG_HEADER_LIMIT = 40 };

/* Each is named after the first version of .NET to write it. */
typedef enum js_clr_debug_format {
    JS_CLR_DEBUG_UNKNOWN,
    JS_CLR_DEBUG_8,
    JS_CLR_DEBUG_10, /* packs the map's bits */
    JS_CLR_DEBUG_11, /* has another header, marks awaits, and says where calls leave their results */
} js_clr_debug_format;

/* Offsets count from the header's start. */
typedef struct js_clr_debug_parts {
    uint64_t map_offset, map_size;
    uint64_t variables_offset, variables_size;
} js_clr_debug_parts;

typedef struct js_clr_boundary {
    uint32_t native_offset;
    int32_t il_offset; /* -1 none, -2 prolog, -3 epilog */
} js_clr_boundary;

typedef enum js_clr_location {
    JS_CLR_REGISTER,
    JS_CLR_REGISTER_BY_REFERENCE,
    JS_CLR_FLOAT_REGISTER,
    JS_CLR_STACK,
    JS_CLR_STACK_BY_REFERENCE,
    JS_CLR_ELSEWHERE, /* split between places */
} js_clr_location;

typedef struct js_clr_variable {
    uint32_t start, end;
    int32_t number; /* arguments, then locals; negative for the runtime's hidden arguments */
    js_clr_location location;
    uint32_t base; /* a register, as instructions number them */
    int32_t offset;
} js_clr_variable;

typedef JS_VECTOR(js_clr_boundary) js_clr_boundaries;
typedef JS_VECTOR(js_clr_variable) js_clr_variables;

bool js_clr_debug_header(js_bytes header, js_clr_debug_format format, js_clr_debug_parts *parts,
                         js_error *error);
/* Entries that only mark a call are left out, and so are the results of calls among the variables. */
bool js_clr_debug_map(js_bytes map, js_clr_debug_format format, js_clr_boundaries *boundaries,
                      js_error *error);
bool js_clr_debug_variables(js_bytes table, js_clr_debug_format format, js_clr_variables *variables,
                            js_error *error);

#endif
