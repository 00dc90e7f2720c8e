/* A runtime says what code is at an address and what code exists. Nothing above this folder knows which
 * runtime it has.
 *
 * To add one, make a folder NAME here that defines `const js_runtime_ops js_runtime_NAME`, with an
 * exports.txt that lists the exported symbols by which a process with that runtime is recognised. */
#ifndef JS_RUNTIME_RUNTIME_H
#define JS_RUNTIME_RUNTIME_H

#include "runtime/method.h"
#include "support/map.h"
#include "target/target.h"

/* False stops the listing, and must set the error. */
typedef bool js_code_visitor(void *context, const js_code *code, js_error *error);

/* One step of a stack walk, offered to the runtime after the rules were applied. */
typedef struct js_step {
    const js_registers *callee;
    js_method *callee_method; /* NULL for native code */
    uint64_t return_slot;     /* where the return address was read from, or 0 */
    js_registers caller;      /* the runtime may correct it */
    bool caller_interrupted;  /* set if the caller's pc is exact rather than a return address */
} js_step;

typedef struct js_runtime_ops {
    /* Sets `state` and `description`. JS_NOT_FOUND if the target does not have this runtime, or has not
     * started it yet. */
    bool (*open)(js_runtime *runtime, js_error *error);
    void (*close)(js_runtime *runtime);
    /* JS_NOT_FOUND if the address is not the runtime's code. `code` arrives zeroed. */
    bool (*find)(js_runtime *runtime, uint64_t address, js_code *code, js_error *error);
    /* Visits all the code that the runtime compiled, and precompiled code too if asked. */
    bool (*list)(js_runtime *runtime, bool precompiled, js_code_visitor *visit, void *context,
                 js_error *error);
    /* Fills in one part of the record, or fails with JS_NOT_FOUND if the method has none. A stub without
     * rules is unwound by following its instructions. */
    bool (*decode)(js_method *method, js_method_part part, js_error *error);

    /* The rest may be NULL or empty. */

    /* Corrects a step that no static rule describes; true if it changed anything. */
    bool (*repair)(js_runtime *runtime, js_step *step);
    /* The rule, based on sp, for a thread that stopped where the CFI of `library` is wrong; false elsewhere.
     */
    bool (*correct_rule)(js_runtime *runtime, uint64_t pc, js_rule *rule);
    /* Signals that the runtime uses for itself, so that a debugger should pass them. Ends with 0. */
    const int *private_signals;
    /* The environment variable that turns on the runtime's own, slower, support for GDB. */
    const char *superseded_setting;
    const struct js_runtime_traits *traits;  /* runtime/traits.h */
    const struct js_watch_ops *watch;        /* runtime/watch.h */
    const struct js_object_ops *objects;     /* runtime/objects.h */
    const struct js_referent_ops *referents; /* runtime/referents.h */
    const struct js_value_ops *values;       /* runtime/types.h */
} js_runtime_ops;

struct js_runtime {
    const js_runtime_ops *ops;
    js_target *target;
    void *state;
    char description[96];            /* ".NET 10.0.12" */
    const struct js_module *library; /* its native code, whose assembly parts have inexact CFI; may be NULL */

    const char *sought; /* during `list`, a pattern: code that cannot match it may be left out */

    js_map methods;                  /* by start */
    js_map answers;                  /* by address, for this epoch */
    JS_VECTOR(js_method *) departed; /* gone, but perhaps still referred to */
    uint64_t epoch;
    /* A debugger's step asks about the same few methods at each of its many stops. */
    js_method *lasting[8];
    size_t next_lasting;
};

typedef JS_VECTOR(js_method *) js_methods;
/* Orders js_methods by address. */
int js_compare_methods(const void *a, const void *b);

/* The runtimes that can be detected; NULL past the last. */
const js_runtime_ops *js_runtime_kind(size_t index);
/* JS_NOT_FOUND if the target has no runtime that has started. */
js_runtime *js_runtime_detect(js_target *target, js_error *error);
/* For a source of methods that is chosen rather than detected. `state` is there when ops->open runs;
 * ops->close runs only if that succeeded. */
js_runtime *js_runtime_open(const js_runtime_ops *ops, js_target *target, void *state, js_error *error);
void js_runtime_destroy(js_runtime *runtime);

/* The runtime owns its records. One stays valid until js_runtime_sweep finds that it is gone. */
js_method *js_runtime_method_at(js_runtime *runtime, uint64_t address, js_error *error);
/* The same for code that the runtime has described in another way. */
js_method *js_runtime_record(js_runtime *runtime, const js_code *code, js_error *error);
/* These two append records, in ascending order. METHOD is a pattern or an address, and matching nothing
 * is JS_NOT_FOUND. */
bool js_runtime_methods(js_runtime *runtime, bool precompiled, js_methods *methods, js_error *error);
bool js_runtime_match(js_runtime *runtime, const char *method, js_methods *methods, js_error *error);

/* Whether the runtime still has this code, now that the program has run. */
bool js_method_is_current(js_method *method);
/* Frees the records that were found to be gone. */
void js_runtime_sweep(js_runtime *runtime);

#endif
