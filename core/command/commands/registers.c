#include "command/command.h"

#include "command/frame_label.h"
#include "unwind/ia64/walk.h"

#include <stdio.h>

typedef struct registers_options {
    int tid;
} registers_options;

typedef struct printer {
    js_invocation *invocation;
    size_t level;
    bool found;
} printer;

/* The frame's identity first, then the classes in order. */
static unsigned register_at(unsigned position) {
    enum { FIRST = JS_IA64_IP, FLOATS = JS_IA64_BR - JS_IA64_FR };
    unsigned number = (FIRST + position) % JS_IA64_REGISTER_COUNT;
    if (number < JS_IA64_FR || number >= FIRST)
        return number;
    return number < FIRST - FLOATS ? number + FLOATS : number - (FIRST - JS_IA64_BR);
}

static const char *const location_names[] = {
    [JS_IA64_COMPUTED] = "computed",
    [JS_IA64_IN_REGISTER] = "register",
    [JS_IA64_IN_MEMORY] = "memory",
    [JS_IA64_IN_BACKING_STORE] = "backing store",
};

static void print_register(js_output *out, const char *name, const char *value, js_ia64_location location) {
    char holder[JS_IA64_NAME_SIZE];
    js_output_printf(out, "%-5s %-23s ", name, *value ? value : "NaT");
    if (location.kind == JS_IA64_COMPUTED)
        js_output_safe(out, JS_STYLE_FAINT, "computed");
    else if (location.kind == JS_IA64_IN_REGISTER)
        js_output_styled(out, JS_STYLE_FAINT, "in frame 0's %s", js_ia64_register_name(location.at, holder));
    else
        js_output_styled(out, JS_STYLE_FAINT, "in %s%s at 0x%" PRIx64,
                         location.kind == JS_IA64_IN_MEMORY ? "" : "the ", location_names[location.kind],
                         location.at);
    js_output_printf(out, "\n");
}

static json_t *register_json(const char *value, js_ia64_location location) {
    char holder[JS_IA64_NAME_SIZE];
    json_t *at = location.kind == JS_IA64_COMPUTED ? json_null()
                 : location.kind == JS_IA64_IN_REGISTER
                     ? js_json_text(js_ia64_register_name(location.at, holder))
                     : js_json_hex(location.at);
    return json_pack("{so ss so}", "value", js_json_text(*value ? value : NULL), "in",
                     location_names[location.kind], "at", at);
}

static bool print_if_wanted(void *context, const js_frame *frame) {
    printer *self = context;
    js_ia64_unwinder *unwinder = js_ia64_unwinder_of(frame);
    self->found = js_ia64_get_frame(unwinder)->level == self->level;
    if (!self->found)
        return true;
    js_output *out = &self->invocation->out;
    js_frame_label label = js_label_frame(self->invocation->session->target, frame);
    json_t *registers = self->invocation->json ? json_object() : NULL;
    if (!self->invocation->json) {
        js_output_printf(out, "#%zu  ", self->level);
        js_output_styled(out, JS_STYLE_ADDRESS, "0x%016" PRIx64 " ", frame->pc);
        js_frame_label_print(out, &label);
        js_output_printf(out, "\n");
    }
    for (unsigned position = 0; position < JS_IA64_REGISTER_COUNT; position++) {
        unsigned number = register_at(position);
        char name[JS_IA64_NAME_SIZE], value[JS_IA64_VALUE_SIZE];
        js_ia64_location location = js_ia64_get_location(unwinder, number);
        if (location.kind == JS_IA64_LOST)
            continue;
        if (!js_ia64_format_register(unwinder, number, frame->interrupted, value))
            snprintf(value, sizeof value, "unreadable");
        js_ia64_register_name(number, name);
        if (self->invocation->json)
            out->pending.failed |= json_object_set_new(registers, name, register_json(value, location)) != 0;
        else
            print_register(out, name, value, location);
    }
    if (self->invocation->json)
        js_output_json(out, json_pack("{sI so so}", "level", (json_int_t)self->level, "function",
                                      js_json_text(label.function), "registers", registers));
    return false;
}

static bool choose_level(const js_invocation *invocation, size_t *level, js_error *error) {
    const registers_options *options = invocation->options;
    *level = options->tid ? 0 : invocation->selection.level;
    if (!invocation->operand_count)
        return true;
    const char *text = invocation->operands[0];
    *level = strtoull(text, NULL, 10);
    return (*text && !text[strspn(text, "0123456789")]) ||
           js_fail(error, JS_USAGE, "FRAME must be a number, not \"%s\"", text);
}

static bool run(js_invocation *invocation, js_error *error) {
    const registers_options *options = invocation->options;
    printer self = {.invocation = invocation};
    js_session *session =
        choose_level(invocation, &self.level, error) ? js_invocation_session(invocation, error) : NULL;
    const js_threads *threads = session ? js_target_threads(session->target, error) : NULL;
    if (!threads)
        return false;
    if (js_target_cpu(session->target) != &js_cpu_ia64)
        return js_fail(error, JS_UNSUPPORTED, "this command is for IA-64; try `stack --registers`");
    const js_thread *thread = options->tid || invocation->in_debugger
                                  ? js_invocation_thread(invocation, options->tid, error)
                                  : threads->items;
    if (!thread)
        return false;
    if (!js_unwinder_walk(session->unwinder, NULL, thread, print_if_wanted, &self, error))
        return js_fail_within(error, "cannot reach frame %zu", self.level);
    return self.found || js_fail(error, JS_USAGE, "the thread has no frame %zu", self.level);
}

const js_command js_command_registers = {
    .name = "registers",
    .summary = "Print an IA-64 frame's registers, and where each was saved.",
    .usage = "--core FILE [--exe FILE] [--thread TID] [FRAME]",
    .debugger_usage = "[--thread TID] [FRAME]",
    .details =
        "FRAME is numbered as `stack` does it. The default is the selected frame, or else the innermost.",
    .flags = JS_IN_SHELL | JS_IN_DEBUGGER | JS_TAKES_TARGET | JS_TAKES_JSON,
    .max_operands = 1,
    .options =
        (const js_option[]){
            {"thread", 0, JS_OPTION_INTEGER, offsetof(registers_options, tid), "TID",
             "a thread other than the selected or the first"},
            {0},
        },
    .options_size = sizeof(registers_options),
    .run = run,
};
