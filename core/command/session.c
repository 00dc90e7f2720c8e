#include "command/session.h"

js_session *js_session_create(js_target *target, js_error *error) {
    if (!target)
        return NULL;
    js_session *session = calloc(1, sizeof *session);
    if (session && (session->unwinder = js_unwinder_create(target, error))) {
        session->target = target;
        return session;
    }
    free(session);
    js_target_destroy(target);
    js_fail_memory(error);
    return NULL;
}

void js_session_destroy(js_session *session) {
    if (!session)
        return;
    js_runtime_destroy(session->runtime);
    js_unwinder_destroy(session->unwinder);
    js_target_destroy(session->target);
    free(session);
}

js_runtime *js_session_runtime(js_session *session, js_error *error) {
    uint64_t epoch = js_target_epoch(session->target);
    if (!session->runtime && session->detected_epoch != epoch) {
        session->detected_epoch = epoch;
        session->runtime = js_runtime_detect(session->target, &session->runtime_failure);
        if (!session->runtime && session->runtime_failure.status != JS_NOT_FOUND)
            js_target_note(session->target, "managed frames are not shown: %s",
                           session->runtime_failure.message);
    }
    if (!session->runtime)
        js_fail_as(error, &session->runtime_failure);
    return session->runtime;
}
