#include "command/command.h"

/* A plugin brings its symbols up to date before any command, so all that is left is to need a process. */
static bool run(js_invocation *invocation, js_error *error) {
    return js_invocation_session(invocation, error);
}

const js_command js_command_sync = {
    .name = "sync",
    .summary = "Give the debugger the names and lines of the managed frames now on its stacks.",
    .usage = "[--editor]",
    .details = "This happens by itself at each stop. Only lldb-dap needs it, in postRunCommands.",
    .options = (const js_option[]){{"editor", 0, JS_OPTION_FLAG, 0, NULL,
                                    "in LLDB, be ready for breakpoints and steps at every stop"},
                                   {0}},
    .options_size = sizeof(bool),
    .flags = JS_IN_DEBUGGER,
    .run = run,
};
