/* Single registers of a debugger's threads, each of which may cost a request to its server. */
#ifndef JS_TARGET_HOST_THREADS_H
#define JS_TARGET_HOST_THREADS_H

#include "jitscope/debugger.h"
#include "target/target.h"

/* Adds the registers in the mask `wanted` that are not known yet, as far as they can be had. */
void js_host_fetch_registers(const js_host *host, const js_cpu *cpu, js_thread *thread, uint64_t wanted);
/* A thread with the registers that a walk begins with. */
js_thread js_host_thread(const js_host *host, const js_cpu *cpu, int64_t tid);
/* A thread of this machine with at least its pc and sp, found without asking the debugger. They are unknown
 * if it is not stopped. */
js_thread js_host_thread_position(const js_host *host, const js_cpu *cpu, int tid);

#endif
