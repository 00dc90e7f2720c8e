#include "cli/allocator.h"
#include "command/command.h"
#include "support/file.h"

#include <signal.h>
#include <sys/resource.h>

typedef struct stream {
    int descriptor;
    js_error failure;
} stream;

static void write_stream(void *context, const char *text, size_t size) {
    stream *destination = context;
    if (!js_file_write_all(destination->descriptor, (js_bytes){(const uint8_t *)text, size}))
        js_error_set_errno(&destination->failure, "cannot write the output");
}

static js_output output_to(stream *destination) {
    const char *no_colour = getenv("NO_COLOR");
    bool is_terminal = isatty(destination->descriptor);
    return (js_output){.write = write_stream,
                       .context = destination,
                       .is_terminal = is_terminal,
                       .colour = is_terminal && !(no_colour && *no_colour)};
}

static void end_by_signal(int number) {
    /* Our own core would overwrite the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    raise(number);
}

int main(int count, const char **arguments) {
    js_allocator_catch_crashes();
    stream out = {.descriptor = STDOUT_FILENO}, messages = {.descriptor = STDERR_FILENO};
    js_invocation invocation = {.out = output_to(&out), .messages = output_to(&messages)};
    int status = js_command_run(&invocation, count - 1, arguments + 1);
    if (invocation.exit_signal)
        end_by_signal(invocation.exit_signal);
    if (out.failure.status == JS_OK)
        return status;
    fprintf(stderr, "jitscope: %s\n", out.failure.message);
    return JS_EXIT_ERROR;
}
