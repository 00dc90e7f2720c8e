/* The steps of a stack walk that Mono's unwind programs and its own CFI get wrong. */
#ifndef JS_RUNTIME_MONO_REPAIR_H
#define JS_RUNTIME_MONO_REPAIR_H

#include "runtime/mono/mono.h"

bool js_mono_repair(js_runtime *runtime, js_step *step);

/* The rest serve each CPU's own `repair`. */

/* Takes the registers of a saved context, if they fit the frame that the step seems to return to. */
bool js_mono_adopt_context(js_mono *mono, uint64_t context, js_step *step);
/* Where the dispatcher calls a filter, or a finally or fault block. */
uint64_t js_mono_handler_entry(const js_method *method, const js_clause *clause);
/* Makes the dispatcher the caller of such a block, in place of its method's caller. */
void js_mono_return_to_dispatcher(const js_mono *mono, js_step *step, uint64_t pc, uint64_t sp);
/* Moves the caller of a throw to the check that failed, if that is earlier in the same method. */
bool js_mono_return_to_check(js_step *step, uint64_t check);

#endif
