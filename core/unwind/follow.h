/* Rules for code that has none. The instructions are followed, without running them, until they return or
 * reach code that has a rule. */
#ifndef JS_UNWIND_FOLLOW_H
#define JS_UNWIND_FOLLOW_H

#include "isa/rule.h"
#include "target/target.h"

/* The rule that tables give for the instruction at `address`, or NULL. */
typedef const js_rule *js_rule_finder(void *context, uint64_t address);

typedef bool js_follower(js_target *target, const js_registers *registers, js_rule_finder *find,
                         void *context, js_rule *rule);
/* The same from the instructions alone, if a short path from `pc` reaches a return or a plain tail call.
 * Past a call that never returns, that may be another function's. */
typedef bool js_exit_follower(js_target *target, uint64_t pc, bool crosses_calls, js_rule *rule);

js_follower js_x64_follow, js_arm64_follow;
js_exit_follower js_x64_follow_to_exit, js_arm64_follow_to_exit;

#endif
