/* Trampolines, and the three kinds of stub that Mono puts in no table. */
#ifndef JS_RUNTIME_MONO_STUBS_H
#define JS_RUNTIME_MONO_STUBS_H

#include "runtime/mono/mono.h"

/* In bytes, a lazy stub's argument included. */
enum { JS_MONO_STUB_LIMIT = 64, JS_MONO_LAZY_STUB_LIMIT = 24 };

/* False, without an error, if none is at the address. */
bool js_mono_find_stub(js_mono *mono, uint64_t address, js_code *code);
js_mono_part_decoder js_mono_identify_stub, js_mono_stub_rules;

/* Appends a trampoline's own name, which some lack. */
bool js_mono_trampoline_name(js_mono *mono, uint64_t record, js_buffer *name);

/* A lazy stub calls the trampoline that will find or compile its target. The trampoline's argument follows.
 */
typedef struct js_mono_lazy_stub {
    uint32_t size;       /* of the code alone */
    uint64_t trampoline; /* its record */
    uint64_t argument;
} js_mono_lazy_stub;

bool js_mono_read_lazy_stub(js_mono *mono, uint64_t address, js_mono_lazy_stub *stub);

/* Whether this is where a filter or a finally block returns when an exception ran it. */
bool js_mono_returns_to_dispatcher(js_mono *mono, uint64_t address);

#endif
