#include "command/command.h"

#include "command/disasm/view.h"
#include "disasm/native.h"
#include "runtime/image.h"
#include "support/file.h"
#include "support/numbers.h"
#include "target/elf_file.h"
#include "target/native.h"

typedef struct disasm_options {
    const char *syntax;
    bool att, gc, bytes, no_source, no_arrows;
} disasm_options;

/* One run of the command. */
typedef struct job {
    js_invocation *invocation;
    const disasm_options *options;
    js_syntax syntax;
    js_listing_view view;
    js_decoder *decoder;
    size_t printed;
} job;

static void end_job(job *self) {
    js_sources_deinit(&self->view.sources);
    js_decoder_destroy(self->decoder);
}

/* `method` is NULL for a native function and for a snapshot's body. */
static bool print_body(job *self, const js_body *body, js_method *method, js_error *error) {
    JS_AUTO_LISTING listing = {0};
    if (!js_listing_build(&listing, body, self->decoder, self->syntax, error))
        return false;
    js_error problem;
    if (self->options->gc && !js_listing_add_liveness(&listing, &problem))
        js_invocation_note(self->invocation, "%s", problem.message);
    const js_variable_table *variables = method ? js_method_variables(method, NULL) : NULL;
    if (variables)
        js_listing_add_variables(&listing, variables);
    if (!method && self->view.sources.target)
        js_listing_add_fields(&listing, self->view.sources.target);
    if (!self->options->no_arrows)
        js_listing_add_arrows(&listing);

    bool json = self->invocation->json;
    if (self->printed++)
        js_output_printf(self->view.out, json ? ",\n" : "\n");
    else if (json)
        js_output_printf(self->view.out, "{\"methods\": [\n");
    (json ? js_print_listing_json : js_print_listing)(&self->view, &listing);
    return true;
}

/* Either `method` or the native function at `address`. Among several, one that cannot be read is skipped. */
static bool print_code(job *self, js_capturer *capturer, js_method *method, uint64_t address, bool is_alone,
                       js_error *error) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    js_body body;
    js_error problem;
    if (method ? js_capture_body(capturer, method, &arena, &body, &problem)
               : js_capture_native(capturer, self->view.sources.target, address, &arena, &body, &problem))
        return print_body(self, &body, method, error);
    if (is_alone || problem.status == JS_NO_MEMORY)
        return js_fail_as(error, &problem);
    js_invocation_note(self->invocation, "%s", problem.message);
    return true;
}

/* The runtime's methods if any match, else native functions. `pattern` is NULL to look at `address`. */
static bool print_matches(job *self, js_target *target, js_runtime *runtime, const char *pattern,
                          uint64_t address, js_error *error) {
    self->view.sources.target = target;
    JS_AUTO_CAPTURER *capturer = js_capturer_create_native(target, runtime, error);
    if (!capturer || !(self->decoder = js_decoder_for_cpu(js_target_cpu(target), error)))
        return false;
    js_error failure = {JS_NOT_FOUND, ""};
    if (!pattern || js_parse_hex(pattern, &address)) {
        js_method *method = runtime ? js_runtime_method_at(runtime, address, &failure) : NULL;
        if (!method && failure.status != JS_NOT_FOUND && !js_module_at(target, address))
            return js_fail_as(error, &failure);
        return print_code(self, capturer, method, address, true, error);
    }

    JS_AUTO_FREE js_methods methods = {0};
    JS_AUTO_FREE js_addresses functions = {0};
    if (runtime)
        js_runtime_match(runtime, pattern, &methods, &failure);
    if (!methods.count && !js_native_match(target, pattern, &functions, error))
        return false;
    size_t count = methods.count + functions.count;
    if (!count && failure.status != JS_NOT_FOUND)
        return js_fail_as(error, &failure);
    if (!count)
        return js_fail(error, JS_NOT_FOUND, "no compiled method or native function matches '%s'", pattern);
    for (size_t i = 0; i < count; i++)
        if (!print_code(self, capturer, methods.count ? methods.items[i] : NULL,
                        methods.count ? 0 : functions.items[i], count == 1, error))
            return false;
    return self->printed ||
           js_fail(error, JS_UNREADABLE, "none of the code that matches '%s' can be read", pattern);
}

static bool print_from_target(job *self, const char *pattern, js_error *error) {
    js_invocation *invocation = self->invocation;
    js_session *session = js_invocation_session(invocation, error);
    if (!session)
        return false;
    js_error failure = {0};
    js_runtime *runtime = js_session_runtime(session, &failure);
    if (!runtime && failure.status != JS_NOT_FOUND)
        js_invocation_note(self->invocation, "%s", failure.message);
    /* A return address may be past the end of its function. */
    self->view.current = invocation->selection.pc;
    uint64_t place = invocation->selection.pc - (invocation->selection.level > 0);
    return print_matches(self, session->target, runtime, pattern, place, error);
}

static bool print_from_snapshot(job *self, const char *path, const char *pattern, js_error *error) {
    JS_AUTO_SNAPSHOT snapshot = {0};
    if (!js_snapshot_load(path, &snapshot, error))
        return false;
    const js_cpu *cpu = js_cpu_of_elf_machine(snapshot.elf_machine);
    if (!cpu)
        return js_fail(error, JS_UNSUPPORTED, "%s is from a CPU that jitscope does not know", path);
    if (!(self->decoder = js_decoder_for_cpu(cpu, error)))
        return false;
    for (size_t i = 0; i < snapshot.bodies.count; i++)
        if (js_body_matches(&snapshot.bodies.items[i], pattern) &&
            !print_body(self, &snapshot.bodies.items[i], NULL, error))
            return false;
    return self->printed || js_fail(error, JS_NOT_FOUND, "no method in %s matches '%s'", path, pattern);
}

static bool print_from_own_target(job *self, js_target *target, js_runtime *runtime, const char *pattern,
                                  js_error *error) {
    bool done = print_matches(self, target, runtime, pattern, 0, error);
    js_invocation_tell_notes(self->invocation, target);
    return done;
}

static bool print_from_elf(job *self, const char *path, const char *pattern, js_error *error) {
    js_target *target = js_elf_file_open(path, error);
    bool done = target && print_from_own_target(self, target, NULL, pattern, error);
    js_target_destroy(target);
    return done;
}

static bool print_from_image(job *self, const char *path, const char *pattern, js_error *error) {
    JS_AUTO_IMAGE *image = js_image_open(path, error);
    return image && print_from_own_target(self, image->target, image->runtime, pattern, error);
}

static bool print_from_file(job *self, const char *path, const char *pattern, js_error *error) {
    JS_CLEANUP(js_file_unmap) js_bytes file = {0};
    if (!js_file_map(path, &file, error))
        return false;
    if (js_snapshot_has_magic(file))
        return print_from_snapshot(self, path, pattern, error);
    if (js_is_image_file(path))
        return print_from_image(self, path, pattern, error);
    if (file.size >= SELFMAG && memcmp(file.data, ELFMAG, SELFMAG) == 0)
        return print_from_elf(self, path, pattern, error);
    return js_fail(error, JS_UNSUPPORTED, "%s is not a snapshot, a ReadyToRun image or an ELF file", path);
}

static bool run(js_invocation *invocation, js_error *error) {
    const disasm_options *options = invocation->options;
    const char *syntax = options->syntax ? options->syntax : options->att ? "att" : "intel";
    if (strcmp(syntax, "att") != 0 && strcmp(syntax, "intel") != 0)
        return js_fail(error, JS_USAGE, "--syntax is intel or att, not '%s'", syntax);
    JS_CLEANUP(end_job)
    job self = {
        .invocation = invocation,
        .options = options,
        .syntax = strcmp(syntax, "att") == 0 ? JS_SYNTAX_ATT : JS_SYNTAX_INTEL,
        .view = {.out = &invocation->out, .shows_bytes = options->bytes, .shows_source = !options->no_source},
    };
    size_t count = invocation->operand_count;
    const char *const *operands = invocation->operands;
    bool has_target = invocation->pid || invocation->core;
    if (count == 2 && has_target)
        return js_fail(error, JS_USAGE, "give one METHOD; quote it if it has spaces");
    if (!invocation->in_debugger && count + has_target < 2)
        return js_fail(error, JS_USAGE, "give --pid N, --core FILE or a file, and then METHOD");
    bool done = count == 2 ? print_from_file(&self, operands[0], operands[1], error)
                           : print_from_target(&self, count ? operands[0] : NULL, error);
    if (invocation->json && self.printed)
        js_output_printf(&invocation->out, "\n]}\n");
    return done;
}

const js_command js_command_disasm = {
    .name = "disasm",
    .summary = "Disassemble a method or a native function, with names, source lines and jumps.",
    .usage = "TARGET METHOD\n(IMAGE | SNAPSHOT | ELF_FILE) METHOD",
    .debugger_usage = "[METHOD]\n(IMAGE | SNAPSHOT | ELF_FILE) METHOD",
    .details =
        "METHOD is a name, its ending, a glob or an address. Every body that matches is listed, and if\n"
        "none does, every native function. In a debugger it defaults to the selected frame's code.",
    .flags = JS_IN_SHELL | JS_IN_DEBUGGER | JS_TAKES_TARGET | JS_TAKES_JSON,
    .max_operands = 2,
    .options =
        (const js_option[]){
            {"gc", 0, JS_OPTION_FLAG, offsetof(disasm_options, gc), NULL,
             "show the registers and stack slots that hold references"},
            {"syntax", 0, JS_OPTION_STRING, offsetof(disasm_options, syntax), "NAME",
             "intel (the default) or att"},
            {"att", 0, JS_OPTION_FLAG, offsetof(disasm_options, att), NULL, "the same as --syntax att"},
            {"bytes", 0, JS_OPTION_FLAG, offsetof(disasm_options, bytes), NULL,
             "show each instruction's bytes"},
            {"no-source", 0, JS_OPTION_FLAG, offsetof(disasm_options, no_source), NULL,
             "leave out source lines"},
            {"no-arrows", 0, JS_OPTION_FLAG, offsetof(disasm_options, no_arrows), NULL,
             "leave out jump arrows"},
            {0},
        },
    .options_size = sizeof(disasm_options),
    .run = run,
};
