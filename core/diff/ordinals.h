/* The C# compiler numbers lambdas, closures and state machines by their method's position in its type, as in
 * <Run>d__12 and <>c__DisplayClass12_0. Adding a member renumbers all that follow. */
#ifndef JS_DIFF_ORDINALS_H
#define JS_DIFF_ORDINALS_H

#include <stdint.h>

/* Equal for names that differ only in those numbers. NULL counts as empty. */
uint64_t js_hash_without_ordinals(const char *name, uint64_t seed);

#endif
