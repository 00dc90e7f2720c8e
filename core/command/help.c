#include "command/help.h"

#include "command/options.h"
#include "jitscope/help.h"

void js_help_forms(js_buffer *out, const js_command *command, unsigned place, const char *separator) {
    const char *forms =
        place == JS_IN_DEBUGGER && command->debugger_usage ? command->debugger_usage : command->usage;
    for (;;) {
        size_t length = strcspn(forms, "\n");
        js_buffer_printf(out, "jitscope %s%s%.*s", command->name, length ? " " : "", (int)length, forms);
        if (!forms[length])
            return;
        js_buffer_put(out, separator);
        forms += length + 1;
    }
}

static void append_details(js_buffer *out, const js_command *command, unsigned place) {
    if (command->details)
        js_buffer_printf(out, "%s\n\n", command->details);
    if ((command->flags & JS_TAKES_TARGET) && place == JS_IN_SHELL && strstr(command->usage, "TARGET"))
        js_buffer_put(out, "TARGET is --pid N or --core FILE.\n\n");

    js_option_set set = js_options_of(command, place);
    for (size_t i = 0; i < set.count; i++) {
        const js_option *option = set.options[i];
        char letter[] = {'-', option->letter, ',', '\0'};
        char form[64];
        snprintf(form, sizeof form, "--%s %s", option->name, option->value_name ? option->value_name : "");
        js_buffer_printf(out, "  %3s %-18s %s\n", option->letter ? letter : "", form, option->help);
    }
}

void js_help_command(js_buffer *out, const js_command *command, unsigned place) {
    js_buffer_put(out, "usage: ");
    js_help_forms(out, command, place, "\n       ");
    js_buffer_printf(out, "\n\n%s\n\n", command->summary);
    append_details(out, command, place);
}

void js_help_overview(js_buffer *out, unsigned place) {
    js_buffer_put(out, "usage: jitscope COMMAND [ARGUMENTS]\n\n");
    const js_command *command;
    for (size_t i = 0; (command = js_command_at(place, i)); i++)
        js_buffer_printf(out, "  %-11s %s\n", command->name, command->summary);
    js_buffer_put(out, "\n'jitscope help COMMAND' says more.\n");
}

bool js_debugger_visit_help(js_help_visitor *visit, void *context, js_error *error) {
    const js_command *command;
    for (size_t i = 0; (command = js_command_at(JS_IN_DEBUGGER, i)); i++) {
        JS_AUTO_BUFFER forms = {0};
        JS_AUTO_BUFFER details = {0};
        js_help_forms(&forms, command, JS_IN_DEBUGGER, "\n");
        append_details(&details, command, JS_IN_DEBUGGER);
        if (!js_buffer_check(&forms, error) || !js_buffer_check(&details, error))
            return false;
        visit(context, &(js_help){command->name, command->summary, js_buffer_text(&forms),
                                  js_buffer_text(&details), js_command_is_top_level(command)});
    }
    return true;
}
