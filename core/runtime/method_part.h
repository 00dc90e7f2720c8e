/* The parts of a method: its main body, and each funclet. */
#ifndef JS_RUNTIME_METHOD_PART_H
#define JS_RUNTIME_METHOD_PART_H

#include "runtime/method.h"

typedef struct js_code_part {
    uint32_t start, end; /* the main body's start is 0 */
} js_code_part;

static inline js_code_part js_method_part_at(js_method *method, uint32_t offset) {
    const js_funclet_table *funclets = js_method_funclets(method, NULL);
    js_code_part part = {0, method->code.size};
    for (size_t i = 0; funclets && i < funclets->count; i++)
        if (funclets->starts[i] <= offset)
            part.start = funclets->starts[i];
        else if (funclets->starts[i] < part.end)
            part.end = funclets->starts[i];
    return part;
}

#endif
