/* Printing the GC roots of a thread's frames. */
#ifndef JS_COMMAND_GCINFO_FRAMES_H
#define JS_COMMAND_GCINFO_FRAMES_H

#include "command/command.h"
#include "unwind/roots.h"

/* `found` is NULL for a frame whose roots could not be found, and `problem` then says why. */
void js_gc_print_frame(js_output *out, size_t number, const js_frame *frame, const js_frame_roots *found,
                       const js_error *problem);
json_t *js_gc_frame_json(size_t number, const js_frame *frame, const js_frame_roots *found,
                         const js_error *problem);

/* In a debugger the selected frame, or with `all` its thread. In a shell thread `tid`, or all for 0. */
bool js_gc_print_roots(js_invocation *invocation, bool all, int tid, js_error *error);

#endif
