/* Finding the runtime's own static variables, which have no symbols. */
#ifndef JS_RUNTIME_MONO_GLOBALS_H
#define JS_RUNTIME_MONO_GLOBALS_H

#include "runtime/mono/mono.h"
#include "support/range.h"

/* The runtime's .data and .bss; empty if its file is missing. */
js_address_range js_mono_writable_data(js_mono *mono);

/* Some of the runtime's code or constants. */
typedef struct js_mono_text {
    uint64_t address;
    js_bytes bytes;
} js_mono_text;

/* Says whether the variable at `address` is the one sought. `size` is how much of it the code reads. */
typedef bool js_mono_recogniser(js_mono *mono, uint64_t address, unsigned size);

/* The first static that an exported function refers to and `recognise` accepts, or 0. */
uint64_t js_mono_static_used_by(js_mono *mono, const char *function, js_mono_recogniser *recognise);
/* The same among all the pointers in the runtime's writable data. */
uint64_t js_mono_static_anywhere(js_mono *mono, js_mono_recogniser *recognise);
/* Whether to look now for a static that has not been found: ever more rarely as the program runs. */
bool js_mono_static_is_due(js_mono *mono, js_mono_static *sought);

#endif
