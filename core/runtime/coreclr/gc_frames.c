/* The frames that CoreCLR's collector passes over.
 *
 * A handler is a funclet: it runs on top of the stack, but uses the slots of its parent frame through the
 * same frame pointer, and reports them in the parent's stead. */
#include "runtime/coreclr/gc_heap.h"

#include "jitscope/gcinfo.h"

/* The start of the funclet that a frame is in, or 0 for the main body. */
static uint32_t funclet_of(const js_scanned_frame *frame) {
    const js_funclet_table *funclets = frame->method ? js_method_funclets(frame->method, NULL) : NULL;
    uint32_t start = 0;
    for (size_t i = 0; funclets && i < funclets->count; i++)
        if (frame->method->code.start + funclets->starts[i] <= frame->pc - !frame->interrupted)
            start = funclets->starts[i];
    return start;
}

static bool is_filter(js_method *method, uint32_t funclet) {
    const js_clause_table *clauses = js_method_clauses(method, NULL);
    for (size_t i = 0; clauses && i < clauses->count; i++)
        if (clauses->items[i].kind == JS_FILTER && clauses->items[i].filter_start == funclet)
            return true;
    return false;
}

/* The next frame of the same activation of the method, or `count`. */
static size_t parent_of(const js_scanned_frame *frames, size_t count, size_t funclet, unsigned fp) {
    size_t i = funclet + 1;
    while (i < count && (frames[i].method != frames[funclet].method ||
                         frames[i].registers->values[fp] != frames[funclet].registers->values[fp]))
        i++;
    return i;
}

void js_coreclr_judge_frames(js_runtime *runtime, const js_thread *thread, js_scanned_frame *frames,
                             size_t count) {
    (void)thread;
    unsigned fp = js_target_cpu(runtime->target)->fp;
    for (size_t i = 0; i < count; i++) {
        uint32_t funclet = funclet_of(&frames[i]);
        if (!funclet)
            continue;
        if (is_filter(frames[i].method, funclet)) {
            frames[i].gc_flags |= JS_GC_NO_UNTRACKED;
            continue;
        }
        size_t parent = parent_of(frames, count, i, fp);
        if (parent == count)
            continue;
        for (size_t j = i + 1; j < parent; j++)
            frames[j].dead = "an exception has unwound it";
        frames[parent].dead = "its handler, further in, reports its slots";
    }
}
