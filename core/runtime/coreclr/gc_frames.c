/* The frames that CoreCLR's collector passes over. */
#include "runtime/clr_funclets.h"
#include "runtime/coreclr/coreclr.h"
#include "runtime/coreclr/cpu_offsets.h"

#include "support/chain.h"
#include "support/text.h"

enum { UNWINDING_HAS_STARTED = 4 };

typedef struct thread_layout {
    uint16_t first_record, exception; /* from what js_coreclr_thread gives */
    /* In the record of an exception. The frames that it has passed have their sp in a range. */
    uint16_t previous, flags, lowest_sp, highest_sp;
    uint16_t last_unwound_sp; /* 0 if not kept */
} thread_layout;

static const thread_layout layout_of_8 = {0, 464, 8, 200, 24, 32, 344};
static const thread_layout layout_from_9 = {8, 352, 0, 64, 128, 136, 0};
static const thread_layout layout_from_11 = {8, 280, 0, 56, 120, 128, 0};

/* From .NET 9 on, the code that calls a handler is managed, and goes on running after it. */
static bool is_dispatcher(const js_scanned_frame *frames, size_t funclet, size_t index) {
    (void)funclet;
    static const char prefix[] = "System.Runtime.EH.";
    return js_text_starts_with(js_method_identity(frames[index].method)->name, prefix);
}

/* Between one handler and the next there is no funclet to go by. */
static void judge_exceptions(js_peek *peek, const thread_layout *layout, uint64_t exception,
                             js_scanned_frame *frames, size_t count) {
    for (js_chain chain = {0}; exception && !js_chain_repeats(&chain, exception);) {
        uint64_t lowest = js_peek_u64(peek, exception + layout->lowest_sp);
        uint64_t highest = js_peek_u64(peek, exception + layout->highest_sp);
        if (layout->last_unwound_sp && js_peek_u64(peek, exception + layout->last_unwound_sp) == highest)
            highest++;
        bool is_unwinding = js_peek_u32(peek, exception + layout->flags) & UNWINDING_HAS_STARTED;
        for (size_t i = 0; is_unwinding && i < count && frames[i].sp <= highest; i++)
            if (frames[i].sp == highest)
                frames[i].is_unwinding = true;
            else if (frames[i].sp >= lowest)
                frames[i].dead = JS_CLR_UNWOUND;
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
        uint64_t exception = js_peek_u64(&peek, record + js_coreclr_cpu_offset(clr->target, clr->layout.major,
                                                                               "Thread", layout->exception));
        judge_exceptions(&peek, layout, exception, frames, count);
        judge_ended_exception(&peek, layout, exception, frames, count);
    }
    js_clr_judge_funclets(frames, count, is_dispatcher);
}
