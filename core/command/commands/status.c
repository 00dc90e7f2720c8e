#include "command/command.h"

typedef struct assembly_status {
    const char *name;
    const char *problem; /* why its methods have no lines, or NULL */
} assembly_status;

typedef struct findings {
    size_t frames, managed_frames;
    JS_VECTOR(assembly_status) assemblies;
    JS_VECTOR(const char *) broken_stacks;
    bool has_variables;
    const char *no_variables; /* why the first method without them has none */
    js_map seen;              /* methods, by start */
    js_arena arena;
    bool failed;
} findings;

static void deinit_findings(findings *found) {
    free(found->assemblies.items);
    free(found->broken_stacks.items);
    js_map_deinit(&found->seen);
    js_arena_deinit(&found->arena);
}

static void add_assembly(findings *found, js_method *method) {
    const char *name = js_method_identity(method)->assembly;
    js_error failure;
    bool has_lines = js_method_lines(method, &failure);
    for (size_t i = 0; name && i < found->assemblies.count; i++)
        if (strcmp(found->assemblies.items[i].name, name) == 0) {
            if (has_lines)
                found->assemblies.items[i].problem = NULL;
            return;
        }
    assembly_status status = {name, has_lines ? NULL : js_arena_string(&found->arena, failure.message)};
    found->failed |= name && ((!has_lines && !status.problem) || !js_vector_push(&found->assemblies, status));
}

static void check_variables(findings *found, js_method *method) {
    js_error failure;
    if (js_method_variables(method, &failure))
        found->has_variables = true;
    else if (!found->no_variables)
        found->no_variables = js_arena_string(&found->arena, failure.message);
}

/* NULL if any method on the stacks has variables. */
static const char *variables_problem(const findings *found) {
    return found->has_variables ? NULL : found->no_variables;
}

static bool count_frame(void *context, const js_frame *frame) {
    findings *found = context;
    found->frames++;
    found->managed_frames += frame->kind == JS_FRAME_MANAGED;
    if (frame->kind == JS_FRAME_MANAGED && !js_map_get(&found->seen, frame->method->code.start)) {
        found->failed |= !js_map_put(&found->seen, frame->method->code.start, frame->method);
        add_assembly(found, frame->method);
        check_variables(found, frame->method);
    }
    return true;
}

static void examine(js_session *session, const js_threads *threads, findings *found) {
    for (size_t i = 0; i < threads->count; i++) {
        js_error end;
        if (js_unwinder_walk(session->unwinder, js_session_runtime(session, NULL), &threads->items[i],
                             count_frame, found, &end))
            continue;
        const char *problem =
            js_arena_format(&found->arena, "thread %" PRId64 ": %s", threads->items[i].tid, end.message);
        found->failed |= !problem || !js_vector_push(&found->broken_stacks, problem);
    }
}

static void print_line(js_output *out, const char *label, const char *first, const char *second) {
    js_output_printf(out, "%-12s", label);
    js_output_line(out, JS_STYLE_PLAIN, "%s%s%s", first, second ? ": " : "", second ? second : "");
}

static void print_text(js_output *out, const js_session *session, size_t threads, const findings *found) {
    print_line(out, "CPU", js_target_cpu(session->target)->name, NULL);
    print_line(out, "Runtime", session->runtime ? session->runtime->description : "none",
               session->runtime ? NULL : session->runtime_failure.message);
    js_output_printf(out, "%-12s%zu threads, %zu frames, %zu of them managed\n", "Stacks", threads,
                     found->frames, found->managed_frames);
    for (size_t i = 0; i < found->broken_stacks.count; i++)
        print_line(out, "Incomplete", found->broken_stacks.items[i], NULL);
    for (size_t i = 0; i < found->assemblies.count; i++) {
        const assembly_status *assembly = &found->assemblies.items[i];
        print_line(out, assembly->problem ? "No lines" : "Lines", assembly->name, assembly->problem);
    }
    if (found->has_variables || found->no_variables)
        print_line(out, "Variables", found->has_variables ? "recorded" : "none", variables_problem(found));
    const char *note;
    for (size_t i = 0; (note = js_target_note_at(session->target, i)); i++)
        print_line(out, "Note", note, NULL);
}

static void print_json(js_output *out, const js_session *session, size_t threads, const findings *found) {
    json_t *incomplete = json_array(), *assemblies = json_array(), *notes = json_array();
    int failed = 0;
    for (size_t i = 0; i < found->broken_stacks.count; i++)
        failed |= json_array_append_new(incomplete, js_json_text(found->broken_stacks.items[i]));
    for (size_t i = 0; i < found->assemblies.count; i++) {
        const assembly_status *assembly = &found->assemblies.items[i];
        failed |= json_array_append_new(
            assemblies, json_pack("{so sb so}", "name", js_json_text(assembly->name), "lines",
                                  !assembly->problem, "problem", js_json_text(assembly->problem)));
    }
    const char *note;
    for (size_t i = 0; (note = js_target_note_at(session->target, i)); i++)
        failed |= json_array_append_new(notes, js_json_text(note));
    out->pending.failed |= failed != 0;
    js_output_json(out,
                   json_pack("{ss ss so so sI sI sI so so so sb so}", "version", JITSCOPE_VERSION, "cpu",
                             js_target_cpu(session->target)->name, "runtime",
                             js_json_text(session->runtime ? session->runtime->description : NULL),
                             "runtime_problem",
                             js_json_text(session->runtime ? NULL : session->runtime_failure.message),
                             "threads", (json_int_t)threads, "frames", (json_int_t)found->frames,
                             "managed_frames", (json_int_t)found->managed_frames, "incomplete", incomplete,
                             "assemblies", assemblies, "notes", notes, "variables", found->has_variables,
                             "variables_problem", js_json_text(variables_problem(found))));
}

static bool run(js_invocation *invocation, js_error *error) {
    js_output *out = &invocation->out;
    if (!invocation->json)
        print_line(out, "jitscope", JITSCOPE_VERSION, NULL);
    if (!js_invocation_has_target(invocation)) {
        if (invocation->json)
            js_output_json(out, json_pack("{ss sn sn}", "version", JITSCOPE_VERSION, "cpu", "runtime"));
        else
            print_line(out, "Target", "none", "there is no stopped process or core file");
        return true;
    }
    js_session *session = js_invocation_session(invocation, error);
    const js_threads *threads = session ? js_target_threads(session->target, error) : NULL;
    if (!threads)
        return false;
    JS_CLEANUP(deinit_findings) findings found = {0};
    js_session_runtime(session, NULL);
    examine(session, threads, &found);
    if (found.failed)
        return js_fail_memory(error);
    (invocation->json ? print_json : print_text)(out, session, threads->count, &found);
    invocation->has_shown_notes = true;
    return true;
}

const js_command js_command_status = {
    .name = "status",
    .summary = "Say what was detected in the target, and what is missing.",
    .usage = "TARGET",
    .debugger_usage = "",
    .flags = JS_IN_SHELL | JS_IN_DEBUGGER | JS_TAKES_TARGET | JS_TAKES_JSON,
    .run = run,
};
