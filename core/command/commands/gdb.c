#include "command/launch_debugger.h"

static bool run(js_invocation *invocation, js_error *error) {
    return js_launch_debugger(JS_GDB, invocation, error);
}

const js_command js_command_gdb = {
    .name = "gdb",
    .summary = "Run GDB with the plugin loaded.",
    .usage = "[ARGUMENTS]",
    .details = "The arguments are GDB's own. JITSCOPE_GDB chooses which GDB to run.",
    .flags = JS_IN_SHELL | JS_RAW_ARGUMENTS,
    .run = run,
};
