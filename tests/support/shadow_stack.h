/* A thread's callers, known from watching each instruction run rather than from any unwind table. */
#ifndef TESTS_SHADOW_STACK_H
#define TESTS_SHADOW_STACK_H

#include "support/vector.h"
#include "tracee.h"

typedef struct shadow_stack {
    const tracee *thread;
    /* Each caller's registers as they will be when it resumes, outermost first. */
    JS_VECTOR(js_registers) callers;
    /* A throw or a long jump has moved sp but not yet pc, so the thread belongs to no frame. */
    bool in_transit;
    uint64_t diverted_returns; /* that went elsewhere than to the caller, as when the collector hijacks one */
} shadow_stack;

void shadow_push(shadow_stack *shadow, const js_registers *caller);
/* Drops the callers up to and including the frame that `resumed` replaces. */
void shadow_abandon_for(shadow_stack *shadow, const js_registers *resumed);
/* One instruction took the thread from `before` to where it is. True for a call. */
bool shadow_follow(shadow_stack *shadow, const js_registers *before);
/* The kernel interrupted `before` and entered a signal handler. */
void shadow_follow_signal(shadow_stack *shadow, const js_registers *before);

static inline uint64_t pc_of(const tracee *thread, const js_registers *registers) {
    return registers->values[thread->cpu->pc];
}

static inline uint64_t sp_of(const tracee *thread, const js_registers *registers) {
    return registers->values[thread->cpu->sp];
}

#endif
