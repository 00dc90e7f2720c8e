/* Rules for native code, from its DWARF CFI. */
#ifndef JS_UNWIND_NATIVE_RULE_H
#define JS_UNWIND_NATIVE_RULE_H

#include "isa/rule.h"
#include "target/native.h"

/* JS_NOT_FOUND if the module has no CFI for the address. */
bool js_native_rule(js_target *target, const js_module *module, uint64_t address, js_rule *rule,
                    js_error *error);

#endif
