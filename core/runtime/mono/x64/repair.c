#include "runtime/mono/repair.h"

#include "runtime/mono/threads.h"
#include "runtime/mono/x64/x64.h"
#include "support/text.h"

static bool adopt(js_mono *mono, uint64_t context, js_step *step) {
    return js_mono_word(mono, context + JS_MONO_X64_CONTEXT_RIP) == step->caller.values[JS_X64_RIP] &&
           js_mono_adopt_context(mono, context, step);
}

/* Mono handles a fault after returning from the signal handler, which first fakes a call from the faulting
 * instruction, some way below its stack pointer. The true registers are on the stack just above that call,
 * or in the thread's data, depending on the signal and the release. */
static bool repair_fake_call(js_mono *mono, js_step *step) {
    enum { CONTEXT_ON_STACK = 4 * JS_MONO_WORD };
    uint64_t sp = step->caller.values[JS_X64_RSP];
    if (adopt(mono, sp + CONTEXT_ON_STACK, step))
        return true;
    uint64_t data = js_mono_thread_data(mono, sp);
    return data && (adopt(mono, data + mono->layout.jit_data.original_context, step) ||
                    adopt(mono, data + mono->layout.jit_data.pending_context, step));
}

/* A filter or finally block begins by saving its stack pointer in the frame: mov [rbp + offset], rsp. */
static bool read_saved_sp(js_mono *mono, uint64_t handler, const js_registers *registers, uint64_t *sp) {
    uint8_t code[JS_INSTRUCTION_LIMIT];
    js_instruction save;
    js_bytes bytes = {code, js_target_read_some(mono->target, handler, code, sizeof code)};
    if (!js_decode(mono->decoder, bytes, handler, &save) || !(save.traits & JS_IS_MOVE) ||
        save.operands[0].kind != JS_OPERAND_MEMORY || save.operands[1].kind != JS_OPERAND_REGISTER ||
        js_decoder_register(mono->decoder, save.operands[0].base) != JS_X64_RBP ||
        js_decoder_register(mono->decoder, save.operands[1].base) != JS_X64_RSP)
        return false;
    *sp = js_mono_word(mono, registers->values[JS_X64_RBP] + save.operands[0].value);
    return true;
}

/* An exception runs a filter or finally block with its method's frame pointer, so the method's rules would
 * skip the dispatcher and the thrower. The block's own return address is where it saved the stack pointer.
 * When the method itself calls the block, the two are one frame, as in Mono's own stack traces. */
static bool repair_handler(js_mono *mono, js_step *step) {
    enum { ARGUMENTS_LIMIT = 4096 };
    js_method *method = step->callee_method;
    const js_clause_table *clauses = js_method_clauses(method, NULL);
    const js_registers *callee = step->callee;
    uint64_t sp = callee->values[JS_X64_RSP], innermost = sp + ARGUMENTS_LIMIT;
    if (!clauses || !js_register_known(callee, JS_X64_RBP))
        return false;
    bool found = false;
    for (const js_clause *clause = clauses->items; clause < clauses->items + clauses->count; clause++) {
        if (clause->kind == JS_CATCH)
            continue;
        uint64_t start = js_mono_handler_entry(method, clause);
        uint64_t slot = sp;
        if (callee->values[JS_X64_RIP] != start && !read_saved_sp(mono, start, callee, &slot))
            continue;
        /* A block that is not running may have left any value. */
        if (slot >= sp && slot < JS_MIN(innermost, callee->values[JS_X64_RBP]) &&
            js_mono_x64_returns_to_dispatcher(mono, js_mono_word(mono, slot))) {
            innermost = slot;
            found = true;
        }
    }
    if (!found)
        return false;
    js_mono_return_to_dispatcher(mono, step, js_mono_word(mono, innermost), innermost + JS_MONO_WORD);
    step->return_slot = innermost;
    return true;
}

/* A failed check, such as that of an index, jumps to a call at the end of its method, which other checks may
 * share. Its second argument, which the trampoline saves, is the distance back to the check. */
static bool repair_failed_check(js_mono *mono, js_step *step) {
    js_method *trampoline = step->callee_method;
    uint64_t last_instruction = trampoline->code.start + trampoline->code.size - 1;
    if (step->callee->values[JS_X64_RIP] != last_instruction ||
        !js_text_ends_with(js_method_identity(trampoline)->name, " throw_corlib_exception"))
        return false;
    uint64_t context = js_mono_word(mono, step->callee->values[JS_X64_RSP]);
    uint32_t distance = js_mono_u32(mono, context + JS_MONO_X64_CONTEXT_RSI);
    return js_mono_return_to_check(step, step->caller.values[JS_X64_RIP] - distance);
}

bool js_mono_x64_repair(js_mono *mono, js_step *step) {
    if (!step->callee_method)
        return repair_fake_call(mono, step);
    return js_mono_kind_of(&step->callee_method->code) == JS_MONO_TRAMPOLINE ? repair_failed_check(mono, step)
                                                                             : repair_handler(mono, step);
}
