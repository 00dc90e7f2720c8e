/* A debugger's process, and keeping its symbols up to date. */
#include "command/inferior.h"

#include "support/utf8.h"
#include "target/core_file.h"
#include "target/hosted.h"

static void tell(const js_host *host, const char *message) {
    JS_AUTO_BUFFER line = {0};
    js_buffer_put(&line, "jitscope: ");
    js_text_printable(&line, message, strlen(message));
    js_buffer_byte(&line, '\n');
    const char *text = line.failed ? "jitscope: out of memory\n" : line.data;
    host->write(host->context, true, text, strlen(text));
}

void js_inferior_tell_notes(js_inferior *inferior) {
    const char *note;
    while (inferior->session && (note = js_target_note_at(inferior->session->target, inferior->notes_told))) {
        inferior->notes_told++;
        tell(inferior->host, note);
    }
}

static bool open_session(js_inferior *inferior) {
    const js_inferior_source *source = &inferior->source;
    js_error error;
    js_target *target = source->core
                            ? js_core_file_open(source->core, source->executable, source->sysroot, &error)
                            : js_hosted_open(inferior->host, source, &error);
    inferior->session = js_session_create(target, &error);
    inferior->notes_told = 0;
    if (inferior->session)
        js_inferior_init_control(inferior);
    else
        tell(inferior->host, error.message);
    return inferior->session;
}

static void close_session(js_inferior *inferior) {
    js_session *session = inferior->session;
    js_inferior_has_detached(inferior);
    if (session) {
        js_breakpoints_explain(&inferior->breakpoints, session->target);
        js_inferior_tell_notes(inferior);
    }
    js_inferior_deinit_control(inferior);
    /* The debugger may unwind while it drops symbols. */
    inferior->session = NULL;
    js_publisher_clear(&inferior->publisher);
    js_inferior_forget_stacks(inferior);
    js_map_deinit(&inferior->callers);
    js_map_deinit(&inferior->unwound);
    inferior->last.epoch = 0;
    js_session_destroy(session);
}

static bool keep_string(js_inferior *inferior, const char **text) {
    return !*text || (*text = js_arena_string(&inferior->arena, *text));
}

js_inferior *js_inferior_create(const js_host *host, const js_inferior_source *source) {
    js_inferior *inferior = malloc(sizeof *inferior);
    if (!inferior) {
        tell(host, "out of memory");
        return NULL;
    }
    *inferior = (js_inferior){.host = host, .source = *source, .publisher.courier.host = host};
    if (!keep_string(inferior, &inferior->source.core) ||
        !keep_string(inferior, &inferior->source.executable) ||
        !keep_string(inferior, &inferior->source.sysroot))
        tell(host, "out of memory");
    else if (open_session(inferior))
        return inferior;
    js_inferior_destroy(inferior);
    return NULL;
}

void js_inferior_destroy(js_inferior *inferior) {
    if (!inferior)
        return;
    close_session(inferior);
    js_arena_deinit(&inferior->arena);
    free(inferior);
}

size_t js_inferior_read_directly(js_inferior *inferior, uint64_t address, void *buffer, size_t size) {
    return inferior->session ? js_hosted_read_directly(inferior->session->target, address, buffer, size) : 0;
}

void js_inferior_changed(js_inferior *inferior) {
    if (inferior->source.core || !inferior->session)
        return;
    js_target_invalidate(inferior->session->target);
    inferior->is_synced = false;
}

/* The debugger's own walk can reach frames that ours did not. */
static bool add_unwound(js_inferior *inferior, js_survey *survey, js_error *error) {
    JS_CLEANUP(js_map_deinit) js_map unwound = inferior->unwound;
    inferior->unwound = (js_map){0};
    for (size_t i = 0; i < unwound.capacity; i++) {
        js_method *method = unwound.slots[i].value;
        if (method && js_method_is_current(method) &&
            !js_map_get(&survey->special_methods, method->code.start) &&
            !js_map_put(&survey->methods, method->code.start, method))
            return js_fail_memory(error);
    }
    return true;
}

static bool add_entered_stubs(js_inferior *inferior, js_survey *survey, js_error *error) {
    for (size_t i = 0; i < inferior->entered_stubs.count; i++)
        if (!js_survey_add_entry(survey, inferior->session->runtime, inferior->entered_stubs.items[i], error))
            return false;
    return true;
}

void js_inferior_publish(js_inferior *inferior, bool surveys) {
    inferior->has_unpublished = false;
    inferior->last.epoch = 0;
    js_session *session = inferior->session;
    js_runtime *runtime = js_session_runtime(session, NULL);
    if (!runtime)
        return;
    JS_CLEANUP(js_survey_deinit) js_survey survey = {0};
    js_error error;
    if ((!surveys || js_inferior_survey(inferior, &survey, &error)) &&
        add_entered_stubs(inferior, &survey, &error) && add_unwound(inferior, &survey, &error) &&
        js_publisher_update(&inferior->publisher, runtime, &survey, &error)) {
        js_map_deinit(&inferior->unwound);
        if (runtime->departed.count && !js_publisher_has_departed(&inferior->publisher))
            js_runtime_sweep(runtime);
        /* The debugger has lost the usual description of these, which another stack may need again. */
        if (survey.special_methods.count)
            js_inferior_forget_stacks(inferior);
    } else {
        js_inferior_forget_stacks(inferior);
        js_target_note(session->target, "managed frames may lack names: %s", error.message);
    }
}

void js_inferior_sync(js_inferior *inferior) {
    /* Loading symbols makes a debugger send events, which may lead back here. */
    if (inferior->is_syncing || !inferior->session || (inferior->is_synced && !inferior->unwound.count))
        return;
    inferior->is_syncing = true;
    if (!inferior->source.core && js_hosted_has_replaced_program(inferior->session->target)) {
        close_session(inferior);
        open_session(inferior);
    }
    if (inferior->session) {
        js_map_deinit(&inferior->callers);
        if (!inferior->is_synced)
            js_inferior_end_step(inferior);
        js_inferior_publish(inferior, true);
        js_breakpoints_explain(&inferior->breakpoints, inferior->session->target);
        js_inferior_tell_notes(inferior);
    }
    inferior->is_synced = true;
    inferior->is_syncing = false;
}
