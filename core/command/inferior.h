/* The inside of js_inferior. */
#ifndef JS_COMMAND_INFERIOR_H
#define JS_COMMAND_INFERIOR_H

#include "command/session.h"
#include "symfile/publisher.h"

struct js_inferior {
    const js_host *host;
    js_inferior_source source;
    js_arena arena;      /* holds the source's strings */
    js_session *session; /* NULL if the process could not be opened again after an exec */
    js_publisher publisher;
    bool is_synced, is_syncing;
    size_t notes_told;

    js_map callers; /* the frames that js_inferior_unwind has found above another, by pc and sp */
    js_map unwound; /* the methods that it met, by start */
};

/* Writes the target's notes that the user has not had yet. */
void js_inferior_tell_notes(js_inferior *inferior);

#endif
