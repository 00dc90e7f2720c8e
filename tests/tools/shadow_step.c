/* usage: shadow_step [--over NAME]... [--no-registers] [--fold-local-calls] [--native-visits N]
 *                    [--qemu SOCKET] COMMAND...
 *
 * Runs a program, and single-steps its first thread between each pair of calls to probe_trace (probe.h). At
 * every instruction it walks the stack and compares each caller's pc, sp and callee-saved registers with a
 * shadow stack. It prints JSON:
 *
 *     steps             instructions checked, by the kind of code
 *     code              the same by "method [tier]", for code that is not native
 *     in_transit        instructions not checked, since a throw or a long jump had left them in no frame
 *     signals, diverted_returns, status (the program's, as from waitpid)
 *     failures          by the place whose caller came out wrong: place, kind, problem, count, example
 *
 * Calls to the native function or library NAME run at full speed. --no-registers is for programs whose
 * collector moves objects, and so changes saved registers. --fold-local-calls is for a runtime whose
 * stack traces have no frame for a finally block that its own method calls. With --native-visits, each
 * native instruction is checked only the first N times that it runs, and only the first N handlers
 * of asynchronous signals are stepped through. With --qemu, COMMAND runs qemu-user for arm64 with its stub on
 * SOCKET. */
#include "shadow_stack.h"
#include "target/hosted.h"
#include "target/native.h"
#include "tracee.h"
#include "unwind/stack.h"

#include <err.h>
#include <getopt.h>
#include <jansson.h>
#include <string.h>

/* A runtime repeats a signal faster than its handler can be stepped through, so each is held back until
 * the interrupted code has run this far. */
enum { STEPS_BETWEEN_SIGNALS = 61 };
enum { TRACE_SIGNAL = SIGURG };

static const char *const kind_names[] = {"native", "managed", "stub", "signal"};

enum { DEPTH_LIMIT = 256 };

typedef struct open_call {
    uint64_t function, steps_elsewhere;
} open_call;

typedef struct checker {
    JS_VECTOR(const char *) over;
    bool checks_registers, folds_local_calls;
    uintptr_t native_visit_limit;
    js_map native_visits; /* a count, by address */

    /* Emulated steps are dear, so a native function that has often returned without leaving native code is
     * run at full speed. */
    bool skips_known_calls;
    js_map plain_returns;         /* a count, by function */
    open_call calls[DEPTH_LIMIT]; /* by the shadow stack's depth */
    uint64_t steps_elsewhere;

    tracee thread;
    js_target *target;
    js_unwinder *unwinder;
    js_runtime *runtime;
    shadow_stack shadow;
    JS_VECTOR(js_frame) frames;

    siginfo_t held_signal;
    size_t handler_depth; /* the shadow stack's, on entering the latest handler */
    unsigned steps_outside_handler;

    json_t *steps, *code, *failures;
    json_int_t in_transit, signals;
} checker;

static void count(json_t *counts, const char *key) {
    json_object_set_new(counts, key, json_integer(json_integer_value(json_object_get(counts, key)) + 1));
}

static json_t *describe_method(js_method *method) {
    const js_identity *identity = js_method_identity(method);
    return json_sprintf("%s [%s]", identity->name, identity->tier ? identity->tier : "");
}

static json_t *describe(checker *self, const js_frame *frame) {
    if (frame->method) {
        json_auto_t *method = describe_method(frame->method);
        return json_sprintf("%s+%#" PRIx64, json_string_value(method), frame->pc - frame->method->code.start);
    }
    js_native_place place = js_native_symbol(self->target, frame->place);
    if (!place.module)
        return json_sprintf("%#" PRIx64, frame->pc);
    return json_sprintf("%s+%#" PRIx64 " %s", basename(place.module->path), frame->pc - place.module->start,
                        place.function ? place.function : "");
}

/* Takes over `example`. */
static void fail(checker *self, size_t depth, const char *problem, json_t *example) {
    const js_frame *frame = &self->frames.items[depth];
    json_auto_t *place = describe(self, frame), *detail = example;
    json_auto_t *key = json_sprintf("%s %s", json_string_value(place), problem);
    json_t *failure = json_object_get(self->failures, json_string_value(key));
    if (!failure) {
        failure = json_pack("{sO ss ss sO so}", "place", place, "kind", kind_names[frame->kind], "problem",
                            problem, "example", detail, "innermost", describe(self, &self->frames.items[0]));
        json_object_set_new(self->failures, json_string_value(key), failure);
    }
    count(failure, "count");
}

static bool keep_frame(void *context, const js_frame *frame) {
    checker *self = context;
    return js_vector_push(&self->frames, *frame);
}

static bool walk(checker *self, js_error *end) {
    js_target_invalidate(self->target);
    self->frames.count = 0;
    js_thread thread = {.tid = self->thread.pid, .registers = self->thread.registers};
    return js_unwinder_walk(self->unwinder, self->runtime, &thread, keep_frame, self, end);
}

/* Reports the first register in `wanted` that frame `depth` has wrong. */
static bool compare(checker *self, size_t depth, uint64_t wanted, const char *problem) {
    const js_registers *found = &self->frames.items[depth].registers;
    const js_registers *truth = &self->shadow.callers.items[self->shadow.callers.count - depth];
    for (unsigned number = 0; number < self->thread.cpu->register_count; number++) {
        if (!js_register_known(truth, number) || !(wanted >> number & 1) ||
            (js_register_known(found, number) && found->values[number] == truth->values[number]))
            continue;
        const char *name = self->thread.cpu->register_names[number];
        fail(self, depth - 1, problem,
             js_register_known(found, number) ? json_sprintf("%s is %#" PRIx64 ", not %#" PRIx64, name,
                                                             found->values[number], truth->values[number])
                                              : json_sprintf("%s is unknown", name));
        return false;
    }
    return true;
}

static uintptr_t native_visits(const checker *self) {
    return (uintptr_t)js_map_get(&self->native_visits, pc_of(&self->thread, &self->thread.registers));
}

static void check(checker *self) {
    const js_cpu *cpu = self->thread.cpu;
    js_error end;
    bool complete = walk(self, &end);
    if (self->frames.count == 0)
        errx(2, "no frame at all: %s", end.message);
    const js_frame *top = &self->frames.items[0];
    if (top->kind == JS_FRAME_NATIVE)
        js_map_put(&self->native_visits, top->pc, (void *)(native_visits(self) + 1));
    self->steps_elsewhere += top->kind != JS_FRAME_NATIVE;
    count(self->steps, kind_names[top->kind]);
    if (top->method) {
        json_auto_t *method = describe_method(top->method);
        count(self->code, json_string_value(method));
    }

    /* A stub that restores a context gives the frame to be resumed as its caller. The rest must hold. */
    if (top->method && top->kind == JS_FRAME_SIGNAL && self->frames.count > 1)
        shadow_abandon_for(&self->shadow, &self->frames.items[1].registers);

    /* So does a routine that is loading one. The shadow stack can tell only when that is done. */
    if (top->kind == JS_FRAME_NATIVE && complete && self->frames.count > 1 && top[1].interrupted &&
        top[1].repaired && cpu == &js_cpu_arm64) {
        self->in_transit++;
        return;
    }

    size_t found = self->frames.count - 1, expected = self->shadow.callers.count;
    bool past_fault = false;
    for (size_t depth = 1; depth <= JS_MIN(found, expected); depth++) {
        if (!compare(self, depth, UINT64_C(1) << cpu->pc | UINT64_C(1) << cpu->sp, "caller"))
            return;
        const js_frame *frame = &self->frames.items[depth];
        /* A runtime that takes a fault to another stack may hold a register nowhere for a moment. */
        past_fault |= frame->interrupted && frame->repaired;
        /* Only managed frames are held to this: hand-written native code need not keep its registers. */
        if (self->checks_registers && frame->kind == JS_FRAME_MANAGED)
            compare(self, depth, cpu->preserved & (past_fault ? frame->registers.known : UINT64_MAX),
                    "registers");
    }
    if (!complete)
        fail(self, found, "caller", json_string(end.message));
    else if (found != expected)
        fail(self, JS_MIN(found, expected), "caller", json_sprintf("%zu callers, not %zu", found, expected));
}

/* The callers from before the first step can come only from a walk. From then on they may not change, and
 * each must be where its callee really returns to. */
static void start_shadow(checker *self) {
    js_error error;
    if (!self->target) {
        static const js_host no_debugger;
        js_inferior_source source = {.pid = self->thread.pid, .elf_machine = self->thread.cpu->elf_machine};
        self->target = js_hosted_open(&no_debugger, &source, &error);
        self->unwinder = self->target ? js_unwinder_create(self->target, &error) : NULL;
        if (!self->unwinder)
            errx(2, "%s", error.message);
        self->runtime = js_runtime_detect(self->target, NULL);
    }
    if (!walk(self, &error))
        errx(2, "the first walk stopped: %s", error.message);
    self->shadow.callers.count = 0;
    for (size_t depth = self->frames.count - 1; depth > 0; depth--)
        shadow_push(&self->shadow, &self->frames.items[depth].registers);
}

static bool is_stepped_over(checker *self) {
    js_native_place place = js_native_symbol(self->target, pc_of(&self->thread, &self->thread.registers));
    for (size_t i = 0; place.module && i < self->over.count; i++)
        if (strcmp(self->over.items[i], basename(place.module->path)) == 0 ||
            (place.function && strcmp(self->over.items[i], place.function) == 0))
            return true;
    return false;
}

/* Runs to the next SIGTRAP or TRACE_SIGNAL, and gives that; 0 if the program ends. */
static int run(tracee *thread) {
    int signal = tracee_continue(thread, NULL);
    while (signal && signal != SIGTRAP && signal != TRACE_SIGNAL)
        signal = tracee_continue(thread, &thread->signal);
    return signal;
}

static void finish_call(checker *self) {
    const js_registers *caller = &self->shadow.callers.items[--self->shadow.callers.count];
    tracee_break_at(&self->thread, pc_of(&self->thread, caller));
    do {
        if (run(&self->thread) != SIGTRAP)
            errx(2, "a call that was stepped over did not return");
    } while (sp_of(&self->thread, &self->thread.registers) != sp_of(&self->thread, caller));
    tracee_break_at(&self->thread, 0);
}

static void enter_handler(checker *self, siginfo_t signal) {
    js_registers before = self->thread.registers;
    if (tracee_step(&self->thread, &signal) != SIGTRAP)
        errx(2, "signal %d has no handler", signal.si_signo);
    shadow_follow_signal(&self->shadow, &before);
    self->signals++;
}

static bool held_signal_is_due(checker *self) {
    if (self->handler_depth && self->shadow.callers.count >= self->handler_depth - 1)
        return false;
    self->handler_depth = 0;
    return ++self->steps_outside_handler >= STEPS_BETWEEN_SIGNALS && self->held_signal.si_signo;
}

/* Whether the call just made starts no frame. One that ends a stub only passes the address that follows. */
static bool is_frameless_call(checker *self, const js_registers *before) {
    js_method *method =
        self->runtime ? js_runtime_method_at(self->runtime, pc_of(&self->thread, before), NULL) : NULL;
    if (!method)
        return false;
    uint64_t back = pc_of(&self->thread, &self->shadow.callers.items[self->shadow.callers.count - 1]) -
                    method->code.start;
    uint64_t target = pc_of(&self->thread, &self->thread.registers) - method->code.start;
    return (method->code.is_stub && back == method->code.size) ||
           (self->folds_local_calls && target > 0 && target < method->code.size);
}

static void follow_instruction(checker *self, const js_registers *before) {
    size_t depth = self->shadow.callers.count;
    bool is_call = shadow_follow(&self->shadow, before);
    open_call *call = &self->calls[(depth + is_call) % DEPTH_LIMIT];
    if (is_call)
        *call = (open_call){pc_of(&self->thread, &self->thread.registers), self->steps_elsewhere};
    uintptr_t plain_returns = (uintptr_t)js_map_get(&self->plain_returns, call->function);
    if (self->shadow.callers.count == depth - 1 && call->steps_elsewhere == self->steps_elsewhere)
        js_map_put(&self->plain_returns, call->function, (void *)(plain_returns + 1));
    if (!is_call)
        return;
    if (is_frameless_call(self, before))
        self->shadow.callers.count--;
    else if (is_stepped_over(self) || (self->skips_known_calls && plain_returns >= self->native_visit_limit))
        finish_call(self);
}

/* False at the end of the stretch. */
static bool advance(checker *self) {
    if (held_signal_is_due(self)) {
        enter_handler(self, self->held_signal);
        self->held_signal.si_signo = 0;
        self->handler_depth = self->shadow.callers.count;
        self->steps_outside_handler = 0;
        if ((uintptr_t)self->signals > self->native_visit_limit)
            finish_call(self);
        return true;
    }
    js_registers before = self->thread.registers;
    int signal = tracee_step(&self->thread, NULL);
    if (signal == 0 || signal == TRACE_SIGNAL)
        return false;
    if (signal == SIGSEGV || signal == SIGFPE)
        enter_handler(self, self->thread.signal);
    else if (signal != SIGTRAP)
        self->held_signal = self->thread.signal;
    else
        follow_instruction(self, &before);
    return true;
}

static void step_through_stretch(checker *self) {
    tracee_share_cpu(&self->thread);
    start_shadow(self);
    while (advance(self)) {
        if (self->shadow.in_transit)
            self->in_transit++;
        else if (native_visits(self) < self->native_visit_limit)
            check(self);
    }
    if (self->held_signal.si_signo && !self->thread.has_ended)
        tracee_step(&self->thread, &self->held_signal);
    self->held_signal.si_signo = 0;
}

static void print_report(checker *self) {
    json_t *failures = json_array(), *failure;
    const char *key;
    json_object_foreach(self->failures, key, failure) {
        json_array_append(failures, failure);
    }
    json_auto_t *report = json_pack("{sO sO sI sI sI si so}", "steps", self->steps, "code", self->code,
                                    "in_transit", self->in_transit, "signals", self->signals,
                                    "diverted_returns", (json_int_t)self->shadow.diverted_returns, "status",
                                    self->thread.wait_status, "failures", failures);
    json_dumpf(report, stdout, JSON_INDENT(1));
}

int main(int argc, char **argv) {
    static const struct option options[] = {
        {"over", required_argument, NULL, 'o'},       {"no-registers", no_argument, NULL, 'r'},
        {"fold-local-calls", no_argument, NULL, 'f'}, {"native-visits", required_argument, NULL, 'n'},
        {"qemu", required_argument, NULL, 'q'},       {0}};
    static checker self = {.checks_registers = true, .native_visit_limit = UINTPTR_MAX};
    const char *stub = NULL;
    for (int option; (option = getopt_long(argc, argv, "+", options, NULL)) != -1;) {
        if (option == 'r')
            self.checks_registers = false;
        else if (option == 'f')
            self.folds_local_calls = true;
        else if (option == 'q')
            stub = optarg;
        else if (option == 'n')
            self.native_visit_limit = strtoul(optarg, NULL, 0);
        else if (option != 'o' || !js_vector_push(&self.over, optarg))
            return 2;
    }
    if (optind == argc)
        errx(2, "usage: shadow_step [OPTION...] COMMAND...");
    self.steps = json_object();
    self.code = json_object();
    self.failures = json_object();

    self.skips_known_calls = stub;
    self.shadow.thread = &self.thread;
    if (stub)
        tracee_launch_emulated(&self.thread, stub, argv + optind);
    else
        tracee_launch(&self.thread, argv + optind);
    while (!self.thread.has_ended)
        if (run(&self.thread) == TRACE_SIGNAL)
            step_through_stretch(&self);
    print_report(&self);
    return 0;
}
