/* Running a command under ptrace, with all that it starts, and otherwise as if it had been run directly.
 *
 * Tracing changes nothing in the command, so it runs on if this process dies. */
#ifndef JS_CONTROL_TRACED_RUN_H
#define JS_CONTROL_TRACED_RUN_H

#include "support/error.h"

/* Each is called while the thread is stopped. */
typedef struct js_trace_hooks {
    void (*made_thread)(void *context, int tid);
    void (*replaced_program)(void *context, int pid);
    /* The process still has its memory. */
    void (*exiting)(void *context, int tid);
    /* True keeps the signal from the program. */
    bool (*signalled)(void *context, int tid, int signal);
} js_trace_hooks;

/* Gives the command's status, as waitpid does. `defaults` are NAME=VALUE for names that the environment
 * lacks. Both lists end with NULL. Signals that are sent to this process go to the command. This waits for
 * any child, so it suits only a process that has no others, and one thread. */
bool js_traced_run(const char *const *command, const char *const *defaults, const js_trace_hooks *ops,
                   void *context, int *status, js_error *error);

#endif
