/* The inside of js_inferior. */
#ifndef JS_COMMAND_INFERIOR_H
#define JS_COMMAND_INFERIOR_H

#include "command/session.h"
#include "control/breakpoints.h"
#include "control/stepping.h"
#include "symfile/publisher.h"

/* The last frame that was unwound for the debugger. */
typedef struct js_last_unwound {
    uint64_t epoch; /* of the target, or 0 if there is none */
    uint64_t pc, sp;
    js_unwound answer;
} js_last_unwound;

struct js_inferior {
    const js_host *host;
    js_inferior_source source;
    js_arena arena;      /* holds the source's strings */
    js_session *session; /* NULL if the process could not be opened again after an exec */
    js_publisher publisher;
    bool is_synced, is_syncing;
    size_t notes_told;
    js_map known_stacks; /* by tid; the debugger has all their methods */
    bool has_surveyed;

    js_map callers; /* the frames that js_inferior_unwind has found above another, by pc and sp */
    js_map unwound; /* the methods that it met, by start */
    js_last_unwound last;

    js_changes changes;
    js_traps traps;
    js_breakpoints breakpoints;
    js_stepping stepping;
    JS_VECTOR(uint64_t) entered_stubs; /* where the step that is under way may stand */
    bool has_unpublished;
};

/* Writes the target's notes that the user has not had yet. */
void js_inferior_tell_notes(js_inferior *inferior);
/* Gives the debugger what breakpoints and steps need, and what the stacks need if `surveys`. */
void js_inferior_publish(js_inferior *inferior, bool surveys);

bool js_inferior_survey(js_inferior *inferior, js_survey *survey, js_error *error);
void js_inferior_forget_stacks(js_inferior *inferior);

/* Removes what the last step needed. */
void js_inferior_end_step(js_inferior *inferior);

/* These follow the session. */
void js_inferior_init_control(js_inferior *inferior);
void js_inferior_deinit_control(js_inferior *inferior);

#endif
