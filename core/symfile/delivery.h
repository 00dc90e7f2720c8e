/* Handing one symbol file to a debugger, in the way that it needs, and taking it back. */
#ifndef JS_SYMFILE_DELIVERY_H
#define JS_SYMFILE_DELIVERY_H

#include "jitscope/debugger.h"
#include "symfile/stand_in.h"
#include "symfile/symfile.h"

typedef struct js_courier {
    const js_host *host;
    uint64_t last_id;
} js_courier;

typedef struct js_delivered {
    uint64_t id;    /* 0 if the debugger does not have it */
    int descriptor; /* of a file that lives in memory, or -1 */
} js_delivered;

bool js_deliver_functions(js_courier *courier, js_target *target, const js_symfile_function *functions,
                          size_t count, js_awaited *awaited, js_delivered *file, js_error *error);
/* Delivers nothing if there are no steps, or the debugger has no use for a stand-in. */
bool js_deliver_stand_in(js_courier *courier, js_target *target, const js_true_steps *steps,
                         js_delivered *file, js_error *error);
/* Accepts a zeroed record, and leaves one. */
void js_take_back(const js_courier *courier, js_delivered *file);

#endif
