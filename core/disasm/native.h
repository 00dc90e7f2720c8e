/* Native functions as bodies. */
#ifndef JS_DISASM_NATIVE_H
#define JS_DISASM_NATIVE_H

#include "disasm/capture.h"

typedef JS_VECTOR(uint64_t) js_addresses;

/* Appends, in order, the start of each function whose symbol fits the glob. A C++ function's parameters and
 * the scopes around it may be left out. */
bool js_native_match(js_target *target, const char *pattern, js_addresses *starts, js_error *error);

/* The function around `address`, as its symbol or its unwind information bounds it, with its lines. */
bool js_capture_native(js_capturer *capturer, js_target *target, uint64_t address, js_arena *arena,
                       js_body *body, js_error *error);

#endif
