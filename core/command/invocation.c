/* What a command works on: the target, and a debugger's selected thread and frame. */
#include "command/command.h"

#include "target/core_file.h"
#include "target/process.h"

bool js_invocation_has_target(const js_invocation *invocation) {
    return invocation->session || invocation->pid || invocation->core;
}

static js_target *open_target(js_invocation *invocation, js_error *error) {
    if (invocation->in_debugger && !invocation->core) {
        js_error_set(error, JS_USAGE, "there is no stopped process or core file");
        return NULL;
    }
    if (!invocation->pid == !invocation->core) {
        js_error_set(error, JS_USAGE, "give either --pid N or --core FILE");
        return NULL;
    }
    if (invocation->core)
        return js_core_file_open(invocation->core, invocation->executable, invocation->sysroot, error);
    invocation->out.held = true;
    return js_process_attach(invocation->pid, invocation->sysroot, error);
}

js_session *js_invocation_session(js_invocation *invocation, js_error *error) {
    if (!invocation->session)
        invocation->session = js_session_create(open_target(invocation, error), error);
    return invocation->session;
}

js_runtime *js_invocation_runtime(js_invocation *invocation, js_error *error) {
    js_session *session = js_invocation_session(invocation, error);
    return session ? js_session_runtime(session, error) : NULL;
}

const js_thread *js_invocation_thread(js_invocation *invocation, int64_t tid, js_error *error) {
    js_session *session = js_invocation_session(invocation, error);
    const js_threads *threads = session ? js_target_threads(session->target, error) : NULL;
    if (!threads)
        return NULL;
    for (size_t i = 0; i < threads->count; i++)
        if (threads->items[i].tid == (tid ? tid : invocation->selection.tid))
            return &threads->items[i];
    if (tid)
        js_error_set(error, JS_USAGE, "there is no thread %" PRId64, tid);
    else
        js_error_set(error, JS_USAGE, "no thread is selected");
    return NULL;
}

typedef struct frame_search {
    const js_selection *wanted;
    js_frame *frame;
    bool found;
} frame_search;

static bool keep_if_selected(void *context, const js_frame *frame) {
    frame_search *search = context;
    search->found = frame->pc == search->wanted->pc && frame->sp == search->wanted->sp;
    if (search->found)
        *search->frame = *frame;
    return !search->found;
}

bool js_invocation_frame(js_invocation *invocation, js_frame *frame, js_error *error) {
    const js_thread *thread = js_invocation_thread(invocation, 0, error);
    if (!thread)
        return false;
    js_session *session = invocation->session;
    frame_search search = {&invocation->selection, frame, false};
    if (!js_unwinder_walk(session->unwinder, js_session_runtime(session, NULL), thread, keep_if_selected,
                          &search, error))
        return js_fail_within(error, "cannot reach the selected frame");
    return search.found ||
           js_fail(error, JS_NOT_FOUND, "the selected frame (pc 0x%" PRIx64 ") is not on the thread's stack",
                   invocation->selection.pc);
}
