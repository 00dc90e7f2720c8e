/* Runs the IA-64 unwinder on arbitrary bytes. */
#ifndef JS_TESTS_IA64_EXERCISE_H
#define JS_TESTS_IA64_EXERCISE_H

#include "support/cursor.h"

/* The bytes are one procedure's descriptors, and are repeated to fill the stacks. Gives how many steps
 * succeeded. Aborts if the cache changes any result. */
size_t exercise_ia64(js_bytes bytes);

#endif
