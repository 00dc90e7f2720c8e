/* A command's options: parsing them, and describing them for --help. */
#ifndef JS_COMMAND_OPTIONS_H
#define JS_COMMAND_OPTIONS_H

#include "command/command.h"

/* Fills in the invocation with memory from `arena`. arguments[0] is the command's name. */
bool js_options_parse(const js_command *command, js_invocation *invocation, js_arena *arena, int count,
                      const char **arguments, bool *wants_help, js_error *error);
void js_options_print_help(const js_command *command, js_invocation *invocation);

#endif
