/* What a snapshot needs to know of a runtime beyond its code: how it is set up and how it ends. Each list
 * ends with NULL, and any field may be NULL. */
#ifndef JS_RUNTIME_TRAITS_H
#define JS_RUNTIME_TRAITS_H

#include "runtime/snapshot.h"

typedef struct js_runtime_traits {
    /* An export that is called before the runtime frees its code, if it does that before it exits. */
    const char *teardown_function;
    /* NAME=VALUE, for the environment of a run whose code is the same each time. */
    const char *const *repeatable_settings;
    /* Globs for the names of environment variables that bear on the code. */
    const char *const *setting_patterns;
    /* The same for the options that come before the program's name on the command line. */
    const char *const *option_patterns;
    /* An export of the library that compiles the code. */
    const char *jit_export;
    /* Files that are mapped by the runtime's own tools, which build or start the program of interest. */
    const char *const *launcher_files;
    /* Why another run may give other code; NULL if nothing suggests that it would. */
    const char *(*caution)(const js_snapshot *snapshot);
} js_runtime_traits;

#endif
