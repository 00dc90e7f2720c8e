#include "command/options.h"
#include "command/table.h"
#include "support/text.h"

static void offer_commands(js_output *out, const char *word) {
    const js_command *command;
    for (size_t i = 0; (command = js_command_at(JS_IN_SHELL, i)); i++)
        if (js_text_starts_with(command->name, word))
            js_output_printf(out, "%s\t%s\n", command->name, command->summary);
}

static void offer_options(js_output *out, const js_command *command, const char *word) {
    const char *start = strcmp(word, "-") == 0 ? "" : js_text_after(word, "--");
    js_option_set set = js_options_of(command, JS_IN_SHELL);
    for (size_t i = 0; start && i < set.count; i++)
        if (js_text_starts_with(set.options[i]->name, start))
            js_output_printf(out, "--%s\t%s\n", set.options[i]->name, set.options[i]->help);
}

static bool run(js_invocation *invocation, js_error *error) {
    (void)error;
    const char *const *words = invocation->operands;
    size_t last = invocation->operand_count - 1;
    if (last == 0 || (last == 1 && strcmp(words[0], "help") == 0 && words[1][0] != '-')) {
        offer_commands(&invocation->out, words[last]);
        return true;
    }
    for (size_t i = 1; i < last; i++)
        if (strcmp(words[i], "--") == 0)
            return true;
    const js_command *command = js_command_find(JS_IN_SHELL, words[0], NULL);
    if (command)
        offer_options(&invocation->out, command, words[last]);
    return true;
}

const js_command js_command_complete = {
    .name = "complete",
    .summary = "Print the ways to finish a command line; the shells' completion calls it.",
    .usage = "-- WORD...",
    .details = "Each line is a command or an option that starts with the last word, a tab, and what it does.",
    .flags = JS_IN_SHELL,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run,
};
