/* What the parts of js_mono_x64 share. */
#ifndef JS_RUNTIME_MONO_X64_X64_H
#define JS_RUNTIME_MONO_X64_X64_H

#include "runtime/mono/stubs.h"

/* A saved MonoContext has the general registers, in the order of their encoding, and then rip. */
enum {
    JS_MONO_X64_CONTEXT_RSP = 4 * JS_MONO_WORD,
    JS_MONO_X64_CONTEXT_RSI = 6 * JS_MONO_WORD,
    JS_MONO_X64_CONTEXT_RIP = 16 * JS_MONO_WORD,
};

bool js_mono_x64_find_stub(js_mono *mono, uint64_t address, js_code *code);
bool js_mono_x64_read_lazy_stub(js_mono *mono, uint64_t address, js_mono_lazy_stub *stub);
size_t js_mono_x64_stub_rows(js_mono *mono, const js_code *code, js_rule_row rows[JS_MONO_STUB_ROW_LIMIT]);
/* Whether this is where a filter or a finally block returns when an exception ran it. */
bool js_mono_x64_returns_to_dispatcher(js_mono *mono, uint64_t address);

bool js_mono_x64_repair(js_mono *mono, js_step *step);

#endif
