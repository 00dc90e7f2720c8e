#include "command/command.h"

/* A plugin brings its symbols up to date before any command, so all that is left is to need a process. */
static bool run(js_invocation *invocation, js_error *error) {
    return js_invocation_session(invocation, error);
}

const js_command js_command_sync = {
    .name = "sync",
    .summary = "Give the debugger the names and lines of the managed frames now on its stacks.",
    .usage = "",
    .details = "This happens by itself at each stop. Only lldb-dap before version 21 needs it, in\n"
               "postRunCommands, after attaching or opening a core.",
    .flags = JS_IN_DEBUGGER,
    .run = run,
};
