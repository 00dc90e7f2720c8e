/* A copy of a native module with the true CFI for the frames whose own misleads, such as a handler that a
 * runtime enters by a faked call.
 *
 * LLDB takes no unwinder from a plugin, and no CFI for one module's code from another module. But it prefers
 * .debug_frame to .eh_frame, so a copy with that section added can take the module's place. The copy keeps
 * the module's symbols and debug information. */
#ifndef JS_SYMFILE_STAND_IN_H
#define JS_SYMFILE_STAND_IN_H

#include "target/native.h"

/* One frame at one stop, and its caller as the runtime repaired it. */
typedef struct js_true_step {
    uint64_t place, sp;
    js_registers caller;
    bool caller_interrupted;
} js_true_step;

typedef JS_VECTOR(js_true_step) js_true_steps;

/* Steps outside the module are left out. Adding `bias` to an address in the copy gives the target's. */
bool js_stand_in_write(js_target *target, const js_module *module, const js_true_steps *steps, int descriptor,
                       uint64_t *bias, js_error *error);

#endif
