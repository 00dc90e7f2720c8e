/* Operands of Mono's code that only their neighbours explain. */
#ifndef JS_RUNTIME_MONO_IDIOMS_H
#define JS_RUNTIME_MONO_IDIOMS_H

#include "runtime/referents.h"

void js_mono_refine(js_namer *namer, js_named_code *code);

#endif
