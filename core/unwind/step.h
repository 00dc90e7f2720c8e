/* One step, from a frame to its caller. */
#ifndef JS_UNWIND_STEP_H
#define JS_UNWIND_STEP_H

#include "support/map.h"
#include "unwind/ia64/walk.h"
#include "unwind/stack.h"

struct js_unwinder {
    js_target *target;
    js_map native_rules;    /* by address */
    js_map signing_modules; /* by start; those whose return addresses have been seen signed */
    js_arena arena;
    js_ia64_walker *ia64; /* which does all the work on that CPU */
};

typedef enum js_step_result { JS_STEP_FAILED, JS_STEP_OUTERMOST, JS_STEP_DONE } js_step_result;

/* Fills in pc, sp, place, method and kind from `registers` and `interrupted`. False, with the cause, if
 * the address is in no code that is known; the frame is filled in all the same. */
bool js_frame_identify(js_unwinder *unwinder, js_runtime *runtime, js_frame *frame, js_error *error);
/* The same for a frame that a step gave. A return address in unknown code is a frame that cannot be
 * stepped; anywhere else it is no frame at all, and the result is false. */
bool js_frame_accept(js_unwinder *unwinder, js_runtime *runtime, js_frame *caller, js_error *error);
bool js_frame_rule(js_unwinder *unwinder, js_runtime *runtime, const js_frame *frame, js_rule *rule,
                   js_error *error);
/* Sets the frame's cfa, and the caller's registers, `interrupted` and `repaired`. */
js_step_result js_frame_step(js_unwinder *unwinder, js_runtime *runtime, js_frame *frame, js_frame *caller,
                             js_error *error);

#endif
