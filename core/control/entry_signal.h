/* Making a traced process stop on entry to a function, without a breakpoint.
 *
 * A breakpoint kills the program if its tracer has died. Instead the function is made to send its thread a
 * signal that is ignored by default: a tracer sees it, and without one nothing happens. */
#ifndef JS_CONTROL_ENTRY_SIGNAL_H
#define JS_CONTROL_ENTRY_SIGNAL_H

#include "target/native.h"

#include <signal.h>

enum { JS_ENTRY_SIGNAL = SIGURG };

/* No thread may be at the function's start. `stop_pc` gets where a thread is when the signal comes. */
bool js_entry_signal_install(js_target *target, int pid, const js_module *module, uint64_t function,
                             uint64_t *stop_pc, js_error *error);

#endif
