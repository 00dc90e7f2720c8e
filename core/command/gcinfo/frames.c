/* Choosing the threads and frames whose roots to print. */
#include "command/gcinfo/frames.h"

typedef struct report {
    js_invocation *invocation;
    js_output *out;
    js_unwinder *unwinder;
    js_runtime *runtime;
    size_t threads, frames, bad_roots; /* printed so far */
} report;

static bool is_managed(const js_root_scan *scan, size_t index) {
    return scan->frames.items[index].kind == JS_FRAME_MANAGED;
}

static size_t next_managed(const js_root_scan *scan, size_t index) {
    while (index < scan->frames.count && !is_managed(scan, index))
        index++;
    return index;
}

static void print_frame(report *state, js_root_scan *scan, size_t index, bool is_first) {
    js_frame_roots roots;
    js_error problem;
    const js_frame_roots *found = js_root_scan_frame(scan, index, &roots, &problem) ? &roots : NULL;
    const js_frame *frame = &scan->frames.items[index];
    if (state->invocation->json) {
        js_output_printf(state->out, "%s", is_first ? "\n" : ",\n");
        js_output_json_part(state->out, js_gc_frame_json(index, frame, found, &problem));
    } else {
        js_gc_print_frame(state->out, index, frame, found, &problem);
    }
    state->frames++;
    for (size_t i = 0; found && i < roots.roots.count; i++)
        state->bad_roots += roots.roots.items[i].is_bad;
}

/* Prints the managed frames from `first` up to `end`. */
static void print_frames(report *state, const js_thread *thread, js_root_scan *scan, size_t first,
                         size_t end) {
    js_output *out = state->out;
    if (state->invocation->json)
        js_output_printf(out, "%s{\"tid\": %" PRId64 ", \"frames\": [", state->threads ? ",\n" : "",
                         thread->tid);
    first = next_managed(scan, first);
    for (size_t i = first; i < end; i = next_managed(scan, i + 1))
        print_frame(state, scan, i, i == first);
    if (state->invocation->json) {
        js_output_json_text(out, "], \"end\": ", scan->is_complete ? "outermost" : scan->end.message);
        js_output_printf(out, "}");
    } else if (!scan->is_complete && end == scan->frames.count) {
        js_output_line(out, JS_STYLE_WARNING, "The stack walk stopped: %s", scan->end.message);
    }
    state->threads++;
}

static bool print_thread(report *state, const js_thread *thread, js_error *error) {
    JS_CLEANUP(js_root_scan_deinit) js_root_scan scan = {0};
    if (!js_root_scan_init(&scan, state->unwinder, state->runtime, thread, error))
        return false;
    if (!state->invocation->json) {
        if (scan.is_complete && next_managed(&scan, 0) == scan.frames.count)
            return true;
        js_output_printf(state->out, "%s", state->threads ? "\n" : "");
        js_output_line(state->out, JS_STYLE_HEADING, "Thread %" PRId64, thread->tid);
    }
    print_frames(state, thread, &scan, 0, scan.frames.count);
    return true;
}

static bool print_threads(report *state, js_error *error) {
    const js_threads *threads = js_target_threads(state->runtime->target, error);
    for (size_t i = 0; threads && i < threads->count; i++)
        if (!print_thread(state, &threads->items[i], error))
            return false;
    return threads != NULL;
}

/* From native code, which is where an interrupt or a crash usually stops, this goes on to the managed caller.
 */
static bool find_selected(report *state, const js_thread *thread, js_root_scan *scan, size_t *index,
                          js_error *error) {
    js_frame selected;
    if (!js_invocation_frame(state->invocation, &selected, error) ||
        !js_root_scan_init(scan, state->unwinder, state->runtime, thread, error))
        return false;
    size_t at = 0;
    while (at < scan->frames.count &&
           (scan->frames.items[at].pc != selected.pc || scan->frames.items[at].sp != selected.sp))
        at++;
    *index = next_managed(scan, at);
    if (*index == scan->frames.count)
        return js_fail(error, JS_NOT_FOUND,
                       "neither the selected frame nor any of its callers is managed code");
    if (*index != at && !state->invocation->json)
        js_output_printf(state->out, "The selected frame is not managed code. Its nearest managed caller:\n");
    return true;
}

static void print_summary(const report *state) {
    if (!state->frames)
        js_output_printf(state->out, "There are no managed frames.\n");
    if (!state->bad_roots)
        return;
    js_output_line(state->out, JS_STYLE_WARNING, "%zu bad root%s: the collector would find no object there.",
                   state->bad_roots, state->bad_roots == 1 ? "" : "s");
}

bool js_gc_print_roots(js_invocation *invocation, bool all, int tid, js_error *error) {
    js_runtime *runtime = js_invocation_runtime(invocation, error);
    if (!runtime)
        return false;
    report state = {invocation, &invocation->out, invocation->session->unwinder, runtime, 0, 0, 0};
    const js_thread *thread = NULL;
    if ((invocation->in_debugger || tid) && !(thread = js_invocation_thread(invocation, tid, error)))
        return false;
    JS_CLEANUP(js_root_scan_deinit) js_root_scan scan = {0};
    size_t index = 0;
    bool is_one_frame = thread && !all && !tid;
    if (is_one_frame && !find_selected(&state, thread, &scan, &index, error))
        return false;

    if (invocation->json)
        js_output_printf(state.out, "{\"threads\": [");
    if (is_one_frame)
        print_frames(&state, thread, &scan, index, index + 1);
    else if (!(thread ? print_thread(&state, thread, error) : print_threads(&state, error)))
        return false;
    if (invocation->json)
        js_output_printf(state.out, "], \"bad_roots\": %zu}\n", state.bad_roots);
    else
        print_summary(&state);
    return true;
}
