/* Where a step can end up that a debugger does not expect: in the handler of an exception, behind a catch
 * block, or behind the wrapper that called the method. Each gets a trap. */
#ifndef JS_CONTROL_DETOURS_H
#define JS_CONTROL_DETOURS_H

#include "control/traps.h"
#include "isa/instruction.h"
#include "unwind/stack.h"

/* A zeroed record is empty. */
typedef struct js_detours {
    /* The step's frame returns here, into code that the step should run through; or 0. */
    uint64_t passage;
    /* What the callers need, which is the same from one step to the next. */
    JS_VECTOR(js_trap) outer;
    uint64_t caller_pc, caller_sp;
    bool is_incomplete; /* memory ran out */
} js_detours;

/* Whether it is code of the runtime's making that only passes a call on. */
bool js_method_is_wrapper(js_method *method);

/* `frames` is the step's frame and its callers: at least one, and as far as one that is not a wrapper. */
bool js_detours_trap_frame(js_detours *detours, js_traps *traps, js_decoder *decoder, const js_frame *frames,
                           size_t count, js_error *error);
/* The handlers in `caller` and beyond. */
bool js_detours_trap_callers(js_detours *detours, js_traps *traps, js_unwinder *unwinder, js_runtime *runtime,
                             const js_frame *caller, js_error *error);

#endif
