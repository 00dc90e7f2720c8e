#include "command/command.h"

#include "command/frame_label.h"

#include <stdio.h>

enum { REGISTERS_PER_LINE = 4 };

typedef struct stack_options {
    bool registers;
    int tid;
} stack_options;

typedef struct printer {
    js_output *out;
    js_target *target;
    bool wants_registers;
    size_t depth, column;
} printer;

static const char *const kind_names[] = {"native", "managed", "stub", "signal"};

static void list_registers(const printer *self, const js_frame *frame, js_register_visitor *visit,
                           void *context) {
    if (frame->list_registers) {
        frame->list_registers(frame, visit, context);
        return;
    }
    const js_cpu *cpu = js_target_cpu(self->target);
    for (unsigned number = 0; number < cpu->register_count; number++) {
        char value[24];
        snprintf(value, sizeof value, "0x%" PRIx64, frame->registers.values[number]);
        if (js_register_known(&frame->registers, number))
            visit(context, cpu->register_names[number], value);
    }
}

static void print_register(void *context, const char *name, const char *value) {
    printer *self = context;
    bool starts_line = self->column++ % REGISTERS_PER_LINE == 0;
    js_output_printf(self->out, "%s%4s %-18s", starts_line ? "\n     " : " ", name, value ? value : "NaT");
}

static bool print_frame(void *context, const js_frame *frame) {
    printer *self = context;
    js_output_printf(self->out, "#%-3zu ", self->depth++);
    char address[24];
    snprintf(address, sizeof address, "0x%016" PRIx64 " ", frame->pc);
    js_output_safe(self->out, JS_STYLE_ADDRESS, address);
    if (frame->kind == JS_FRAME_SIGNAL) {
        js_output_safe(self->out, JS_STYLE_FAINT, "<signal handler called>");
    } else {
        js_frame_label label = js_label_frame(self->target, frame);
        js_frame_label_print(self->out, &label);
    }
    self->column = 0;
    if (self->wants_registers)
        list_registers(self, frame, print_register, self);
    js_output_printf(self->out, "\n");
    return true;
}

static void add_register(void *registers, const char *name, const char *value) {
    json_object_set_new(registers, name, js_json_text(value));
}

/* Frames are written one by one, so that memory does not grow with a core's stacks. */
static bool print_frame_json(void *context, const js_frame *frame) {
    printer *self = context;
    js_frame_label label = js_label_frame(self->target, frame);
    json_t *object =
        json_pack("{so so ss so so so so so so}", "pc", js_json_hex(frame->pc), "sp", js_json_hex(frame->sp),
                  "kind", kind_names[frame->kind], "function", js_json_text(label.function), "file",
                  js_json_text(label.file), "line", label.line ? json_integer(label.line) : json_null(),
                  "signature", js_json_text(label.signature), "module", js_json_text(label.module), "tier",
                  js_json_text(label.tier));
    if (self->wants_registers) {
        json_t *registers = json_object();
        list_registers(self, frame, add_register, registers);
        self->out->pending.failed |= json_object_set_new(object, "registers", registers) != 0;
    }
    js_output_printf(self->out, "%s\n", self->depth++ ? "," : "");
    js_output_json_part(self->out, object);
    return true;
}

static void print_thread(js_invocation *invocation, const js_thread *thread, bool is_first) {
    js_session *session = invocation->session;
    const stack_options *options = invocation->options;
    js_output *out = &invocation->out;
    if (invocation->json)
        js_output_printf(out, "%s{\"tid\": %" PRId64 ", \"frames\": [", is_first ? "" : ",\n", thread->tid);
    else
        js_output_printf(out, "%sThread %" PRId64 ":\n", is_first ? "" : "\n", thread->tid);

    printer self = {.out = out, .target = session->target, .wants_registers = options->registers};
    js_error end;
    bool complete = js_unwinder_walk(session->unwinder, js_session_runtime(session, NULL), thread,
                                     invocation->json ? print_frame_json : print_frame, &self, &end);
    if (invocation->json) {
        js_output_json_text(out, "], \"end\": ", complete ? "outermost" : end.message);
        js_output_printf(out, "}");
    } else if (!complete) {
        js_output_line(out, JS_STYLE_WARNING, "Backtrace stopped: %s", end.message);
    }
}

static bool run(js_invocation *invocation, js_error *error) {
    const stack_options *options = invocation->options;
    js_session *session = js_invocation_session(invocation, error);
    const js_threads *threads = session ? js_target_threads(session->target, error) : NULL;
    if (!threads)
        return false;
    const js_thread *first =
        options->tid ? js_invocation_thread(invocation, options->tid, error) : threads->items;
    if (options->tid && !first)
        return false;
    if (invocation->json)
        js_output_printf(&invocation->out, "{\"threads\": [");
    for (size_t i = 0; i < (options->tid ? 1 : threads->count); i++)
        print_thread(invocation, &first[i], i == 0);
    if (invocation->json)
        js_output_printf(&invocation->out, "]}\n");
    return true;
}

const js_command js_command_stack = {
    .name = "stack",
    .summary = "Print every thread's stack, native and managed frames together.",
    .usage = "TARGET [--registers] [--thread TID]",
    .debugger_usage = "[--registers] [--thread TID]",
    .flags = JS_IN_SHELL | JS_IN_DEBUGGER | JS_TAKES_TARGET | JS_TAKES_JSON,
    .options =
        (const js_option[]){
            {"registers", 0, JS_OPTION_FLAG, offsetof(stack_options, registers), NULL,
             "print the registers that are known in each frame"},
            {"thread", 0, JS_OPTION_INTEGER, offsetof(stack_options, tid), "TID", "print this thread alone"},
            {0},
        },
    .options_size = sizeof(stack_options),
    .run = run,
};
