/* Rules for musl on x86-64, which has no CFI even for its signal trampoline. */
#ifndef JS_UNWIND_MUSL_H
#define JS_UNWIND_MUSL_H

#include "isa/rule.h"
#include "target/native.h"

/* False for any other module. */
bool js_musl_rule(js_target *target, const js_module *module, uint64_t address, js_rule *rule);

#endif
