/* Finding the operands that are addresses, and what each stands for. */
#ifndef JS_DISASM_OPERANDS_H
#define JS_DISASM_OPERANDS_H

#include "disasm/flow.h"

/* Zero it, then set the first two. */
typedef struct js_resolver {
    js_namer *namer;
    const js_flow_walk *walk;
    js_method *method; /* of the body at hand, or NULL */
    struct {
        js_referent (*items)[JS_OPERAND_LIMIT];
        size_t count, capacity;
    } referents;
    JS_VECTOR(js_reference) references;
} js_resolver;

void js_resolver_deinit(js_resolver *resolver);

/* Fills in the references of the body that the walk has just finished. */
bool js_resolve_operands(js_resolver *resolver, js_method *method, js_arena *arena, js_body *body,
                         js_error *error);

#endif
