#include "command/command.h"

#include "command/init_files.h"

static bool run(js_invocation *invocation, js_error *error) {
    return js_init_files_install(&invocation->out, error);
}

const js_command js_command_install = {
    .name = "install",
    .summary = "Make GDB and LLDB load jitscope, by adding a marked block to their init files.",
    .usage = "",
    .flags = JS_IN_SHELL,
    .run = run,
};
