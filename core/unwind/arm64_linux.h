/* What Linux on arm64 puts on a stack that no CFI describes. */
#ifndef JS_UNWIND_ARM64_LINUX_H
#define JS_UNWIND_ARM64_LINUX_H

#include "isa/rule.h"
#include "target/target.h"

/* True if `pc` is in the code that a signal handler returns to. */
bool js_arm64_signal_rule(js_target *target, uint64_t pc, js_rule *rule);
/* Takes the pointer-authentication code off a return address that was found on the stack at `sp`. */
uint64_t js_arm64_plain_address(js_target *target, uint64_t address, uint64_t sp);

#endif
