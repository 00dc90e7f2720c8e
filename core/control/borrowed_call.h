/* A system call made by a stopped thread of the target, which is then put back exactly as it was. It serves
 * a debugger that is the tracer itself, and works even where the debugger refuses to run the thread. */
#ifndef JS_CONTROL_BORROWED_CALL_H
#define JS_CONTROL_BORROWED_CALL_H

#include "target/target.h"

bool js_borrowed_mprotect(js_target *target, int tid, uint64_t start, uint64_t size, int protection,
                          js_error *error);

#endif
