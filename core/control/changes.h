/* The changes that breakpoints and steps in managed code need, each with its undoing. */
#ifndef JS_CONTROL_CHANGES_H
#define JS_CONTROL_CHANGES_H

#include "jitscope/debugger.h"
#include "runtime/runtime.h"
#include "support/range.h"

/* With a host and a target, a zeroed record has changed nothing. */
typedef struct js_changes {
    const js_host *host;
    js_target *target;
    js_runtime *runtime; /* or NULL */
    int64_t tid;         /* a stopped thread that may be borrowed for a system call */
    js_map bytes;        /* what each written byte was, by address */
    JS_VECTOR(js_address_range) unprotected;
    JS_VECTOR(js_address_range) patchable; /* code that is known to take breakpoints as it is */
} js_changes;

/* Forgets the changes without undoing them. */
void js_changes_deinit(js_changes *changes);

/* A js_target_writer. */
bool js_changes_write(void *changes, uint64_t address, const void *bytes, size_t size, js_error *error);
/* Under W^X, code is in shared memory that not even a debugger can write. This lifts that for one mapping. */
bool js_changes_allow_breakpoint(js_changes *changes, uint64_t address, js_error *error);
bool js_changes_remain(const js_changes *changes);
/* The debugger must have taken its breakpoints out. Pages that stay writable are remembered for another try.
 */
bool js_changes_undo(js_changes *changes, js_error *error);

#endif
