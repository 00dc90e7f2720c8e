/* Describing commands. A place is JS_IN_SHELL or JS_IN_DEBUGGER. */
#ifndef JS_COMMAND_HELP_H
#define JS_COMMAND_HELP_H

#include "command/table.h"

/* Appends the command's forms, with `separator` between them. */
void js_help_forms(js_buffer *out, const js_command *command, unsigned place, const char *separator);
void js_help_command(js_buffer *out, const js_command *command, unsigned place);
void js_help_overview(js_buffer *out, unsigned place);

#endif
