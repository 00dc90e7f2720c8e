/* Run by the build: writes the manual page, with the table of commands in place of a mark in its template. */
#include "command/help.h"
#include "command/options.h"
#include "support/file.h"

#include <err.h>

static const char mark[] = "@COMMANDS@\n";

static void append_roff(js_buffer *out, const char *text) {
    for (bool starts_line = true; *text; starts_line = *text++ == '\n') {
        if (starts_line && strchr(".'", *text))
            js_buffer_put(out, "\\&");
        if (*text == '\\')
            js_buffer_put(out, "\\e");
        else if (*text == '-')
            js_buffer_put(out, "\\-");
        else
            js_buffer_byte(out, *text);
    }
}

static void append_paragraph(js_buffer *out, const char *text) {
    js_buffer_put(out, ".PP\n");
    append_roff(out, text);
    js_buffer_put(out, "\n");
}

static void append_forms(js_buffer *out, const js_command *command, unsigned place, const char *prompt) {
    JS_AUTO_BUFFER separator = {0};
    JS_AUTO_BUFFER forms = {0};
    js_buffer_printf(&separator, "\n%s", prompt);
    js_buffer_put(&forms, prompt);
    js_help_forms(&forms, command, place, js_buffer_text(&separator));
    out->failed |= separator.failed || forms.failed;
    append_roff(out, js_buffer_text(&forms));
    js_buffer_put(out, "\n");
}

static void append_option(js_buffer *out, const js_option *option) {
    js_buffer_put(out, ".TP\n");
    if (option->letter)
        js_buffer_printf(out, "\\fB\\-%c\\fR, ", option->letter);
    js_buffer_put(out, "\\fB\\-\\-");
    append_roff(out, option->name);
    if (option->value_name) {
        js_buffer_put(out, " \\fI");
        append_roff(out, option->value_name);
    }
    js_buffer_put(out, "\\fR\n");
    append_roff(out, option->help);
    js_buffer_put(out, "\n");
}

static void append_command(js_buffer *out, const js_command *command) {
    js_buffer_printf(out, ".SS %s\n.nf\n", command->name);
    if (command->flags & JS_IN_SHELL)
        append_forms(out, command, JS_IN_SHELL, "$ ");
    if (command->flags & JS_IN_DEBUGGER)
        append_forms(out, command, JS_IN_DEBUGGER, "(gdb) ");
    js_buffer_put(out, ".fi\n");
    append_paragraph(out, command->summary);
    if (command->details)
        append_paragraph(out, command->details);
    js_option_set set = js_options_of(command, JS_IN_SHELL);
    for (size_t i = 0; i < set.count; i++)
        append_option(out, set.options[i]);
}

static bool write_manual(const char *template_path, const char *path, js_error *error) {
    JS_CLEANUP(js_file_unmap) js_bytes template = {0};
    if (!js_file_map(template_path, &template, error))
        return false;
    const uint8_t *place = memmem(template.data, template.size, mark, strlen(mark));
    if (!place)
        return js_fail(error, JS_CORRUPT, "%s has no place for the commands", template_path);

    JS_AUTO_BUFFER out = {0};
    size_t before = place - template.data;
    js_buffer_append(&out, template.data, before);
    const js_command *command;
    for (size_t i = 0; (command = js_command_at(JS_IN_SHELL | JS_IN_DEBUGGER, i)); i++)
        append_command(&out, command);
    js_buffer_append(&out, place + strlen(mark), template.size - before - strlen(mark));
    return js_buffer_check(&out, error) && js_file_replace(path, js_buffer_bytes(&out), error);
}

int main(int count, char **arguments) {
    if (count != 3)
        errx(EXIT_FAILURE, "give the template and the file to write");
    js_error error;
    if (!write_manual(arguments[1], arguments[2], &error))
        errx(EXIT_FAILURE, "%s", error.message);
}
