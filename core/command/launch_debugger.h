/* Running a debugger with the plugin loaded. */
#ifndef JS_COMMAND_LAUNCH_DEBUGGER_H
#define JS_COMMAND_LAUNCH_DEBUGGER_H

#include "command/command.h"
#include "command/installation.h"

/* Replaces this program, so it returns only if it fails. */
bool js_launch_debugger(js_debugger_kind kind, const js_invocation *invocation, js_error *error);

#endif
