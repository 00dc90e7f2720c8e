/* The files that are packed into a single-file program. */
#ifndef JS_RUNTIME_CORECLR_BUNDLE_H
#define JS_RUNTIME_CORECLR_BUNDLE_H

#include "target/native.h"

/* JS_NOT_FOUND if `program` is no bundle, or has no file of that name. */
bool js_bundle_read(js_target *target, const js_module *program, const char *name, js_arena *arena,
                    js_bytes *contents, js_error *error);

#endif
