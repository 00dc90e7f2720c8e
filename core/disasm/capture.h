/* Turning code in a target into its symbolic form. */
#ifndef JS_DISASM_CAPTURE_H
#define JS_DISASM_CAPTURE_H

#include "runtime/snapshot.h"

enum { JS_CAPTURE_SIZE_LIMIT = 16 << 20 /* bytes of one body */ };

/* Holds what has been named so far, so it lasts only while the target stands still. */
typedef struct js_capturer js_capturer;

js_capturer *js_capturer_create(js_runtime *runtime, js_error *error);
/* For a target's native functions. `runtime` may be NULL. */
js_capturer *js_capturer_create_native(js_target *target, js_runtime *runtime, js_error *error);
void js_capturer_release(js_capturer **capturer);
#define JS_AUTO_CAPTURER JS_CLEANUP(js_capturer_release) js_capturer

/* A body's parts are in `arena`, in the method's record and in the capturer. This fails only if the code
 * cannot be read: any other part that is missing is left empty. */
bool js_capture_body(js_capturer *capturer, js_method *method, js_arena *arena, js_body *body,
                     js_error *error);
/* For a stub whose extent nothing records: how far the code at `start` runs before it must leave. */
uint64_t js_measure_stub(js_capturer *capturer, uint64_t start);
/* Only the code, its references and its gaps. */
bool js_capture_range(js_capturer *capturer, uint64_t start, uint64_t size, js_arena *arena, js_body *body,
                      js_error *error);

#endif
