/* The frames that CoreCLR's collector passes over.
 *
 * A handler is a funclet: it runs on top of the stack, but uses the slots of its parent frame through the
 * same frame pointer, and reports them in the parent's stead. */
#include "runtime/coreclr/coreclr.h"

#include "support/text.h"

enum { UNWINDING_HAS_STARTED = 4, NESTING_LIMIT = 4096 };

static const char unwound[] = "an exception has unwound it";

typedef struct thread_layout {
    uint16_t first_record, exception; /* from what js_coreclr_thread gives */
    /* In the record of an exception. The frames that it has passed have their sp in a range. */
    uint16_t previous, flags, lowest_sp, highest_sp;
    uint16_t last_unwound_sp; /* 0 if not kept */
} thread_layout;

static const thread_layout layout_of_8 = {0, 464, 8, 200, 24, 32, 344};
static const thread_layout layout_from_9 = {8, 352, 0, 64, 128, 136, 0};
static const thread_layout layout_from_11 = {8, 280, 0, 56, 120, 128, 0};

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
static size_t parent_of(const js_scanned_frame *frames, size_t count, size_t funclet) {
    size_t i = funclet + 1;
    while (i < count &&
           (frames[i].method != frames[funclet].method ||
            frames[i].registers->values[JS_X64_RBP] != frames[funclet].registers->values[JS_X64_RBP]))
        i++;
    return i;
}

/* From .NET 9 on, the code that calls a handler is managed, and goes on running after it. */
static bool is_dispatcher(js_method *method) {
    static const char prefix[] = "System.Runtime.EH.";
    return js_text_starts_with(js_method_identity(method)->name, prefix);
}

static void judge_funclets(js_scanned_frame *frames, size_t count) {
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
            if (frames[j].method && !is_dispatcher(frames[j].method))
                frames[j].dead = unwound;
        frames[parent].dead = "its handler, further in, reports its slots";
    }
}

/* Between one handler and the next there is no funclet to go by. */
static void judge_exceptions(js_peek *peek, const thread_layout *layout, uint64_t exception,
                             js_scanned_frame *frames, size_t count) {
    for (unsigned depth = 0; exception && depth < NESTING_LIMIT; depth++) {
        uint64_t lowest = js_peek_u64(peek, exception + layout->lowest_sp);
        uint64_t highest = js_peek_u64(peek, exception + layout->highest_sp);
        if (layout->last_unwound_sp && js_peek_u64(peek, exception + layout->last_unwound_sp) == highest)
            highest++;
        bool is_unwinding = js_peek_u32(peek, exception + layout->flags) & UNWINDING_HAS_STARTED;
        for (size_t i = 0; is_unwinding && i < count && frames[i].sp <= highest; i++)
            if (frames[i].sp == highest)
                frames[i].is_unwinding = true;
            else if (frames[i].sp >= lowest)
                frames[i].dead = unwound;
        exception = js_peek_u64(peek, exception + layout->previous);
    }
}

/* The Frame that marks a throw is dropped early too. Other helpers that run without one are shallow. */
static bool may_have_thrown(const js_scanned_frame *frames, size_t index) {
    return (frames[index].gc_flags & JS_GC_ABORTED) ||
           (frames[index].doubtful && index > 1 && !frames[index - 1].method && !frames[index - 2].method);
}

/* The runtime drops an exception's record just before it leaves the frames that were unwound. */
static void judge_ended_exception(js_peek *peek, const thread_layout *layout, uint64_t exception,
                                  js_scanned_frame *frames, size_t count) {
    size_t thrower = 0;
    while (thrower < count && !may_have_thrown(frames, thrower))
        thrower++;
    if (thrower == count)
        return;
    if (exception) {
        uint64_t lowest = js_peek_u64(peek, exception + layout->lowest_sp);
        if (lowest == UINT64_MAX /* its search has not begun */ || lowest <= frames[thrower].sp)
            return;
    }
    for (size_t i = thrower; i < count; i++)
        frames[i].is_unwinding = true;
}

void js_coreclr_judge_frames(js_runtime *runtime, const js_thread *thread, js_scanned_frame *frames,
                             size_t count) {
    js_coreclr *clr = js_coreclr_of(runtime);
    uint64_t record = js_coreclr_thread(clr, thread->tid);
    if (record) {
        const thread_layout *layout = clr->layout.major == 8   ? &layout_of_8
                                      : clr->layout.major < 11 ? &layout_from_9
                                                               : &layout_from_11;
        js_peek peek = {.target = clr->target};
        js_coreclr_apply_transitions(runtime, js_peek_u64(&peek, record + layout->first_record), frames,
                                     count);
        uint64_t exception = js_peek_u64(&peek, record + layout->exception);
        judge_exceptions(&peek, layout, exception, frames, count);
        judge_ended_exception(&peek, layout, exception, frames, count);
    }
    judge_funclets(frames, count);
}
