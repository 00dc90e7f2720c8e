/* Breakpoints in managed code. The debugger binds its own to whatever symbols it has, so the work is to hear
 * of each body of a wished method before it runs, and to get it published and writable. */
#ifndef JS_CONTROL_BREAKPOINTS_H
#define JS_CONTROL_BREAKPOINTS_H

#include "control/traps.h"
#include "control/wish.h"

/* A body that the debugger needs, under a further name if `alias` is set. */
typedef bool js_body_visitor(void *context, js_method *body, const char *alias, js_error *error);

typedef struct js_breakpoints {
    js_traps *traps;
    js_body_visitor *want;
    void *context;
    JS_VECTOR(js_wish *) wishes;
    bool has_hook, has_changed;
} js_breakpoints;

void js_breakpoints_deinit(js_breakpoints *breakpoints);

/* The locations of all the user's breakpoints. "*ADDRESS" says where the debugger has bound one. */
bool js_breakpoints_set(js_breakpoints *breakpoints, const char *const *locations, size_t count,
                        js_error *error);
/* Watches for what is wished, and covers the code that exists. Without a runtime it waits for one. */
bool js_breakpoints_arm(js_breakpoints *breakpoints, js_runtime *runtime, js_error *error);
/* A thread is at the JS_TRAP_NEWS trap. */
bool js_breakpoints_hear(js_breakpoints *breakpoints, js_runtime *runtime, int64_t tid, js_error *error);
/* False if the debugger bound the location to another method, only because the right one has no code yet. */
bool js_breakpoints_accept(const js_breakpoints *breakpoints, const char *location, js_method *body);
/* Notes each wish that has no method, once. */
void js_breakpoints_explain(js_breakpoints *breakpoints, js_target *target);

#endif
