#include "control/faults.h"

#include "target/native.h"

typedef struct top_frames {
    js_frame frames[2];
    size_t count;
} top_frames;

static bool collect(void *context, const js_frame *frame) {
    top_frames *found = context;
    found->frames[found->count++] = *frame;
    return found->count < JS_COUNT(found->frames);
}

bool js_fault_is_managed(js_unwinder *unwinder, js_runtime *runtime, const js_thread *thread) {
    top_frames found = {0};
    js_unwinder_walk(unwinder, runtime, thread, collect, &found, NULL);
    const js_frame *top = &found.frames[0];
    if (found.count && top->kind != JS_FRAME_NATIVE)
        return true;
    /* A write barrier is a leaf of the runtime's, which faults on behalf of its caller. */
    bool is_leaf = top->cfa == top->sp + js_rule_at_entry(js_target_cpu(runtime->target)).cfa.offset;
    return found.count == 2 && found.frames[1].method && is_leaf && runtime->library &&
           js_module_at(runtime->target, top->pc) == runtime->library;
}
