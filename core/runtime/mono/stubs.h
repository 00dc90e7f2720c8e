/* Trampolines, and the stubs that Mono puts in no table. */
#ifndef JS_RUNTIME_MONO_STUBS_H
#define JS_RUNTIME_MONO_STUBS_H

#include "runtime/mono/cpu.h"

/* In bytes, a lazy stub's argument included. */
enum { JS_MONO_STUB_LIMIT = 64, JS_MONO_LAZY_STUB_LIMIT = 28 };

js_mono_part_decoder js_mono_identify_stub, js_mono_stub_rules;

/* NULL for the kinds of code that are in a table. */
const char *js_mono_stub_name(js_mono_kind kind);
/* Appends a trampoline's own name, which some lack. */
bool js_mono_trampoline_name(js_mono *mono, uint64_t record, js_buffer *name);

bool js_mono_read_lazy_stub(js_mono *mono, uint64_t address, js_mono_lazy_stub *stub);
/* Whether one begins at `start` and covers the address. */
bool js_mono_find_lazy_stub(js_mono *mono, uint64_t address, uint64_t start, js_code *code);

#endif
