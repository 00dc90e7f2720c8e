/* Rules for x86-64 code that has none but keeps a frame pointer, as the C++ part of a stripped NativeAOT
 * program does. */
#ifndef JS_UNWIND_X64_FRAMED_H
#define JS_UNWIND_X64_FRAMED_H

#include "unwind/follow.h"

/* `find` tells where such code ends: a jump to code with a rule is a tail call. */
bool js_x64_framed_rule(js_target *target, uint64_t pc, bool is_interrupted, js_rule_finder *find,
                        void *context, js_rule *rule);

#endif
