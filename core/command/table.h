/* The one list of commands. Help, completion and the manual page are all drawn from it. */
#ifndef JS_COMMAND_TABLE_H
#define JS_COMMAND_TABLE_H

#include "command/command.h"

/* Places are JS_IN_SHELL and JS_IN_DEBUGGER. */
static inline unsigned js_invocation_place(const js_invocation *invocation) {
    return invocation->in_debugger ? JS_IN_DEBUGGER : JS_IN_SHELL;
}

/* The commands that work in any of `places`, in alphabetical order; NULL past the last. */
const js_command *js_command_at(unsigned places, size_t index);
const js_command *js_command_find(unsigned places, const char *name, js_error *error);
/* Whether a debugger also has it without the word "jitscope". */
bool js_command_is_top_level(const js_command *command);

#endif
