#include "runtime/mono/repair.h"

#include "runtime/mono/arm64/arm64.h"
#include "runtime/mono/threads.h"
#include "target/module_image.h"

enum { STEP = JS_ARM64_INSTRUCTION_SIZE, STACK_ALIGNMENT = 16 };

/* The function that handles a fault has room for a copy of the context, once it is past its prolog. */
static bool may_handle_fault(js_mono *mono, const js_step *step) {
    enum { PROLOG_LIMIT = 8 * STEP };
    uint64_t pc = step->callee->values[JS_ARM64_PC], start, size;
    return step->caller.values[JS_ARM64_SP] - step->callee->values[JS_ARM64_SP] >=
               JS_MONO_ARM64_CONTEXT_SIZE ||
           (js_module_function_bounds(mono->target, mono->module, pc, &start, &size) &&
            pc - start < PROLOG_LIMIT);
}

/* Mono handles a fault after returning from the signal handler, which changes only pc. So the function that
 * it enters seems to return to whatever x30 held. The true registers are in the thread's data. */
static bool repair_fault(js_mono *mono, js_step *step) {
    if (!may_handle_fault(mono, step))
        return false;
    uint64_t data = js_mono_thread_data(mono, step->caller.values[JS_ARM64_SP]);
    const js_mono_offset places[] = {mono->layout.jit_data.pending_context,
                                     mono->layout.jit_data.original_context};
    for (size_t i = 0; data && i < JS_COUNT(places); i++) {
        uint64_t context = data + places[i];
        if (js_mono_word(mono, context + JS_ARM64_LR * JS_MONO_WORD) == step->caller.values[JS_ARM64_PC] &&
            js_mono_adopt_context(mono, context, step))
            return true;
    }
    return false;
}

/* A handler begins by saving its return address: str x30, [x29, #OFFSET]. In a very large frame, it first
 * puts the offset in x16. */
static uint64_t return_address_of(js_mono *mono, uint64_t handler, const js_registers *registers) {
    enum { PROLOG_LIMIT = 3 * STEP };
    uint64_t offset = 0;
    for (uint64_t at = handler; at < handler + PROLOG_LIMIT; at += STEP) {
        uint32_t word = js_mono_u32(mono, at);
        if (at == registers->values[JS_ARM64_PC] && js_register_known(registers, JS_ARM64_LR))
            return registers->values[JS_ARM64_LR];
        if (js_mono_arm64_is_wide_move(word)) {
            offset |= js_mono_arm64_moved_bits(word);
            continue;
        }
        if (js_arm64_rd(word) != JS_ARM64_LR || js_arm64_rn(word) != JS_ARM64_FP)
            break;
        if (at == handler)
            offset = (uint64_t)js_arm64_field(word, 10, 12) * JS_MONO_WORD;
        return js_mono_word(mono, registers->values[JS_ARM64_FP] + offset);
    }
    return 0;
}

/* call_filter's frame holds its own address. A handler may keep arguments below it. */
static uint64_t find_dispatcher_frame(js_mono *mono, const js_registers *registers) {
    enum { ARGUMENTS_LIMIT = 4096 };
    uint64_t sp = registers->values[JS_ARM64_SP], slot = js_mono_arm64_stub_slot(JS_ARM64_FP);
    for (uint64_t frame = sp; frame - sp < ARGUMENTS_LIMIT && frame + slot < registers->values[JS_ARM64_FP];
         frame += STACK_ALIGNMENT)
        if (js_mono_word(mono, frame + slot) == frame)
            return frame;
    return 0;
}

/* An exception runs a filter or finally block with its method's frame pointer, so the method's rules would
 * skip the dispatcher and the thrower. When the method itself calls the block, the two are one frame. */
static bool repair_handler(js_mono *mono, js_step *step) {
    js_method *method = step->callee_method;
    const js_clause_table *clauses = js_method_clauses(method, NULL);
    /* In a prolog or an epilog, x29 is still or again the caller's. */
    if (!clauses || !clauses->count || !js_register_known(step->callee, JS_ARM64_FP) ||
        step->callee->values[JS_ARM64_FP] >= step->caller.values[JS_ARM64_SP])
        return false;
    uint64_t frame = find_dispatcher_frame(mono, step->callee);
    for (size_t i = 0; frame && i < clauses->count; i++) {
        const js_clause *clause = &clauses->items[i];
        if (clause->kind == JS_CATCH)
            continue;
        uint64_t pc = return_address_of(mono, js_mono_handler_entry(method, clause), step->callee);
        if (js_mono_arm64_returns_to_dispatcher(mono, pc)) {
            js_mono_return_to_dispatcher(mono, step, pc, frame);
            return true;
        }
    }
    return false;
}

/* A failed check, such as that of an index, jumps to a call at the end of its method, which other checks may
 * share. Its second argument, which the stub saves, is the address of the check. */
static bool repair_failed_check(js_mono *mono, js_step *step) {
    const js_code *stub = &step->callee_method->code;
    uint64_t saved = step->callee->values[JS_ARM64_SP] + js_mono_arm64_stub_slot(1);
    return step->callee->values[JS_ARM64_PC] == stub->start + stub->size - STEP &&
           js_mono_return_to_check(step, js_mono_word(mono, saved));
}

bool js_mono_arm64_repair(js_mono *mono, js_step *step) {
    if (!step->callee_method)
        return repair_fault(mono, step);
    return js_mono_kind_of(&step->callee_method->code) == JS_MONO_THROW_CORLIB
               ? repair_failed_check(mono, step)
               : repair_handler(mono, step);
}
