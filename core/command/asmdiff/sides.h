/* Turning the operands of `asmdiff` into the two things that it compares. */
#ifndef JS_COMMAND_ASMDIFF_SIDES_H
#define JS_COMMAND_ASMDIFF_SIDES_H

#include "command/command.h"
#include "diff/diff.h"
#include "diff/recording.h"
#include "runtime/image.h"

/* A zeroed one is empty. */
typedef struct js_sides {
    js_recording recordings[JS_SIDES];
    js_image *images[JS_SIDES];
    JS_VECTOR(js_snapshot) reruns;
    bool names_methods; /* rather than asking about all of them */
} js_sides;

void js_sides_deinit(js_sides *sides);

/* Fills in the sides, labels and pairing of `diff`, which then depends on `sides`. `tier` may be NULL. */
bool js_sides_open(js_sides *sides, js_invocation *invocation, const char *tier, js_diff *diff,
                   js_error *error);
bool js_sides_add_reruns(js_sides *sides, const js_option_list *paths, js_diff *diff, js_error *error);

#endif
