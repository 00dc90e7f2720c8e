/* Runs every decoder of Mono's formats over the same bytes, for the fuzzer and the damage test. */
#ifndef TESTS_MONO_EXERCISE_H
#define TESTS_MONO_EXERCISE_H

#include "support/cursor.h"

/* Gives how many decoders accepted the bytes. Aborts if one gives a result that breaks its contract. */
unsigned mono_exercise(js_bytes bytes);

#endif
