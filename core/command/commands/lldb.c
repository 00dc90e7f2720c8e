#include "command/launch_debugger.h"

static bool run(js_invocation *invocation, js_error *error) {
    return js_launch_debugger(JS_LLDB, invocation, error);
}

const js_command js_command_lldb = {
    .name = "lldb",
    .summary = "Run LLDB with the plugin loaded.",
    .usage = "[ARGUMENTS]",
    .details = "The arguments are LLDB's own. JITSCOPE_LLDB chooses which LLDB to run.",
    .flags = JS_IN_SHELL | JS_RAW_ARGUMENTS,
    .run = run,
};
