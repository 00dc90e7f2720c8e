/* Where managed code has entered the runtime, the collector takes its registers from a record on the stack,
 * a Frame, and updates them there when objects move. Unwinding finds only the copies that native code
 * saved, which may be stale.
 *
 * A stripped runtime does not say which kind a Frame is, so each kind is known by holding the pc and the
 * sp of the managed frame in the places where that kind keeps them. */
#include "runtime/coreclr/cpu.h"

enum {
    WORD = 8,
    FRAME_NEXT = 8,
    FRAME_POINTER = 16, /* to a CONTEXT or a transition block */
    FRAME_FAULT_CONTEXT = 32,
    FRAME_HELPER_ATTRIBUTES = 24,
    HELPER_THROWS = 1,
    FRAME_PINVOKE_SP = 24, /* then the return address, while the call lasts */
    FRAME_PINVOKE_SP_IN_8 = 32,
    FRAME_HIJACK_PC = 16,
    FRAME_HIJACK_ARGUMENTS = 32,
    HIJACK_GROWTH = 16, /* on arm64 from .NET 11, to authenticate the return address */
};

static uint64_t word_at(js_target *target, uint64_t address) {
    return js_peek_u64(&(js_peek){.target = target}, address);
}

static void load(js_target *target, js_scanned_frame *frame, unsigned number, uint64_t address) {
    uint64_t value;
    if (js_target_read_u64(target, address, &value, NULL))
        js_register_set(frame->registers, number, value);
}

static void load_all(js_target *target, js_scanned_frame *frame, js_clr_register_list list,
                     uint64_t address) {
    for (size_t i = 0; i < list.count; i++)
        load(target, frame, list.numbers[i], address + i * WORD);
}

static bool take_context(const js_coreclr *clr, js_scanned_frame *frame, uint64_t context,
                         unsigned gc_flags) {
    const js_clr_transition_layout *layout = &clr->cpu->transitions;
    if (word_at(clr->target, context + layout->context_pc) != frame->pc ||
        word_at(clr->target, context + layout->context_sp) != frame->sp)
        return false;
    load_all(clr->target, frame, layout->in_context, context + layout->context_registers);
    frame->gc_flags = gc_flags;
    return true;
}

/* Of a stub that called the runtime on the way to some method. */
static bool take_block(const js_coreclr *clr, js_scanned_frame *frame, uint64_t block) {
    const js_clr_transition_layout *layout = &clr->cpu->transitions;
    if (block + layout->block_size != frame->sp ||
        word_at(clr->target, block + layout->block_pc) != frame->pc)
        return false;
    load_all(clr->target, frame, layout->in_block, block + layout->block_registers);
    return true;
}

/* Of a helper in .NET 8 and 9, which is the frame before. The runtime finds out where the registers are
 * only when it first walks the stack, and ends by marking them as found. */
static bool take_helper(const js_coreclr *clr, js_scanned_frame *frame, uint64_t record) {
    const js_clr_transition_layout *layout = &clr->cpu->transitions;
    js_target *target = clr->target;
    bool is_filled = word_at(target, record + layout->helper_pc) == frame->pc &&
                     (uint32_t)word_at(target, record + layout->helper_is_filled);
    /* It takes its own sp in a function that it calls. */
    int32_t pushed = js_rule_at_entry(clr->cpu->cpu).cfa.offset;
    if (!is_filled && word_at(target, record + layout->helper_own_sp) + pushed != frame[-1].sp)
        return false;
    for (size_t i = 0; is_filled && i < layout->in_helper.count; i++)
        load(target, frame, layout->in_helper.numbers[i],
             word_at(target, record + layout->helper_pointers + i * WORD));
    /* .NET 8 looks a throw up inside its call, and .NET 9 at the return address. */
    if (word_at(target, record + FRAME_HELPER_ATTRIBUTES) & HELPER_THROWS)
        frame->gc_flags = JS_GC_ABORTED | (clr->layout.major > 8 ? JS_GC_ACTIVE_FRAME : 0);
    return true;
}

/* Of a thread that was stopped as it returned. From .NET 10 on, the caller reports the returned values. */
static bool take_hijack(const js_coreclr *clr, js_scanned_frame *frame, uint64_t record) {
    const js_clr_transition_layout *layout = &clr->cpu->transitions;
    js_target *target = clr->target;
    uint64_t arguments = word_at(target, record + FRAME_HIJACK_ARGUMENTS);
    if (word_at(target, record + FRAME_HIJACK_PC) != frame->pc || arguments >= frame->sp ||
        frame->sp - arguments > (uint64_t)layout->hijack_size + HIJACK_GROWTH)
        return false;
    load_all(target, frame, layout->in_block,
             layout->hijack_registers ? frame->sp - layout->hijack_registers : arguments);
    if (frame->sp - arguments >= layout->hijack_size) {
        load_all(target, frame, layout->returned, arguments + layout->hijack_returned);
        frame->gc_flags = JS_GC_ACTIVE_FRAME | JS_GC_SCRATCH;
    }
    return true;
}

/* Of a throw from .NET 10 on. Its context is a copy, beside pointers to the registers themselves. */
static bool take_throw(const js_coreclr *clr, js_scanned_frame *frame, uint64_t record) {
    const js_clr_transition_layout *layout = &clr->cpu->transitions;
    if (!take_context(clr, frame, record + layout->throw_context, JS_GC_ABORTED))
        return false;
    for (size_t i = layout->throw_first; i < layout->in_context.count; i++)
        if (clr->cpu->cpu->preserved >> layout->in_context.numbers[i] & 1)
            load(clr->target, frame, layout->in_context.numbers[i],
                 word_at(clr->target, record + layout->throw_pointers + (i - layout->throw_first) * WORD));
    return true;
}

static bool take_record(const js_coreclr *clr, js_scanned_frame *frame, uint64_t record) {
    uint64_t pointer = word_at(clr->target, record + FRAME_POINTER);
    /* A context inside the record comes first, as what precedes it may be a leftover pointer. */
    return take_context(clr, frame, record + FRAME_FAULT_CONTEXT, JS_GC_ACTIVE_FRAME | JS_GC_ABORTED) ||
           take_throw(clr, frame, record) || take_helper(clr, frame, record) ||
           take_hijack(clr, frame, record) || take_block(clr, frame, pointer) ||
           take_context(clr, frame, pointer, JS_GC_ACTIVE_FRAME | JS_GC_SCRATCH);
}

/* The record of a P/Invoke lies in the calling frame, which keeps no root in a register. */
static bool is_pinvoke(const js_coreclr *clr, const js_scanned_frame *frame, uint64_t record) {
    uint64_t field = clr->layout.major == 8 ? FRAME_PINVOKE_SP_IN_8 : FRAME_PINVOKE_SP;
    return record && word_at(clr->target, record + field) == frame->sp &&
           word_at(clr->target, record + field + WORD);
}

/* A caller has its callee's value of each register that the callee has not saved. */
static void inherit(const js_cpu *cpu, const js_scanned_frame *callee, js_scanned_frame *caller) {
    const js_rule_table *rules = js_method_rules(callee->method, NULL);
    uint64_t offset = callee->pc - !callee->interrupted - callee->method->code.start;
    const js_rule *rule = rules ? js_rule_table_find(rules, offset) : NULL;
    for (unsigned number = 0; rule && number < cpu->register_count; number++) {
        if (!(cpu->preserved >> number & 1) || js_rule_place(rule, number) ||
            !js_register_known(callee->registers, number))
            continue;
        js_register_set(caller->registers, number, callee->registers->values[number]);
        caller->doubtful |= callee->doubtful & UINT64_C(1) << number;
    }
}

void js_coreclr_apply_transitions(js_runtime *runtime, uint64_t record, js_scanned_frame *frames,
                                  size_t count) {
    const js_coreclr *clr = js_coreclr_of(runtime);
    for (size_t i = 1; i < count; i++) {
        if (!frames[i].method)
            continue;
        if (frames[i - 1].method) {
            inherit(clr->cpu->cpu, &frames[i - 1], &frames[i]);
            continue;
        }
        /* Without a record, the runtime may be part-way through saving or restoring the registers. */
        frames[i].doubtful = UINT64_MAX;
        /* The records ascend, and the last points past every stack. */
        while (record && record < frames[i].sp) {
            if (take_record(clr, &frames[i], record))
                frames[i].doubtful = 0;
            uint64_t next = word_at(clr->target, record + FRAME_NEXT);
            record = next > record ? next : 0;
        }
        if (is_pinvoke(clr, &frames[i], record))
            frames[i].doubtful = 0;
    }
}
