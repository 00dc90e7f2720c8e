/* What a debugger must be told to show the stacks as they are at one stop.
 *
 * Most methods are described once and for all. A few need a description that holds only for this stop: a
 * stub that has no tables, a method whose return address was hijacked, or one that faulted where the
 * debugger takes its pc for a return address. */
#ifndef JS_SYMFILE_SURVEY_H
#define JS_SYMFILE_SURVEY_H

#include "symfile/known_stack.h"
#include "symfile/stand_in.h"
#include "symfile/symfile.h"
#include "unwind/stack.h"

/* GDB takes the pc of a frame that we unwind to for a return address, unless a signal frame comes between.
 * So before native code that faulted there is an empty one, at this address, where nothing is ever mapped. */
enum { JS_SIGNAL_FRAME_PC = 0xf00 };

typedef struct js_survey {
    js_map methods; /* those that are described as they always are, by start */
    JS_VECTOR(js_symfile_function) special;
    js_map special_methods;     /* the methods among those, by start */
    uint64_t special_digest;    /* changes when they do; 0 if there are none */
    js_true_steps native_steps; /* that only a stand-in can describe */
    js_arena arena;
} js_survey;

/* A walk that ends at damaged or missing memory leaves a note on the target. With a `known` stack, it ends at
 * the first frame that is there, and adds those that need no description again. */
bool js_survey_add_thread(js_survey *survey, js_unwinder *unwinder, js_runtime *runtime,
                          const js_thread *thread, js_known_stack *known, js_error *error);
/* Adds the first instruction of a stub that is about to be called. */
bool js_survey_add_entry(js_survey *survey, js_runtime *runtime, uint64_t address, js_error *error);
void js_survey_deinit(js_survey *survey);

#endif
