/* Rules for an x86-64 library that was compiled without any, as musl is. Every function's instructions are
 * followed from its entry, keeping track of the stack's height and of the registers that were pushed. */
#ifndef JS_UNWIND_X64_DERIVED_H
#define JS_UNWIND_X64_DERIVED_H

#include "isa/rule.h"
#include "target/native.h"

/* False for an instruction that no entry leads to. The first call for a module goes through all its code. */
bool js_x64_derive_rule(js_target *target, const js_module *module, uint64_t address, js_rule *rule);

#endif
