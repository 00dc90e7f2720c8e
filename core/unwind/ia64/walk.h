/* The stacks of an IA-64 core: the public unwinder, with a target as its host. */
#ifndef JS_UNWIND_IA64_WALK_H
#define JS_UNWIND_IA64_WALK_H

#include "jitscope/ia64.h"
#include "unwind/stack.h"

typedef struct js_ia64_walker js_ia64_walker;

js_ia64_walker *js_ia64_walker_create(js_target *target, js_error *error);
void js_ia64_walker_destroy(js_ia64_walker *walker);

/* As js_unwinder_walk. */
bool js_ia64_walker_walk(js_ia64_walker *walker, const js_thread *thread, js_frame_visitor *visit,
                         void *context, js_error *end);

/* During the visit of one of those frames, the unwinder that is at it. */
static inline js_ia64_unwinder *js_ia64_unwinder_of(const js_frame *frame) {
    return (js_ia64_unwinder *)frame->cpu_state;
}

/* The unwinder at the frame `level` calls out from the thread's innermost. Asking for frames in order costs
 * one step each. */
js_ia64_unwinder *js_ia64_walker_seek(js_ia64_walker *walker, const js_thread *thread, size_t level,
                                      js_error *error);

/* Valid as long as the walker. */
const js_ia64_host *js_ia64_walker_host(const js_ia64_walker *walker);

enum { JS_IA64_VALUE_SIZE = 36 };

/* Writes a register's value as "0x...", or "" if its NaT bit is set. False if it is lost or unreadable. */
bool js_ia64_format_register(js_ia64_unwinder *unwinder, unsigned number, bool with_scratch_predicates,
                             char text[JS_IA64_VALUE_SIZE]);

#endif
