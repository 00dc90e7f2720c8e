#include "command/command.h"

#include "control/wish.h"
#include "jitscope/debugger.h"

#include <ctype.h>

static bool run(js_invocation *invocation, js_error *error) {
    JS_AUTO_BUFFER method = {0};
    JS_AUTO_BUFFER symbol = {0};
    /* The shell-like splitting has cut a signature at its spaces. */
    for (size_t i = 0; i < invocation->operand_count; i++)
        js_buffer_put(&method, invocation->operands[i]);
    const char *text = js_buffer_text(&method), *colon = strrchr(text, ':');
    if (colon && isdigit((unsigned char)colon[1]))
        return js_fail(error, JS_USAGE, "for a line, use the debugger's own command: break %s", text);
    js_wish_encode(text, &symbol);
    return js_buffer_check(&symbol, error) &&
           (invocation->host->add_breakpoint(invocation->host->context, symbol.data) ||
            js_fail(error, JS_USAGE, "the debugger has no program to set a breakpoint in"));
}

const js_command js_command_break = {
    .name = "break",
    .summary = "Set a breakpoint on every managed method that fits, now or when it is compiled.",
    .usage = "METHOD",
    .details =
        "METHOD is a name or its ending (Post, Ledger.Post) or a glob (Ledger.*). A signature chooses\n"
        "among overloads: Ledger.Post(int, string). The result is a breakpoint of the debugger's own.",
    .flags = JS_IN_DEBUGGER,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run,
};
