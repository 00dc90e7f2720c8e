/* C++ names. A mangled name refers back to its own parts, so 200 bytes can stand for more text than memory
 * holds, or keep libstdc++ busy for ever. */
#ifndef JS_TARGET_DEMANGLE_H
#define JS_TARGET_DEMANGLE_H

#include "target/target.h"

/* Appends a symbol, demangled. One that is past the limits stays as it is, and the target gets a note. */
void js_put_symbol(js_target *target, js_buffer *name, const char *symbol);

#endif
