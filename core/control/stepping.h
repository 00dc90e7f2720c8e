/* Helping a debugger's own steps through managed code.
 *
 * A debugger steps over any callee that has no lines at its first instruction, and in managed code that is
 * nearly every callee: a stub, or the compiler. So a step into a call gets traps on the line's calls, which
 * lead through stubs to the method or C function behind them. */
#ifndef JS_CONTROL_STEPPING_H
#define JS_CONTROL_STEPPING_H

#include "control/detours.h"

/* The debugger may stand at `address`, on the way into a callee, and must see that it is in a younger frame.
 */
typedef bool js_entry_visitor(void *context, uint64_t address, js_error *error);

typedef struct js_stepping {
    js_traps *traps;
    js_entry_visitor *enter;
    void *context;
    js_decoder *decoder;
    int64_t tid; /* of the thread that steps */
    js_step_kind kind;
    js_detours detours;
} js_stepping;

void js_stepping_deinit(js_stepping *stepping);

/* `sp` is that of the frame that the user steps in. */
bool js_stepping_begin(js_stepping *stepping, js_unwinder *unwinder, js_runtime *runtime, int64_t tid,
                       uint64_t sp, js_step_kind kind, js_error *error);
/* The thread is at this trap. True if that ends its step. */
bool js_stepping_has_arrived(js_stepping *stepping, const js_trap *trap);
/* The thread is at a call or jump that has a JS_TRAP_TRANSFER trap. */
bool js_stepping_transfer(js_stepping *stepping, js_runtime *runtime, const js_trap *trap, js_error *error);

#endif
