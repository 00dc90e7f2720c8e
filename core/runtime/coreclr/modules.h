/* Finding an assembly among those that the runtime has loaded. */
#ifndef JS_RUNTIME_CORECLR_MODULES_H
#define JS_RUNTIME_CORECLR_MODULES_H

#include "runtime/assembly.h"

/* Reads it from memory, so it serves a part of a single-file program, a file that has been replaced, and one
 * on another machine. One that has not been loaded may still be in the program's bundle. `coreclr` is a
 * js_coreclr, and the caller closes the result. */
js_assembly *js_coreclr_open_loaded(void *coreclr, const char *path);

#endif
