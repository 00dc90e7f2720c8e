/* How .NET's collector scans a stack that has handlers on it.
 *
 * A handler is a funclet: it runs on top of the stack, but uses the slots of its parent frame through the
 * same frame pointer, and reports them in the parent's stead. */
#ifndef JS_RUNTIME_CLR_FUNCLETS_H
#define JS_RUNTIME_CLR_FUNCLETS_H

#include "runtime/objects.h"

#define JS_CLR_UNWOUND "an exception has unwound it"

/* Whether the managed frame at `index` is one of those that called the handler, and will go on after it. */
typedef bool js_dispatcher_test(const js_scanned_frame *frames, size_t funclet, size_t index);

/* Marks the frames that are dead because of a handler further in. */
void js_clr_judge_funclets(js_scanned_frame *frames, size_t count, js_dispatcher_test *is_dispatcher);

#endif
