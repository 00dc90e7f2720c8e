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

static bool survey_thread(js_inferior *inferior, js_survey *survey, int tid, js_known_stack *stack,
                          js_error *error) {
    js_session *session = inferior->session;
    const js_cpu *cpu = js_target_cpu(session->target);
    js_thread thread = js_host_thread_position(inferior->host, cpu, tid);
    js_known_stack_check(stack, session->target);
    if (js_known_stack_find(stack, thread.registers.values[cpu->pc], thread.registers.values[cpu->sp]))
        return true;
    thread = js_host_thread(inferior->host, cpu, tid);
    /* A debugger lists no thread that has exited. */
    return (inferior->host->read_register && !thread.registers.known) ||
           js_survey_add_thread(survey, session->unwinder, session->runtime, &thread, stack, error);
}

static bool survey_local(js_inferior *inferior, js_survey *survey, js_error *error) {
    JS_CLEANUP(free_stacks) js_map earlier = inferior->known_stacks;
    inferior->known_stacks = (js_map){0};
    JS_AUTO_FREE js_tids tids = {0};
    if (!js_list_tids(inferior->source.pid, &tids, error))
        return false;
    for (size_t i = 0; i < tids.count; i++) {
        int tid = tids.items[i];
        js_known_stack *stack = calloc(1, sizeof *stack), *known = js_map_get(&earlier, tid);
        if (!stack || !js_map_put(&inferior->known_stacks, tid, stack)) {
            free(stack);
            return js_fail_memory(error);
        }
        if (known) {
            *stack = *known;
            known->items = NULL;
        }
        if (!survey_thread(inferior, survey, tid, stack, error))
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
