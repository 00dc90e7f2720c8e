#include "command/command.h"

#include "command/ia64/personas.h"

static bool run(js_invocation *invocation, js_error *error) {
    if (!invocation->core)
        return js_fail(error, JS_USAGE, "give the core with --core FILE");
    js_served_core *core =
        js_served_open(invocation->core, invocation->executable, invocation->sysroot, error);
    bool served = core && js_serve_gdb(core, STDIN_FILENO, STDOUT_FILENO, error);
    js_served_close(core);
    return served;
}

const js_command js_command_serve = {
    .name = "serve",
    .summary = "Be a read-only remote target for an IA-64 core; the GDB plugin starts it.",
    .usage = "--core FILE [--exe FILE] [--sysroot DIR]",
    .details = "It speaks GDB's remote protocol on standard input and output, for `target remote | ...`.",
    .flags = JS_IN_SHELL | JS_TAKES_TARGET,
    .run = run,
};
