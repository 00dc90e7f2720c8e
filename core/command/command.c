#include "command/command.h"

#include "command/options.h"
#include "jitscope/debugger.h"

#include <popt.h>

#define ENTRY(name) extern const js_command js_command_##name;
#include "commands.inc"
#undef ENTRY

static const js_command *const commands[] = {
#define ENTRY(name) &js_command_##name,
#include "commands.inc"
#undef ENTRY
    NULL,
};

static bool is_available(const js_command *command, const js_invocation *invocation) {
    return command->flags & (invocation->in_debugger ? JS_IN_DEBUGGER : JS_IN_SHELL);
}

const char *js_debugger_command_name(size_t index) {
    for (const js_command *const *command = commands; *command; command++)
        if (((*command)->flags & JS_IN_DEBUGGER) && index-- == 0)
            return (*command)->name;
    return NULL;
}

static void print_overview(js_invocation *invocation) {
    js_output_printf(&invocation->out, "usage: jitscope COMMAND [ARGUMENTS]\n\n");
    for (const js_command *const *command = commands; *command; command++)
        if (is_available(*command, invocation))
            js_output_printf(&invocation->out, "  %-11s %s\n", (*command)->name, (*command)->summary);
    js_output_printf(&invocation->out, "\n'jitscope help COMMAND' says more.\n");
}

static const js_command *find_command(const js_invocation *invocation, const char *name, js_error *error) {
    for (const js_command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) != 0)
            continue;
        if (is_available(*command, invocation))
            return *command;
        js_error_set(error, JS_USAGE, "'%s' works only in %s", name,
                     invocation->in_debugger ? "a shell" : "a debugger");
        return NULL;
    }
    js_error_set(error, JS_USAGE, "there is no command '%s'; see 'jitscope help'", name);
    return NULL;
}

static bool dispatch(js_invocation *invocation, js_arena *arena, int count, const char **arguments,
                     js_error *error) {
    const char *first = count ? arguments[0] : "help";
    if (strcmp(first, "--version") == 0) {
        js_output_printf(&invocation->out, "jitscope %s\n", JITSCOPE_VERSION);
        return true;
    }
    bool wants_help = strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0;
    if (wants_help && count < 2) {
        print_overview(invocation);
        return true;
    }
    const js_command *command = find_command(invocation, arguments[wants_help ? 1 : 0], error);
    if (!command ||
        (!wants_help && !js_options_parse(command, invocation, arena, count, arguments, &wants_help, error)))
        return false;
    if (!wants_help)
        return command->run(invocation, error);
    js_options_print_help(command, invocation);
    return true;
}

static void say(js_output *messages, const char *lead, const char *text) {
    js_output_printf(messages, "jitscope: %s", lead);
    js_output_safe(messages, JS_STYLE_PLAIN, text);
    js_output_printf(messages, "\n");
}

void js_invocation_note(js_invocation *invocation, const char *format, ...) {
    JS_AUTO_BUFFER note = {0};
    va_list arguments;
    va_start(arguments, format);
    js_buffer_vprintf(&note, format, arguments);
    va_end(arguments);
    say(&invocation->messages, "note: ", js_buffer_text(&note));
}

static int finish(js_invocation *invocation, bool done, js_error *error) {
    done = done && js_buffer_check(&invocation->out.pending, error);
    if (invocation->session && (invocation->pid || invocation->core)) {
        const char *note;
        for (size_t i = 0;
             !invocation->has_shown_notes && (note = js_target_note_at(invocation->session->target, i)); i++)
            js_invocation_note(invocation, "%s", note);
        js_session_destroy(invocation->session);
        invocation->session = NULL;
    }
    if (!done)
        say(&invocation->messages, "", error->message);
    js_output_flush(&invocation->out);
    js_output_flush(&invocation->messages);
    js_buffer_deinit(&invocation->out.pending);
    js_buffer_deinit(&invocation->messages.pending);
    return done ? invocation->exit_status : JS_EXIT_ERROR;
}

int js_command_run(js_invocation *invocation, int count, const char **arguments) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    js_error error = {0};
    return finish(invocation, dispatch(invocation, &arena, count, arguments, &error), &error);
}

int js_command_run_line(js_invocation *invocation, const char *line) {
    int count = 0;
    JS_AUTO_FREE const char **arguments = NULL;
    int problem = poptParseArgvString(line, &count, &arguments);
    if (problem == 0 || problem == POPT_ERROR_NOARG)
        return js_command_run(invocation, problem ? 0 : count, arguments);
    js_error error;
    return finish(invocation, js_fail(&error, JS_USAGE, "%s", poptStrerror(problem)), &error);
}
