#include "command/help.h"

static bool run(js_invocation *invocation, js_error *error) {
    unsigned place = js_invocation_place(invocation);
    if (!invocation->operand_count) {
        js_help_overview(&invocation->out.pending, place);
        return true;
    }
    const js_command *command = js_command_find(place, invocation->operands[0], error);
    if (command)
        js_help_command(&invocation->out.pending, command, place);
    return command;
}

const js_command js_command_help = {
    .name = "help",
    .summary = "List the commands, or describe one.",
    .usage = "[COMMAND]",
    .flags = JS_IN_SHELL | JS_IN_DEBUGGER,
    .max_operands = SIZE_MAX,
    .run = run,
};
