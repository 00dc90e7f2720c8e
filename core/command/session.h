/* One target with what has been learnt about it. A shell command has a session for as long as it runs; a
 * debugger keeps one for each process. */
#ifndef JS_COMMAND_SESSION_H
#define JS_COMMAND_SESSION_H

#include "unwind/stack.h"

typedef struct js_session {
    js_target *target;
    js_unwinder *unwinder;
    js_runtime *runtime;
    js_error runtime_failure;
    uint64_t detected_epoch;
} js_session;

/* Takes over `target`, and destroys it on failure too. Passes on the failure of a NULL target. */
js_session *js_session_create(js_target *target, js_error *error);
void js_session_destroy(js_session *session);

/* NULL, with the cause, if there is no runtime that jitscope can read. */
js_runtime *js_session_runtime(js_session *session, js_error *error);

#endif
