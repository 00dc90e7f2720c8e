/* The parts of a method that CoreCLR's JIT and its ReadyToRun compiler store alike. */
#ifndef JS_RUNTIME_CLR_BODY_H
#define JS_RUNTIME_CLR_BODY_H

#include "format/clr_debug_info.h"
#include "runtime/il_lines.h"
#include "runtime/runtime.h"

enum { JS_CLR_CODE_LIMIT = 64 << 20 };

/* Addresses are in the method's target. */
typedef struct js_clr_body {
    uint64_t base;      /* that the functions' offsets count from */
    uint64_t functions; /* RUNTIME_FUNCTIONs: the main body's, then the funclets' */
    uint32_t function_count;
    uint64_t debug_info; /* its header, after any flag byte and what that announces; 0 if there is none */
    js_clr_debug_format debug_format;
} js_clr_body;

bool js_clr_body_rules(js_method *method, const js_clr_body *body, js_error *error);
bool js_clr_body_funclets(js_method *method, const js_clr_body *body, js_error *error);
bool js_clr_body_lines(js_method *method, const js_clr_body *body, js_assembly *assembly, uint32_t token,
                       js_error *error);
js_il_pair *js_clr_body_il_map(const js_method *method, const js_clr_body *body, js_arena *arena,
                               size_t *count, js_error *error);
/* Appends the undecoded IL map, or else the variables. */
bool js_clr_body_debug_part(const js_method *method, const js_clr_body *body, bool wants_map, js_buffer *part,
                            js_error *error);

/* clr_variables.c */

bool js_clr_body_variables(js_method *method, const js_clr_body *body, js_assembly *assembly, uint32_t token,
                           js_error *error);

/* Whether a variable stays in a register past the prolog, as it never does in unoptimized code. */
bool js_clr_body_keeps_registers(js_method *method, const js_clr_body *body);

#endif
