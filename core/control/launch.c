#include "control/launch.h"

#include "control/entry_signal.h"
#include "control/traced_run.h"
#include "runtime/traits.h"
#include "support/text.h"
#include "target/proc_status.h"
#include "target/process.h"
#include "target/tracer.h"

#include <fnmatch.h>
#include <sys/ptrace.h>

/* A process that has made a thread, as every runtime does before it runs the program. */
typedef struct process {
    const js_runtime_traits *traits; /* once its compiler has been seen */
    const js_cpu *cpu;
    uint64_t teardown_pc; /* where it will stop before the runtime frees its code, or 0 */
    js_error teardown_failure;
    bool has_ended;
} process;

typedef struct launcher {
    js_launch *launch;
    js_map processes;
    bool has_program; /* something better than a runtime's own tool has ended */
} launcher;

static void release_target(js_target **target) {
    if (*target)
        js_target_destroy(*target);
}
#define AUTO_TARGET JS_CLEANUP(release_target) js_target

static int process_of(int tid) {
    return (int)js_proc_status_number(tid, "Tgid", 10);
}

static int parent_of(int pid) {
    return (int)js_proc_status_number(pid, "PPid", 10);
}

static void read_command_line(int pid, js_buffer *line) {
    js_proc_read(pid, "cmdline", line);
    js_buffer_truncate(line, line->size - 1);
    for (size_t i = 0; i < line->size; i++)
        if (!line->data[i])
            line->data[i] = ' ';
}

static bool is_tool(js_target *target, const js_runtime_traits *traits) {
    const js_mappings *mappings = traits && traits->launcher_files ? js_target_mappings(target, NULL) : NULL;
    for (size_t i = 0; mappings && i < mappings->count; i++)
        for (const char *const *file = traits->launcher_files; *file; file++)
            if (strcmp(js_path_base(mappings->items[i].path), *file) == 0)
                return true;
    return false;
}

static bool was_started_by_program(const launcher *job, int pid) {
    while ((pid = parent_of(pid)) && pid != getpid()) {
        const process *ancestor = js_map_get(&job->processes, pid);
        if (!ancestor || !ancestor->traits)
            continue;
        AUTO_TARGET *target = js_process_observe(pid, NULL, NULL);
        if (target && !is_tool(target, ancestor->traits))
            return true;
    }
    return false;
}

static bool is_wanted(const launcher *job, int pid, const char *command_line) {
    if (!job->launch->process)
        return !was_started_by_program(job, pid);
    JS_AUTO_BUFFER pattern = {0};
    js_buffer_printf(&pattern, "*%s*", job->launch->process);
    return fnmatch(js_buffer_text(&pattern), command_line, 0) == 0;
}

static void release_runtime(js_runtime **runtime) {
    if (*runtime)
        js_runtime_destroy(*runtime);
}

static void capture(launcher *job, int pid, process *ending, bool is_exiting) {
    js_launch *launch = job->launch;
    ending->has_ended = true;
    JS_AUTO_BUFFER command_line = {0};
    read_command_line(pid, &command_line);
    if (!is_wanted(job, pid, js_buffer_text(&command_line)))
        return;
    js_error error = {0};
    AUTO_TARGET *target = js_process_observe(pid, NULL, &error);
    bool is_program = target && (launch->process || !is_tool(target, ending->traits));
    if (!is_program && job->has_program)
        return;
    JS_CLEANUP(release_runtime) js_runtime *runtime = target ? js_runtime_detect(target, &error) : NULL;
    if (!runtime && !ending->traits && error.status == JS_NOT_FOUND)
        return;

    job->has_program |= is_program;
    launch->has_captured =
        runtime && launch->capture(launch->context, runtime, js_buffer_text(&command_line), &error);
    launch->failure = is_exiting && ending->teardown_failure.status ? ending->teardown_failure : error;
    js_error_prefix(&launch->failure, "%.200s", js_buffer_text(&command_line));
}

static void recognise(js_target *target, int pid, process *started) {
    const js_runtime_ops *kind;
    for (size_t i = 0; !started->traits && (kind = js_runtime_kind(i)); i++) {
        const js_runtime_traits *traits = kind->traits;
        uint64_t address;
        if (traits && traits->jit_export && js_native_export(target, traits->jit_export, &address))
            started->traits = traits;
    }
    started->cpu = js_target_cpu(target);
    const char *name = started->traits ? started->traits->teardown_function : NULL;
    uint64_t function;
    const js_module *module = name ? js_native_export(target, name, &function) : NULL;
    if (module && !js_entry_signal_install(target, pid, module, function, &started->teardown_pc,
                                           &started->teardown_failure))
        js_error_prefix(&started->teardown_failure, "cannot stop at %s", name);
}

static void made_thread(void *context, int tid) {
    launcher *job = context;
    int pid = process_of(tid);
    process *known = js_map_get(&job->processes, pid);
    if (!known) {
        known = calloc(1, sizeof *known);
        if (!known || !js_map_put(&job->processes, pid, known)) {
            free(known);
            return;
        }
    }
    AUTO_TARGET *target = known->traits ? NULL : js_process_observe(pid, NULL, NULL);
    if (target)
        recognise(target, pid, known);
}

static void forget(void *context, int pid) {
    launcher *job = context;
    free(js_map_get(&job->processes, pid));
    js_map_remove(&job->processes, pid);
}

static void exiting(void *context, int tid) {
    launcher *job = context;
    process *known = js_map_get(&job->processes, tid);
    if (known && !known->has_ended)
        capture(job, tid, known, true);
    forget(job, tid);
}

static bool is_at(const js_cpu *cpu, int tid, uint64_t pc) {
    js_registers registers = {0};
    js_tracer_registers(cpu, tid, &registers);
    return registers.values[cpu->pc] == pc;
}

/* The tracer resumes each one when it comes to its stop. */
static void interrupt_other_threads(int pid, int tid) {
    JS_AUTO_FREE js_tids threads = {0};
    js_list_tids(pid, &threads, NULL);
    for (size_t i = 0; i < threads.count; i++)
        if (threads.items[i] != tid)
            ptrace(PTRACE_INTERRUPT, threads.items[i], NULL, NULL);
}

static bool signalled(void *context, int tid, int signal) {
    launcher *job = context;
    if (signal != JS_ENTRY_SIGNAL)
        return false;
    int pid = process_of(tid);
    process *known = js_map_get(&job->processes, pid);
    if (!known || !known->teardown_pc || !is_at(known->cpu, tid, known->teardown_pc))
        return false;
    interrupt_other_threads(pid, tid);
    capture(job, pid, known, false);
    return true;
}

bool js_launch_run(js_launch *launch, js_error *error) {
    /* Which runtime the command has is not known yet, so it gets the settings of all. */
    JS_AUTO_VECTOR(const char *) settings = {0};
    const js_runtime_ops *kind;
    for (size_t i = 0; launch->repeatable && (kind = js_runtime_kind(i)); i++) {
        const char *const *setting = kind->traits ? kind->traits->repeatable_settings : NULL;
        for (; setting && *setting; setting++)
            if (!js_vector_push(&settings, *setting))
                return js_fail_memory(error);
    }
    if (!js_vector_push(&settings, NULL))
        return js_fail_memory(error);

    js_error_set(&launch->failure, JS_NOT_FOUND, "no .NET or Mono process%s ended while the command ran",
                 launch->process ? " that matches --process" : "");
    static const js_trace_hooks ops = {made_thread, forget, exiting, signalled};
    launcher job = {.launch = launch};
    bool done = js_traced_run(launch->command, settings.items, &ops, &job, &launch->status, error);
    js_map_deinit_owned(&job.processes);
    return done;
}
