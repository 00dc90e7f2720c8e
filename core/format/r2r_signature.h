/* The signatures by which a ReadyToRun image names its generic instances and what its import cells hold. */
#ifndef JS_FORMAT_R2R_SIGNATURE_H
#define JS_FORMAT_R2R_SIGNATURE_H

#include "format/speller.h"

/* A signature does not store its length. None that is longer than this is read. */
enum { JS_R2R_SIGNATURE_LIMIT = 4096 };

/* The index by which a resolver is asked for System.Private.CoreLib. */
#define JS_R2R_SYSTEM_MODULE UINT32_MAX

typedef struct js_r2r_method {
    uint32_t module; /* its index */
    uint32_t token;  /* a MethodDef or a MemberRef */
    size_t name_end; /* where in the output the parameters start */
} js_r2r_method;

/* Moves past an entry in the table of generic instances, for which it needs no metadata. */
js_r2r_method js_r2r_read_instance(js_cursor *signature);
/* Spells the name and the parameters of such an entry. */
js_r2r_method js_r2r_spell_instance(js_speller *speller, js_cursor *signature);

typedef enum js_r2r_cell_kind {
    JS_CELL_METHOD,
    JS_CELL_HELPER,
    JS_CELL_TYPE,
    JS_CELL_STRING,
    JS_CELL_STATIC,
    JS_CELL_HANDLE,
} js_r2r_cell_kind;

/* Spells what a cell stands for. For a string it gives the UTF-16 units in `string` instead. */
js_r2r_cell_kind js_r2r_spell_cell(js_speller *speller, js_cursor *signature, js_bytes *string);

/* NULL for an unknown number. */
const char *js_r2r_helper_name(uint32_t number);

#endif
