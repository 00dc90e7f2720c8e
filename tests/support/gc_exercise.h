/* Asks the GC info decoder everything about arbitrary bytes, for the fuzzer and for the unit test. */
#ifndef TESTS_GC_EXERCISE_H
#define TESTS_GC_EXERCISE_H

#include "jitscope/gcinfo.h"

/* Aborts if two ways to the same answer disagree. True if the blob is sound. */
bool gc_exercise(const uint8_t *bytes, size_t size, unsigned format, js_gc_arch arch);

#endif
