/* The debugger's breakpoints that are ours, which the user does not see. */
#ifndef JS_CONTROL_TRAPS_H
#define JS_CONTROL_TRAPS_H

#include "control/changes.h"

/* One address may serve several ends. */
typedef enum js_trap_role {
    JS_TRAP_STARTED = 1, /* the runtime can now be read */
    JS_TRAP_NEWS = 2,
    JS_TRAP_TRANSFER = 4, /* a call or jump on the way of a step, whose target is known only there */
    JS_TRAP_ARRIVAL = 8,  /* where a step into a call ends */
    JS_TRAP_DETOUR = 16,  /* the same, for any kind of step */
    JS_TRAP_FOR_STEP = JS_TRAP_TRANSFER | JS_TRAP_ARRIVAL | JS_TRAP_DETOUR,
} js_trap_role;

typedef struct js_trap {
    uint64_t address;
    unsigned roles;
    uint64_t sp; /* a transfer counts only near this sp, unless it is 0 */
    /* A detour counts only while this register is at least `floor`: not in a deeper call of the same code. */
    unsigned floor_register;
    uint64_t floor;
} js_trap;

typedef struct js_traps {
    js_changes *changes;
    JS_VECTOR(js_trap) all;
} js_traps;

/* A stub pushes a few words at most. Anything deeper is a call that the runtime makes meanwhile. */
static inline bool js_trap_fits_stack(const js_trap *trap, uint64_t sp) {
    enum { SLACK = 32 };
    return !trap->sp || (sp + SLACK >= trap->sp && sp <= trap->sp + SLACK);
}

js_trap *js_traps_at(js_traps *traps, uint64_t address);
bool js_traps_add(js_traps *traps, js_trap trap, js_error *error);
/* Takes the roles from every trap, and removes those left with none. */
void js_traps_drop(js_traps *traps, unsigned roles);

#endif
