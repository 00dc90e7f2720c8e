/* ReadyToRun: code that was compiled ahead of time into an assembly, or into a composite image that serves
 * several. All places are RVAs. Opening reads only the header. */
#ifndef JS_FORMAT_R2R_H
#define JS_FORMAT_R2R_H

#include "format/clr_debug_info.h"
#include "format/native_format.h"
#include "format/pe.h"
#include "jitscope/gcinfo.h"
#include "support/vector.h"

typedef enum js_r2r_section_type {
    JS_R2R_IMPORTS = 101,
    JS_R2R_FUNCTIONS = 102,
    JS_R2R_METHOD_ENTRIES = 103,
    JS_R2R_EXCEPTIONS = 104,
    JS_R2R_DEBUG_INFO = 105,
    JS_R2R_IMPORT_THUNKS = 106,
    JS_R2R_INSTANCE_ENTRIES = 109,
    JS_R2R_MANIFEST = 112,
    JS_R2R_COMPONENTS = 115,
    JS_R2R_OWNER = 116,
    JS_R2R_MANIFEST_MVIDS = 118,
    JS_R2R_HOT_COLD_MAP = 120,
} js_r2r_section_type;

typedef struct js_r2r {
    const js_pe *pe;
    uint16_t major, minor;
    js_gc_arch arch;
    unsigned gc_format;
    bool is_composite;
    js_clr_debug_format debug_format;
    js_bytes sections;

    /* The table of RUNTIME_FUNCTIONs: bodies, each followed by its funclets. */
    uint32_t functions_rva, function_count, function_size;
    js_bytes functions; /* not fetched */
} js_r2r;

/* JS_NOT_FOUND for an image without precompiled code. `pe` must outlive the result, which owns nothing. */
bool js_r2r_open(js_r2r *r2r, const js_pe *pe, js_error *error);

/* Zero if there is none. */
js_pe_range js_r2r_section(const js_r2r *r2r, js_r2r_section_type type);

/* The start of a function, without the Thumb bit. */
bool js_r2r_function_start(const js_r2r *r2r, uint32_t index, uint32_t *rva, js_error *error);

/* A method's code, funclets included. */
typedef struct js_r2r_body {
    uint32_t function, function_count;
    uint32_t rva, size;
    uint32_t gc_info;
} js_r2r_body;

/* `function` must start a body. Function 0 does, and so does the one after a body's last. */
bool js_r2r_body_at(const js_r2r *r2r, uint32_t function, js_r2r_body *body, js_error *error);
/* JS_NOT_FOUND if no method's code holds the RVA. */
bool js_r2r_find_body(const js_r2r *r2r, uint32_t rva, js_r2r_body *body, js_error *error);

/* Where the IL map and variables of the body that starts with `function` are, or JS_NOT_FOUND. They do not
 * store their length, so the range runs to the end of the section. */
bool js_r2r_debug_info(const js_r2r *r2r, uint32_t function, js_pe_range *range, js_error *error);

/* Records of six u32: flags, the start and end of the try and of the handler, a class token or a filter. */
enum { JS_R2R_CLAUSE_SIZE = 24 };
/* Empty for a method without clauses. */
bool js_r2r_clauses(const js_r2r *r2r, uint32_t body_rva, js_bytes *clauses, js_error *error);

/* Which method a body is. */
typedef struct js_r2r_entry {
    uint32_t module;    /* its index */
    uint32_t token;     /* a MethodDef or a MemberRef there; 0 for a function that is no entry point */
    uint32_t signature; /* of a generic instance, else 0 */
} js_r2r_entry;

/* Reads every entry point into `entries`, a zeroed array with one element a function. */
bool js_r2r_read_entries(const js_r2r *r2r, js_r2r_entry *entries, js_error *error);

/* The signature of the import cell at `rva`. JS_NOT_FOUND if it is no cell. */
bool js_r2r_cell_signature(const js_r2r *r2r, uint32_t rva, uint32_t *signature, js_error *error);

#endif
