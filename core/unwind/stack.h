/* Whole stacks: native and managed frames together, innermost first. */
#ifndef JS_UNWIND_STACK_H
#define JS_UNWIND_STACK_H

#include "runtime/runtime.h"

enum { JS_FRAME_LIMIT = 1 << 20 };

/* Whether a return address could lie there. A core does not say so for a file that it left out. */
static inline bool js_mapping_may_hold_code(const js_mapping *mapping) {
    return mapping && ((mapping->flags & JS_MAP_EXECUTE) || (!mapping->flags && *mapping->path));
}

typedef enum js_frame_kind {
    JS_FRAME_NATIVE,
    JS_FRAME_MANAGED,
    JS_FRAME_STUB,
    JS_FRAME_SIGNAL
} js_frame_kind;

/* `value` is "0x..." or, for a register that holds no value, NULL. */
typedef void js_register_visitor(void *context, const char *name, const char *value);

typedef struct js_frame {
    uint64_t pc, sp;
    uint64_t cfa;   /* the caller's sp, or 0 if the walk ends here without finding it */
    uint64_t place; /* the address that gives the frame its name and line: pc, or inside the call */
    js_frame_kind kind;
    bool interrupted; /* pc is the next instruction to run, rather than a return address */
    bool repaired;    /* the runtime corrected the step that led here */
    bool was_signed;  /* pc may have had a pointer-authentication code, which a debugger may not take off */
    js_method *method;
    js_registers registers;
    /* A CPU whose registers do not fit above lists them through this, during the visit only. */
    void (*list_registers)(const struct js_frame *frame, js_register_visitor *visit, void *context);
    const void *cpu_state;
} js_frame;

/* False ends the walk early. */
typedef bool js_frame_visitor(void *context, const js_frame *frame);

/* Holds the caches that make walking fast. */
typedef struct js_unwinder js_unwinder;

js_unwinder *js_unwinder_create(js_target *target, js_error *error);
void js_unwinder_destroy(js_unwinder *unwinder);

/* True if the walk reached the outermost frame or the visitor ended it; else `end` says why it stopped.
 * `runtime` may be NULL. */
bool js_unwinder_walk(js_unwinder *unwinder, js_runtime *runtime, const js_thread *thread,
                      js_frame_visitor *visit, void *context, js_error *end);

#endif
