/* Running a command, and stopping the managed program in it as its runtime ends. */
#ifndef JS_CONTROL_LAUNCH_H
#define JS_CONTROL_LAUNCH_H

#include "runtime/runtime.h"

typedef struct js_launch {
    const char *const *command; /* ends with NULL */
    bool repeatable;
    /* A glob for some part of the command line of the process that is wanted. Without one, that is an
     * outermost managed process, and one of a runtime's own tools only if there is no other. */
    const char *process;

    /* Called for each such process as it ends. The last call that succeeds is the one that counts. */
    bool (*capture)(void *context, js_runtime *runtime, const char *command_line, js_error *error);
    void *context;

    /* The result. */
    int status; /* as waitpid gives it */
    bool has_captured;
    js_error failure; /* why not */
} js_launch;

/* Fails only if the command could not be run. See js_traced_run for who may call this. */
bool js_launch_run(js_launch *launch, js_error *error);

#endif
