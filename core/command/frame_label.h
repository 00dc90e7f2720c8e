/* What to call a frame. */
#ifndef JS_COMMAND_FRAME_LABEL_H
#define JS_COMMAND_FRAME_LABEL_H

#include "command/output.h"
#include "unwind/stack.h"

/* Whatever is not known is NULL or 0. */
typedef struct js_frame_label {
    const char *function, *signature, *tier;
    const char *module; /* the library's or the assembly's file name */
    const char *file;
    unsigned line;
} js_frame_label;

js_frame_label js_label_frame(js_target *target, const js_frame *frame);
/* "in FUNCTION at FILE:LINE", without a newline. */
void js_frame_label_print(js_output *out, const js_frame_label *label);

#endif
