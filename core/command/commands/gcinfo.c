#include "command/gcinfo/frames.h"
#include "command/gcinfo/table.h"
#include "runtime/image.h"

typedef struct gcinfo_options {
    bool all, text;
    int thread, format;
    const char *hex, *arch;
} gcinfo_options;

static bool run_hex(js_invocation *invocation, const gcinfo_options *options, js_error *error) {
    if (invocation->operand_count || invocation->pid || invocation->core || options->all || options->thread)
        return js_fail(error, JS_USAGE, "--hex takes no process, image or method");
    if (options->text && invocation->json)
        return js_fail(error, JS_USAGE, "choose one of --text and --json");
    if (options->format < JS_GC_FORMAT_OLDEST || options->format > JS_GC_FORMAT_NEWEST)
        return js_fail(error, JS_USAGE, "--hex needs --format: 2, 3, 4 or 5, for .NET 8, 9, 10 or 11");
    js_gc_arch arch = JS_GC_X64;
    return (!options->arch || js_gc_arch_by_name(options->arch, &arch, error)) &&
           js_gc_print_hex_file(invocation, options->hex, options->format, arch, options->text, error);
}

static bool run_image(js_invocation *invocation, js_error *error) {
    JS_AUTO_IMAGE *image = js_image_open(invocation->operands[0], error);
    if (!image)
        return false;
    const char *pattern = invocation->operand_count > 1 ? invocation->operands[1] : NULL;
    bool done = js_gc_print_methods(invocation, image->runtime, pattern, error);
    js_invocation_tell_notes(invocation, image->target);
    return done;
}

static bool run(js_invocation *invocation, js_error *error) {
    const gcinfo_options *options = invocation->options;
    if (options->hex)
        return run_hex(invocation, options, error);
    if (options->format || options->arch || options->text)
        return js_fail(error, JS_USAGE, "--format, --arch and --text go with --hex");
    if (!invocation->operand_count)
        return js_gc_print_roots(invocation, options->all, options->thread, error);
    if (options->all || options->thread)
        return js_fail(error, JS_USAGE, "--all and --thread choose frames, so they take no METHOD or IMAGE");
    if (invocation->in_debugger ? js_is_image_file(invocation->operands[0])
                                : !js_invocation_has_target(invocation))
        return run_image(invocation, error);
    if (invocation->operand_count > 1)
        return js_fail(error, JS_USAGE, "give one METHOD; quote it if it has spaces");
    js_runtime *runtime = js_invocation_runtime(invocation, error);
    return runtime && js_gc_print_methods(invocation, runtime, invocation->operands[0], error);
}

const js_command js_command_gcinfo = {
    .name = "gcinfo",
    .summary = "Show the live GC roots of frames, or a method's GC info.",
    .usage =
        "TARGET [--thread TID]\nTARGET METHOD\nIMAGE [METHOD]\n--hex FILE --format N [--arch A] [--text]",
    .debugger_usage = "[--all]\nMETHOD\nIMAGE [METHOD]",
    .details =
        "Without METHOD, lists the registers and stack slots that the collector takes to hold references,\n"
        "with what is in them, and flags any that leads to no object. With METHOD (a name, its ending, a\n"
        "glob or an address), prints the whole table and a chart of each slot's lifetime.",
    .flags = JS_IN_SHELL | JS_IN_DEBUGGER | JS_TAKES_TARGET | JS_TAKES_JSON,
    .max_operands = 2,
    .options =
        (const js_option[]){
            {"all", 'a', JS_OPTION_FLAG, offsetof(gcinfo_options, all), NULL,
             "every frame of the thread, as is usual in a shell"},
            {"thread", 't', JS_OPTION_INTEGER, offsetof(gcinfo_options, thread), "TID",
             "every frame of this thread only"},
            {"hex", 0, JS_OPTION_STRING, offsetof(gcinfo_options, hex), "FILE",
             "decode raw blobs, one a line, to JSON; - is standard input"},
            {"format", 0, JS_OPTION_INTEGER, offsetof(gcinfo_options, format), "N",
             "their format: 2, 3, 4 or 5, for .NET 8, 9, 10 or 11"},
            {"arch", 0, JS_OPTION_STRING, offsetof(gcinfo_options, arch), "A",
             "x64 (the default), arm64, arm32, riscv64 or loongarch64"},
            {"text", 0, JS_OPTION_FLAG, offsetof(gcinfo_options, text), NULL, "print them as tables instead"},
            {0},
        },
    .options_size = sizeof(gcinfo_options),
    .run = run,
};
