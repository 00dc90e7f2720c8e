/* CoreCLR's exception clauses. */
#ifndef JS_RUNTIME_CLR_CLAUSES_H
#define JS_RUNTIME_CLR_CLAUSES_H

#include "runtime/method.h"

/* Fills in method->clauses. A record is 24 bytes in a ReadyToRun image, and 32 for JIT'd code, where its
 * last field is a pointer. */
bool js_clr_clauses(js_method *method, js_bytes records, size_t record_size, js_error *error);

#endif
