#ifndef TESTS_TYPES_EXERCISE_H
#define TESTS_TYPES_EXERCISE_H

#include "runtime/assembly.h"

/* Reads the types of the first methods' arguments and locals, and the first types' constants, in a runtime
 * that has loaded this assembly alone. Gives how many it read. */
size_t exercise_types(js_assembly *assembly, uint32_t row_limit);

#endif
