/* What the numbers in CoreCLR's code stand for. The work is done in naming/. */
#ifndef JS_RUNTIME_CORECLR_REFERENTS_H
#define JS_RUNTIME_CORECLR_REFERENTS_H

#include "runtime/referents.h"

extern const js_referent_ops js_coreclr_referents;

#endif
