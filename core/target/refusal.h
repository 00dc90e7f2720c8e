/* The kernel refuses ptrace with one errno for many causes. This tells them apart, and gives the remedy. */
#ifndef JS_TARGET_REFUSAL_H
#define JS_TARGET_REFUSAL_H

#include "support/error.h"

typedef enum js_yama_scope {
    JS_YAMA_OFF,
    JS_YAMA_CHILDREN,
    JS_YAMA_ADMINISTRATOR,
    JS_YAMA_NEVER
} js_yama_scope;

typedef struct js_refusal {
    int pid, tracer;
    unsigned user, owner; /* ours and the process's */
    js_yama_scope yama;
    bool is_ourself, is_kernel_thread, is_our_child;
    bool is_privileged;  /* it is not dumpable, or has a group or a capability that we lack */
    bool has_capability; /* we have CAP_SYS_PTRACE */
} js_refusal;

/* Both give false. The second finds the facts, after `tid` of process `pid` could not be traced. */
bool js_refusal_explain(const js_refusal *facts, js_error *error);
bool js_fail_refused(int pid, int tid, js_error *error);

#endif
