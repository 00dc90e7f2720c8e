#include "command/command.h"

#include "command/help.h"
#include "command/options.h"
#include "support/shortage.h"

#include <popt.h>

static bool dispatch(js_invocation *invocation, js_arena *arena, int count, const char **arguments,
                     js_error *error) {
    const char *help[] = {"help", NULL};
    if (count == 0) {
        count = 1;
        arguments = help;
    }
    if (strcmp(arguments[0], "--version") == 0) {
        js_output_printf(&invocation->out, "jitscope %s\n", JITSCOPE_VERSION);
        return true;
    }
    bool is_help = strcmp(arguments[0], "--help") == 0 || strcmp(arguments[0], "-h") == 0;
    unsigned place = js_invocation_place(invocation);
    const js_command *command = js_command_find(place, is_help ? "help" : arguments[0], error);
    if (!command || !js_options_parse(command, invocation, arena, count, arguments, error))
        return false;
    if (!invocation->wants_help)
        return command->run(invocation, error);
    js_help_command(&invocation->out.pending, command, place);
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

void js_invocation_tell_notes(js_invocation *invocation, js_target *target) {
    const char *note;
    for (size_t i = 0; (note = js_target_note_at(target, i)); i++)
        say(&invocation->messages, "note: ", note);
}

static int finish(js_invocation *invocation, bool done, js_error *error) {
    done = done && js_buffer_check(&invocation->out.pending, error);
    if (invocation->session && (invocation->pid || invocation->core)) {
        if (!invocation->has_shown_notes)
            js_invocation_tell_notes(invocation, invocation->session->target);
        js_session_destroy(invocation->session);
        invocation->session = NULL;
    }
    js_error earlier;
    if (done && invocation->session && !js_target_check_shortage(invocation->session->target, &earlier))
        js_invocation_note(invocation, "%s", earlier.message);
    if (!done)
        say(&invocation->messages, "", error->message);
    js_output_flush(&invocation->out);
    js_output_flush(&invocation->messages);
    if (invocation->messages.pending.failed) {
        static const char last_words[] = "\njitscope: out of memory\n";
        invocation->messages.write(invocation->messages.context, last_words, strlen(last_words));
    }
    js_buffer_deinit(&invocation->out.pending);
    js_buffer_deinit(&invocation->messages.pending);
    return done ? invocation->exit_status : JS_EXIT_ERROR;
}

int js_command_run(js_invocation *invocation, int count, const char **arguments) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    js_error error = {0};
    uint64_t shortages = js_shortage_count();
    bool done = dispatch(invocation, &arena, count, arguments, &error);
    /* After a failed allocation, the output may have gaps and any other error may be a consequence. */
    if (js_shortage_count() != shortages)
        done = js_fail_memory(&error);
    return finish(invocation, done, &error);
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
