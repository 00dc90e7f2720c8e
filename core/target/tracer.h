/* Holding a process's threads still with ptrace. Should the tracer die, the kernel lets them all go on,
 * with any signal that they were about to get. */
#ifndef JS_TARGET_TRACER_H
#define JS_TARGET_TRACER_H

#include "target/target.h"

typedef JS_VECTOR(int) js_tids;

/* The main thread first. */
bool js_list_tids(int pid, js_tids *tids, js_error *error);
/* `held` lists the threads to release, after a failure too. */
bool js_tracer_stop(int pid, js_tids *held, js_error *error);
void js_tracer_release(js_tids *held);
/* Leaves every register unknown unless this thread is the tracer and `tid` is stopped. */
void js_tracer_registers(const js_cpu *cpu, int tid, js_registers *registers);

#endif
