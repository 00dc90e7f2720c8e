#include "command/command.h"
#include "control/launch.h"
#include "diff/recording.h"
#include "support/file.h"

#include <libgen.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { SIGNAL_STATUS_BASE = 128 };

typedef struct options {
    const char *output, *process;
    bool repeatable, precompiled;
} options;

/* A snapshot that no longer needs its target. */
typedef struct taken {
    const options *chosen;
    js_buffer file;
    json_t *summary;
} taken;

static void taken_deinit(taken *result) {
    js_buffer_deinit(&result->file);
    json_decref(result->summary);
}

static bool take(void *context, js_runtime *runtime, const char *command_line, js_error *error) {
    taken *result = context;
    JS_AUTO_SNAPSHOT_WRITER writer = {0};
    JS_AUTO_RECORDING recording = {.writer = &writer};
    const js_snapshot *snapshot = &recording.snapshot;
    js_buffer_truncate(&result->file, 0);
    if (!js_recording_begin(&recording, runtime, error) ||
        !js_recording_add_all(&recording, result->chosen->precompiled, error) ||
        !js_snapshot_write_file(&writer, snapshot, &result->file, error))
        return false;

    json_t *notes = json_array();
    for (size_t i = 0; i < snapshot->facts.count; i++)
        if (strcmp(snapshot->facts.items[i].name, JS_FACT_CAUTION) == 0)
            json_array_append_new(notes, js_json_text(snapshot->facts.items[i].value));
    /* The command layer reports the notes of its own target, but knows nothing of one that was launched. */
    const char *note;
    for (size_t i = 0; command_line && (note = js_target_note_at(runtime->target, i)); i++)
        json_array_append_new(notes, js_json_text(note));
    json_decref(result->summary);
    result->summary =
        json_pack("{so sI so so so}", "file", js_json_text(result->chosen->output), "methods",
                  (json_int_t)snapshot->bodies.count, "runtime", js_json_text(runtime->description),
                  "program", js_json_text(js_snapshot_fact(snapshot, JS_FACT_PROGRAM)), "notes", notes);
    return result->summary || js_fail_memory(error);
}

static const char *text_in(const json_t *summary, const char *key) {
    return json_string_value(json_object_get(summary, key));
}

static bool save(js_invocation *invocation, const taken *result, js_error *error) {
    if (!js_file_replace(result->chosen->output, js_buffer_bytes(&result->file), error))
        return false;
    if (invocation->json) {
        js_output_json(&invocation->out, json_incref(result->summary));
        return true;
    }
    /* Standard output is the command's. */
    js_output *out = invocation->operand_count ? &invocation->messages : &invocation->out;
    const char *program = text_in(result->summary, "program");
    js_output_line(out, JS_STYLE_PLAIN, "%ssaved %lld methods of %s%s%s to %s",
                   invocation->operand_count ? "jitscope: " : "",
                   json_integer_value(json_object_get(result->summary, "methods")), program ? program : "",
                   program ? " on " : "", text_in(result->summary, "runtime"), result->chosen->output);
    const json_t *notes = json_object_get(result->summary, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        js_invocation_note(invocation, "%s", json_string_value(json_array_get(notes, i)));
    return true;
}

/* Before a run that may be long. */
static bool check_writable(const char *path, js_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return js_fail(error, JS_USAGE, "%s is not a regular file", path);
    JS_AUTO_FREE char *copy = strdup(path);
    return !copy || access(dirname(copy), W_OK | X_OK) == 0 || js_fail_errno(error, "cannot write %s", path);
}

static bool snapshot_command(js_invocation *invocation, taken *result, js_error *error) {
    js_launch launch = {.command = invocation->operands,
                        .repeatable = result->chosen->repeatable,
                        .process = result->chosen->process,
                        .capture = take,
                        .context = result};
    if (!check_writable(result->chosen->output, error) || !js_launch_run(&launch, error))
        return false;
    if (WIFSIGNALED(launch.status))
        invocation->exit_signal = WTERMSIG(launch.status);
    invocation->exit_status =
        invocation->exit_signal ? SIGNAL_STATUS_BASE + invocation->exit_signal : WEXITSTATUS(launch.status);
    if (launch.has_captured && save(invocation, result, &launch.failure))
        return true;
    js_error_prefix(&launch.failure, "no snapshot was saved");
    /* A command's own failure is the likelier cause, so its status stands. */
    if (!invocation->exit_status)
        return js_fail_as(error, &launch.failure);
    js_invocation_note(invocation, "%s", launch.failure.message);
    return true;
}

static bool run(js_invocation *invocation, js_error *error) {
    const options *chosen = invocation->options;
    bool has_command = invocation->operand_count != 0;
    if (!chosen->output || !*chosen->output)
        return js_fail(error, JS_USAGE, "say where to save the snapshot, with -o FILE");
    if (has_command && invocation->in_debugger)
        return js_fail(error, JS_USAGE, "only a shell's 'jitscope snapshot' can run a command");
    if (!invocation->in_debugger && has_command == js_invocation_has_target(invocation))
        return js_fail(error, JS_USAGE, "give one of --pid N, --core FILE and -- COMMAND");
    if (!has_command && (chosen->repeatable || chosen->process))
        return js_fail(error, JS_USAGE, "--repeatable and --process need a command to run");

    JS_CLEANUP(taken_deinit) taken result = {.chosen = chosen};
    if (has_command)
        return snapshot_command(invocation, &result, error);
    js_runtime *runtime = js_invocation_runtime(invocation, error);
    return runtime && take(&result, runtime, NULL, error) && save(invocation, &result, error);
}

const js_command js_command_snapshot = {
    .name = "snapshot",
    .summary = "Save the JIT's code, with its operands named, for asmdiff.",
    .usage = "-o FILE TARGET\n-o FILE [--repeatable] -- COMMAND...",
    .debugger_usage = "-o FILE",
    .details =
        "With a command, the code is captured as its runtime ends, also behind a script or 'dotnet run'.\n"
        "The command's input, output, signals and exit status pass through.",
    .flags = JS_IN_SHELL | JS_IN_DEBUGGER | JS_TAKES_TARGET | JS_TAKES_JSON,
    .max_operands = SIZE_MAX,
    .options =
        (const js_option[]){
            {"output", 'o', JS_OPTION_STRING, offsetof(options, output), "FILE",
             "where to save the snapshot"},
            {"repeatable", 'r', JS_OPTION_FLAG, offsetof(options, repeatable), NULL,
             "run the command without tiering, PGO or precompiled code"},
            {"process", 0, JS_OPTION_STRING, offsetof(options, process), "GLOB",
             "capture the process whose command line contains this"},
            {"precompiled", 0, JS_OPTION_FLAG, offsetof(options, precompiled), NULL,
             "also save the ReadyToRun and AOT code that is loaded"},
            {0},
        },
    .options_size = sizeof(options),
    .run = run,
};
