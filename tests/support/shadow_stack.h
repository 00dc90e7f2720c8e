/* A thread's callers, known from watching each instruction run rather than from any unwind table. x86-64. */
#ifndef TESTS_SHADOW_STACK_H
#define TESTS_SHADOW_STACK_H

#include "isa/registers.h"
#include "support/vector.h"

typedef struct shadow_stack {
    /* Each caller's registers as they will be when it resumes, outermost first. */
    JS_VECTOR(js_registers) callers;
    /* A throw or a long jump has moved sp but not yet pc, so the thread belongs to no frame. */
    bool in_transit;
    uint64_t diverted_returns; /* that went elsewhere than to the caller, as when the collector hijacks one */
} shadow_stack;

void shadow_push(shadow_stack *shadow, const js_registers *caller);
/* The caller of a function that is at its first instruction. */
void shadow_push_return(shadow_stack *shadow, const js_registers *callee, uint64_t return_address);
/* Drops the callers up to and including the frame that `resumed` replaces. */
void shadow_abandon_for(shadow_stack *shadow, const js_registers *resumed);
/* One instruction took the thread from `before` to `after`, leaving `top_word` at sp. True for a call. */
bool shadow_follow(shadow_stack *shadow, const js_registers *before, const js_registers *after,
                   uint64_t top_word);
/* The kernel interrupted `before` and entered a signal handler. */
void shadow_follow_signal(shadow_stack *shadow, const js_registers *before, const js_registers *after,
                          uint64_t top_word);

/* False if one is on the stack for signal handlers, say. */
bool on_same_stack(uint64_t a, uint64_t b);

static inline uint64_t pc_of(const js_registers *registers) {
    return registers->values[JS_X64_RIP];
}

static inline uint64_t sp_of(const js_registers *registers) {
    return registers->values[JS_X64_RSP];
}

#endif
