#include "unwind/step.h"

js_unwinder *js_unwinder_create(js_target *target, js_error *error) {
    js_unwinder *unwinder = calloc(1, sizeof *unwinder);
    if (!unwinder) {
        js_fail_memory(error);
        return NULL;
    }
    unwinder->target = target;
    if (js_target_cpu(target) != &js_cpu_ia64 || (unwinder->ia64 = js_ia64_walker_create(target, error)))
        return unwinder;
    free(unwinder);
    return NULL;
}

void js_unwinder_destroy(js_unwinder *unwinder) {
    if (!unwinder)
        return;
    if (unwinder->ia64)
        js_ia64_walker_destroy(unwinder->ia64);
    js_map_deinit(&unwinder->native_rules);
    js_map_deinit(&unwinder->signing_modules);
    js_arena_deinit(&unwinder->arena);
    free(unwinder);
}

bool js_unwinder_walk(js_unwinder *unwinder, js_runtime *runtime, const js_thread *thread,
                      js_frame_visitor *visit, void *context, js_error *end) {
    js_error unheard;
    end = end ? end : &unheard;
    if (unwinder->ia64)
        return js_ia64_walker_walk(unwinder->ia64, thread, visit, context, end);
    const js_cpu *cpu = js_target_cpu(unwinder->target);
    if (!js_register_known(&thread->registers, cpu->pc) || !js_register_known(&thread->registers, cpu->sp))
        return js_fail(end, JS_UNREADABLE, "the thread is not stopped, so its registers cannot be read");

    js_frame frames[2] = {{.registers = thread->registers, .interrupted = true}};
    js_frame_identify(unwinder, runtime, &frames[0], NULL);
    /* Signal frames can move sp anywhere, so a cycle is found by comparing with each 2^n-th frame. */
    uint64_t marked_pc = 0, marked_sp = 0;
    for (size_t depth = 0; depth < JS_FRAME_LIMIT; depth++) {
        js_frame *frame = &frames[depth % 2], *caller = &frames[1 - depth % 2];
        js_step_result result = js_frame_step(unwinder, runtime, frame, caller, end);
        if (!visit(context, frame) || result == JS_STEP_OUTERMOST)
            return true;
        if (result == JS_STEP_FAILED) {
            js_error cause;
            if (!js_frame_identify(unwinder, runtime, frame, &cause) && cause.status != JS_NOT_FOUND)
                *end = cause;
            return false;
        }
        if (!js_frame_accept(unwinder, runtime, caller, end))
            return false;
        if ((depth & (depth + 1)) == 0) {
            marked_pc = frame->pc;
            marked_sp = frame->sp;
        }
        if (caller->pc == marked_pc && caller->sp == marked_sp)
            return js_fail(end, JS_CORRUPT, "the stack is corrupt: its frames form a cycle");
    }
    return js_fail(end, JS_LIMIT, "the stack has more than %d frames", JS_FRAME_LIMIT);
}
