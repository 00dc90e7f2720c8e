/* The steps of a stack walk that Mono's unwind programs and its own CFI get wrong. */
#ifndef JS_RUNTIME_MONO_REPAIR_H
#define JS_RUNTIME_MONO_REPAIR_H

#include "runtime/runtime.h"

bool js_mono_repair(js_runtime *runtime, js_step *step);

#endif
