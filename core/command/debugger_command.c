/* Running a command for a debugger. */
#include "command/command.h"
#include "command/inferior.h"
#include "target/hosted.h"

static void write_result(void *context, const char *text, size_t size) {
    const js_host *host = context;
    host->write(host->context, false, text, size);
}

static void write_message(void *context, const char *text, size_t size) {
    const js_host *host = context;
    host->write(host->context, true, text, size);
}

static void want_all_registers(js_inferior *inferior, bool wanted) {
    if (inferior && inferior->session && !inferior->source.core)
        js_hosted_want_all_registers(inferior->session->target, wanted);
}

int js_debugger_command(const js_host *host, js_inferior *inferior, const js_debugger_state *state,
                        const char *line) {
    js_invocation invocation = {
        .out = {.write = write_result, .context = (void *)host, .colour = state->colour},
        .messages = {.write = write_message, .context = (void *)host},
        .in_debugger = true,
        .host = host,
        .selection = {state->tid, state->pc, state->sp, state->level},
        /* The debugger sees an IA-64 core through a stand-in, so commands open the core itself. */
        .core = getenv("JITSCOPE_SERVED_CORE"),
        .executable = getenv("JITSCOPE_SERVED_EXE"),
        .sysroot = getenv("JITSCOPE_SERVED_SYSROOT"),
    };
    if (invocation.core)
        inferior = NULL;
    invocation.session = inferior ? inferior->session : NULL;
    want_all_registers(inferior, true);
    int status = js_command_run_line(&invocation, line);
    want_all_registers(inferior, false);
    if (inferior)
        js_inferior_tell_notes(inferior);
    return status;
}
