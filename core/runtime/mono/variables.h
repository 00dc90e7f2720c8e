/* A method's variables, which Mono records only under --debug=mdb-optimizations, and their types. */
#ifndef JS_RUNTIME_MONO_VARIABLES_H
#define JS_RUNTIME_MONO_VARIABLES_H

#include "runtime/types.h"

extern const js_value_ops js_mono_values;

#endif
