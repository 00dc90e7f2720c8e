#include "runtime/clr_funclets.h"

#include "runtime/method_part.h"

/* The start of the funclet that a frame is in, or 0 for the main body. */
static uint32_t funclet_of(const js_scanned_frame *frame) {
    if (!frame->method)
        return 0;
    uint64_t place = frame->pc - !frame->interrupted;
    return js_method_part_at(frame->method, place - frame->method->code.start).start;
}

static bool is_filter(js_method *method, uint32_t funclet) {
    const js_clause_table *clauses = js_method_clauses(method, NULL);
    for (size_t i = 0; clauses && i < clauses->count; i++)
        if (clauses->items[i].kind == JS_FILTER && clauses->items[i].filter_start == funclet)
            return true;
    return false;
}

/* The next frame of the same activation of the method, or `count`. */
static size_t parent_of(const js_scanned_frame *frames, size_t count, size_t funclet) {
    unsigned fp = js_target_cpu(frames[funclet].method->runtime->target)->fp;
    size_t i = funclet + 1;
    while (i < count && (frames[i].method != frames[funclet].method ||
                         frames[i].registers->values[fp] != frames[funclet].registers->values[fp]))
        i++;
    return i;
}

void js_clr_judge_funclets(js_scanned_frame *frames, size_t count, js_dispatcher_test *is_dispatcher) {
    for (size_t i = 0; i < count; i++) {
        uint32_t funclet = funclet_of(&frames[i]);
        if (!funclet)
            continue;
        if (is_filter(frames[i].method, funclet)) {
            frames[i].gc_flags |= JS_GC_NO_UNTRACKED;
            continue;
        }
        size_t parent = parent_of(frames, count, i);
        if (parent == count)
            continue;
        for (size_t j = i + 1; j < parent; j++)
            if (frames[j].method && !is_dispatcher(frames, i, j))
                frames[j].dead = JS_CLR_UNWOUND;
        frames[parent].dead = "its handler, further in, reports its slots";
    }
}
