#include "command/command.h"

#include "command/init_files.h"

static bool run(js_invocation *invocation, js_error *error) {
    return js_init_files_uninstall(&invocation->out, error);
}

const js_command js_command_uninstall = {
    .name = "uninstall",
    .summary = "Remove the blocks that 'jitscope install' added.",
    .usage = "",
    .flags = JS_IN_SHELL,
    .run = run,
};
