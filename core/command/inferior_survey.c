/* Surveying a process at each of its stops, without walking what has not changed since the last. */
#include "command/inferior.h"

#include "target/host_threads.h"
#include "target/tracer.h"

static void free_stacks(js_map *stacks) {
    for (size_t i = 0; i < stacks->capacity; i++) {
        js_known_stack *stack = stacks->slots[i].value;
        if (stack)
            free(stack->items);
    }
    js_map_deinit_owned(stacks);
}

void js_inferior_forget_stacks(js_inferior *inferior) {
    free_stacks(&inferior->known_stacks);
}

/* `stack` may be NULL. */
static bool survey_thread(js_inferior *inferior, js_survey *survey, int tid, js_known_stack *stack,
                          js_error *error) {
    js_session *session = inferior->session;
    const js_cpu *cpu = js_target_cpu(session->target);
    js_thread thread = {.tid = tid};
    if (stack) {
        thread = js_host_thread_position(inferior->host, cpu, tid);
        js_known_stack_check(stack, session->target);
        if (js_known_stack_find(stack, thread.registers.values[cpu->pc], thread.registers.values[cpu->sp]))
            return true;
    }
    if (!js_register_known(&thread.registers, cpu->fp))
        thread = js_host_thread(inferior->host, cpu, tid);
    /* A debugger lists no thread that has exited. */
    return (inferior->host->read_register && !thread.registers.known) ||
           js_survey_add_thread(survey, session->unwinder, session->runtime, &thread, stack, error);
}

/* Moves the thread's stack from `earlier`, or begins one. */
static js_known_stack *carry_over(js_inferior *inferior, js_map *earlier, int tid) {
    js_known_stack *stack = calloc(1, sizeof *stack), *known = js_map_get(earlier, tid);
    if (!stack || !js_map_put(&inferior->known_stacks, tid, stack)) {
        free(stack);
        return NULL;
    }
    if (known) {
        *stack = *known;
        known->items = NULL;
    }
    return stack;
}

static bool survey_local(js_inferior *inferior, js_survey *survey, js_error *error) {
    JS_CLEANUP(free_stacks) js_map earlier = inferior->known_stacks;
    inferior->known_stacks = (js_map){0};
    JS_AUTO_FREE js_tids tids = {0};
    if (!js_list_tids(inferior->source.pid, &tids, error))
        return false;
    /* Many sessions have only one stop, and would gain nothing by remembering it. */
    bool remembers = inferior->has_surveyed;
    inferior->has_surveyed = true;
    for (size_t i = 0; i < tids.count; i++) {
        js_known_stack *stack = remembers ? carry_over(inferior, &earlier, tids.items[i]) : NULL;
        if (remembers && !stack)
            return js_fail_memory(error);
        if (!survey_thread(inferior, survey, tids.items[i], stack, error))
            return false;
    }
    return true;
}

bool js_inferior_survey(js_inferior *inferior, js_survey *survey, js_error *error) {
    js_session *session = inferior->session;
    if (inferior->source.pid)
        return survey_local(inferior, survey, error);
    const js_threads *threads = js_target_threads(session->target, error);
    for (size_t i = 0; threads && i < threads->count; i++)
        if (!js_survey_add_thread(survey, session->unwinder, session->runtime, &threads->items[i], NULL,
                                  error))
            return false;
    return threads;
}
