/* The outer frames of a stack as an earlier survey found them. Between two steps most stacks do not change,
 * and the rest only at their inner end; comparing their bytes is far cheaper than walking them. */
#ifndef JS_SYMFILE_KNOWN_STACK_H
#define JS_SYMFILE_KNOWN_STACK_H

#include "target/target.h"

typedef struct js_known_frame {
    uint64_t pc, sp;
    uint64_t digest; /* of the bytes from sp to the caller's */
} js_known_frame;

/* The outermost frame comes first. */
typedef JS_VECTOR(js_known_frame) js_known_stack;

/* Forgets each frame whose bytes have changed, with its callees. */
void js_known_stack_check(js_known_stack *stack, js_target *target);
/* How many frames there are from this one outwards, or 0 if it is not known. */
size_t js_known_stack_find(const js_known_stack *stack, uint64_t pc, uint64_t sp);
/* Adds a callee of the innermost frame. False if that cannot be done, and then none of its own may follow. */
bool js_known_stack_push(js_known_stack *stack, js_target *target, uint64_t pc, uint64_t sp);

#endif
