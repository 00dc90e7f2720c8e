/* Rules for x86-64 code that has none. The instructions are followed, without running them, until they
 * return or reach code that has a rule. */
#ifndef JS_UNWIND_X64_FOLLOW_H
#define JS_UNWIND_X64_FOLLOW_H

#include "isa/rule.h"
#include "target/target.h"

/* The rule that tables give for the instruction at `address`, or NULL. */
typedef const js_rule *js_rule_finder(void *context, uint64_t address);

bool js_x64_follow(js_target *target, const js_registers *registers, js_rule_finder *find, void *context,
                   js_rule *rule);
/* The same from the instructions alone, and only where they leave no doubt: some path from `pc` reaches a
 * return, or a jump after a pop, without a call. */
bool js_x64_follow_to_exit(js_target *target, uint64_t pc, js_rule *rule);

#endif
