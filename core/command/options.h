/* A command's options: which it has, and parsing them. */
#ifndef JS_COMMAND_OPTIONS_H
#define JS_COMMAND_OPTIONS_H

#include "command/command.h"

enum { JS_OPTION_LIMIT = 40 };

typedef struct js_option_set {
    const js_option *options[JS_OPTION_LIMIT];
    bool is_shared[JS_OPTION_LIMIT]; /* its offset is into js_invocation, not the command's own options */
    size_t count;
} js_option_set;

/* Those that it accepts in a place, which is JS_IN_SHELL or JS_IN_DEBUGGER. */
js_option_set js_options_of(const js_command *command, unsigned place);
/* Fills in the invocation with memory from `arena`. arguments[0] is the command's name. */
bool js_options_parse(const js_command *command, js_invocation *invocation, js_arena *arena, int count,
                      const char **arguments, js_error *error);

#endif
