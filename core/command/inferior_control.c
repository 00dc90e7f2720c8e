/* Breakpoints, steps and signals in a debugger's process. */
#include "command/inferior.h"

#include "control/faults.h"
#include "control/late_undo.h"
#include "target/host_threads.h"
#include "target/hosted.h"
#include "target/native.h"
#include "target/proc_status.h"

#include <signal.h>

static bool want_body(void *context, js_method *body, const char *alias, js_error *error) {
    js_inferior *inferior = context;
    inferior->has_unpublished = true;
    return js_publisher_keep(&inferior->publisher, body, alias, error);
}

static bool want_entry(void *context, uint64_t address, js_error *error) {
    js_inferior *inferior = context;
    js_runtime *runtime = inferior->session->runtime;
    js_method *method = js_runtime_method_at(runtime, address, NULL);
    if (method && js_method_rules(method, NULL))
        return want_body(inferior, method, NULL, error);
    if (inferior->host->calls_unwind || (!method && js_module_at(runtime->target, address)))
        return true;
    inferior->has_unpublished = true;
    return js_vector_push(&inferior->entered_stubs, address) || js_fail_memory(error);
}

void js_inferior_init_control(js_inferior *inferior) {
    inferior->changes = (js_changes){.host = inferior->host, .target = inferior->session->target};
    inferior->traps = (js_traps){.changes = &inferior->changes};
    inferior->breakpoints =
        (js_breakpoints){.traps = &inferior->traps, .want = want_body, .context = inferior};
    inferior->stepping = (js_stepping){.traps = &inferior->traps, .enter = want_entry, .context = inferior};
}

void js_inferior_deinit_control(js_inferior *inferior) {
    if (!inferior->traps.changes)
        return;
    js_traps_drop(&inferior->traps, ~0U);
    free(inferior->traps.all.items);
    inferior->traps = (js_traps){0};
    js_breakpoints_deinit(&inferior->breakpoints);
    js_stepping_deinit(&inferior->stepping);
    js_changes_deinit(&inferior->changes);
    free(inferior->entered_stubs.items);
    memset(&inferior->entered_stubs, 0, sizeof inferior->entered_stubs);
}

static bool begin(js_inferior *inferior, int64_t tid) {
    if (!inferior->session || inferior->source.core || inferior->is_syncing)
        return false;
    inferior->is_syncing = true;
    inferior->changes.tid = tid;
    inferior->changes.runtime = inferior->session->runtime;
    return true;
}

static void end(js_inferior *inferior, bool done, const js_error *error) {
    if (!done)
        js_target_note(inferior->session->target, "breakpoints and steps in managed code may not work: %s",
                       error->message);
    if (inferior->has_unpublished)
        js_inferior_publish(inferior, inferior->is_synced);
    js_inferior_tell_notes(inferior);
    inferior->is_syncing = false;
}

void js_inferior_set_breakpoints(js_inferior *inferior, int64_t tid, const char *const *locations,
                                 size_t count) {
    if (!begin(inferior, tid))
        return;
    js_breakpoints *breakpoints = &inferior->breakpoints;
    js_error error;
    bool done = js_breakpoints_set(breakpoints, locations, count, &error);
    bool needs_runtime = breakpoints->wishes.count || breakpoints->has_hook;
    js_runtime *runtime = needs_runtime ? js_session_runtime(inferior->session, NULL) : NULL;
    done = done && js_breakpoints_arm(breakpoints, runtime, &error);
    if (inferior->is_synced)
        js_breakpoints_explain(breakpoints, inferior->session->target);
    end(inferior, done, &error);
}

bool js_inferior_accepts_breakpoint(js_inferior *inferior, const char *location, uint64_t address) {
    js_runtime *runtime = inferior->session ? inferior->session->runtime : NULL;
    js_method *body = runtime ? js_publisher_method_at(&inferior->publisher, address) : NULL;
    return !body || js_breakpoints_accept(&inferior->breakpoints, location, body);
}

static bool serve_trap(js_inferior *inferior, js_trap trap, int64_t tid, js_error *error) {
    js_runtime *runtime = js_session_runtime(inferior->session, error);
    if (!runtime)
        return false;
    if ((trap.roles & JS_TRAP_STARTED) && !js_breakpoints_arm(&inferior->breakpoints, runtime, error))
        return false;
    if ((trap.roles & JS_TRAP_NEWS) && !js_breakpoints_hear(&inferior->breakpoints, runtime, tid, error))
        return false;
    return !(trap.roles & JS_TRAP_TRANSFER) || tid != inferior->stepping.tid ||
           js_stepping_transfer(&inferior->stepping, runtime, &trap, error);
}

bool js_inferior_trapped(js_inferior *inferior, int64_t tid, uint64_t address) {
    const js_trap *trap = js_traps_at(&inferior->traps, address);
    bool is_stepping = tid == inferior->stepping.tid;
    if (!trap || (!is_stepping && !(trap->roles & ~JS_TRAP_FOR_STEP)))
        return false;
    if (is_stepping && js_stepping_has_arrived(&inferior->stepping, trap))
        return true;
    if (!begin(inferior, tid))
        return false;
    js_inferior_changed(inferior);
    js_error error;
    end(inferior, serve_trap(inferior, *trap, tid, &error), &error);
    return false;
}

uint64_t js_inferior_will_step(js_inferior *inferior, int64_t tid, uint64_t sp, js_step_kind kind) {
    js_runtime *runtime = inferior->session ? inferior->session->runtime : NULL;
    if (!runtime || !begin(inferior, tid))
        return 0;
    js_error error;
    end(inferior,
        js_stepping_begin(&inferior->stepping, inferior->session->unwinder, runtime, tid, sp, kind, &error),
        &error);
    return inferior->stepping.detours.passage;
}

void js_inferior_end_step(js_inferior *inferior) {
    inferior->stepping.kind = JS_STEP_OVER;
    js_traps_drop(&inferior->traps, JS_TRAP_FOR_STEP);
    inferior->entered_stubs.count = 0;
}

void js_inferior_revise_step(js_inferior *inferior, bool is_step_over) {
    if (inferior->session && is_step_over) {
        inferior->stepping.kind = JS_STEP_OVER;
        js_traps_drop(&inferior->traps, JS_TRAP_ARRIVAL);
    } else if (inferior->session) {
        js_inferior_end_step(inferior);
    }
}

bool js_thread_has_pending_signal(int64_t tid) {
    return js_proc_status_number((int)tid, "SigPnd", 16) != 0;
}

bool js_inferior_is_step_trap(js_inferior *inferior, uint64_t address) {
    const js_trap *trap = js_traps_at(&inferior->traps, address);
    return trap && !(trap->roles & ~JS_TRAP_FOR_STEP);
}

bool js_inferior_passes_fault(js_inferior *inferior, int64_t tid, int signal) {
    if (!inferior->session || inferior->source.core || (signal != SIGSEGV && signal != SIGFPE))
        return false;
    js_inferior_changed(inferior);
    js_runtime *runtime = js_session_runtime(inferior->session, NULL);
    js_thread thread = js_host_thread(inferior->host, js_target_cpu(inferior->session->target), tid);
    return runtime && js_fault_is_managed(inferior->session->unwinder, runtime, &thread);
}

static void note_changed(js_inferior *inferior, const js_error *cause) {
    js_target_note(inferior->session->target, "the process is not quite as it was: %s", cause->message);
}

void js_inferior_will_detach(js_inferior *inferior, int64_t tid) {
    if (!js_changes_remain(&inferior->changes) || !begin(inferior, tid))
        return;
    /* Breakpoints must come out while their pages are writable, and they go with their symbols. */
    js_traps_drop(&inferior->traps, ~0U);
    js_breakpoints_deinit(&inferior->breakpoints);
    js_publisher_clear(&inferior->publisher);
    js_inferior_forget_stacks(inferior);
    inferior->has_unpublished = inferior->is_synced = false;
    js_error error;
    /* A process of this machine gets another try afterwards. */
    if (!js_changes_undo(&inferior->changes, &error) &&
        !(inferior->source.pid && js_changes_remain(&inferior->changes)))
        note_changed(inferior, &error);
    end(inferior, true, &error);
}

void js_inferior_has_detached(js_inferior *inferior) {
    if (!inferior->session || !inferior->source.pid ||
        js_hosted_has_replaced_program(inferior->session->target))
        return;
    js_error error;
    if (!js_changes_undo_late(&inferior->changes, inferior->source.pid, &error))
        note_changed(inferior, &error);
    js_inferior_tell_notes(inferior);
}

bool js_breakpoint_is_managed(const char *location) {
    js_wish *wish = js_wish_create(location);
    bool is_managed = wish;
    js_wish_destroy(wish);
    return is_managed;
}

const char *js_runtime_started_function(size_t index) {
    const js_runtime_ops *kind;
    for (size_t i = 0; (kind = js_runtime_kind(i)); i++)
        if (kind->watch && index-- == 0)
            return kind->watch->started_function;
    return NULL;
}
