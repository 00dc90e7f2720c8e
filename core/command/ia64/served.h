/* An IA-64 core as it is shown to a debugger that cannot read it. */
#ifndef JS_COMMAND_IA64_SERVED_H
#define JS_COMMAND_IA64_SERVED_H

#include "target/native.h"
#include "unwind/ia64/walk.h"

typedef struct js_served_frame {
    uint64_t pc, cfa;
    uint64_t start, end; /* of its unwind entry, or 0 */
    bool interrupted, is_signal;
} js_served_frame;

static inline uint64_t js_served_place(const js_served_frame *frame) {
    return frame->pc - !frame->interrupted;
}

typedef struct js_served_stack {
    JS_VECTOR(js_served_frame) frames;
    js_error end; /* JS_OK at the outermost frame */
} js_served_stack;

typedef struct js_served_core {
    js_target *target;
    js_ia64_walker *walker;
    const js_threads *threads;
    js_served_stack **stacks; /* by thread, once walked */
    js_bytes auxv;
} js_served_core;

/* ET_CORE, ET_EXEC and so on for an IA-64 ELF file; ET_NONE for any other path. */
unsigned js_ia64_file_type(const char *path);

/* `executable` and `sysroot` may be NULL or empty. */
js_served_core *js_served_open(const char *path, const char *executable, const char *sysroot,
                               js_error *error);
void js_served_close(js_served_core *core);

/* NULL when memory runs out. */
const js_served_stack *js_served_stack_of(js_served_core *core, size_t thread);
/* NULL past the end of the stack. */
js_ia64_unwinder *js_served_seek(js_served_core *core, size_t thread, size_t level);

/* A value of the auxiliary vector, or 0. */
uint64_t js_served_auxv(const js_served_core *core, uint64_t type);
/* NULL if the core does not say which it is. */
const js_module *js_served_program(js_served_core *core);

#endif
