/* A live process on this machine as a target. */
#ifndef JS_TARGET_PROCESS_H
#define JS_TARGET_PROCESS_H

#include "target/target.h"

/* Stops every thread until the target is destroyed or this process ends, however it ends. `sysroot` may
 * be NULL. */
js_target *js_process_attach(int pid, const char *sysroot, js_error *error);
/* For a process that someone else keeps stopped. Its threads have registers only if the calling thread
 * is their tracer. */
js_target *js_process_observe(int pid, const char *sysroot, js_error *error);
/* Whether an observed process has called exec or has ended, after which the target reads nothing. */
bool js_process_has_replaced_program(js_target *target);

#endif
