/* The three kinds of code that CoreCLR runs: what its JIT compiled, ReadyToRun images, and stubs. */
#ifndef JS_RUNTIME_CORECLR_CODE_H
#define JS_RUNTIME_CORECLR_CODE_H

#include "runtime/coreclr/coreclr.h"
#include "runtime/precompiled.h"

/* What js_code.private holds. js_code.handle is the MethodDesc. */
enum {
    JS_CODE_HEADER,      /* the JIT's code header; 0 for ReadyToRun; for a stub, its kind */
    JS_CODE_BASE,        /* the start of the range section */
    JS_CODE_FINGERPRINT, /* of code that can be unloaded */
};

/* Kinds beside the runtime's own. */
enum { JS_STUB_IMPORT_THUNK = JS_STUB_KIND_LIMIT, JS_STUB_OTHER };

/* jitted.c */

/* The method whose block starts at `start`. */
bool js_coreclr_jitted_code(js_coreclr *clr, const js_coreclr_section *section, uint64_t start,
                            uint64_t header, js_code *code, js_error *error);
bool js_coreclr_jitted_decode(js_method *method, js_method_part part, js_error *error);

/* ready_to_run.c */

js_precompiled *js_coreclr_image(js_coreclr *clr, const js_coreclr_section *section, js_error *error);
bool js_coreclr_image_find(js_coreclr *clr, const js_coreclr_section *section, uint64_t address,
                           js_code *code, js_error *error);
bool js_coreclr_image_list(js_coreclr *clr, const js_coreclr_section *section, js_code_visitor *visit,
                           void *context, js_error *error);
bool js_coreclr_image_decode(js_method *method, js_method_part part, js_error *error);

/* stubs.c */

/* A precode is known whole, with its method. Stubs of other kinds share their blocks with no mark between
 * them, so the record covers one address. */
void js_coreclr_stub_code(js_coreclr *clr, unsigned kind, uint64_t address, js_code *code);
bool js_coreclr_stub_decode(js_method *method, js_method_part part, js_error *error);

/* method_parts.c: the parts that need the method's MethodDesc */

bool js_coreclr_decode_described(js_method *method, js_method_part part, const js_clr_body *body,
                                 js_error *error);

#endif
