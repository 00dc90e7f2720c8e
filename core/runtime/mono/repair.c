#include "runtime/mono/repair.h"

#include "runtime/mono/memory.h"
#include "runtime/mono/stubs.h"
#include "runtime/mono/threads.h"
#include "support/text.h"

/* Takes the registers of a saved context if it is that of the frame which the step seems to return to. */
static bool adopt_context(js_mono *mono, uint64_t context, js_step *step) {
    enum { GAP_LIMIT = 1024 };
    uint64_t pc = step->caller.values[JS_X64_RIP], sp = step->caller.values[JS_X64_RSP];
    uint8_t saved[JS_MONO_CONTEXT_RIP];
    if (js_mono_word(mono, context + JS_MONO_CONTEXT_RIP) != pc ||
        !js_target_read(mono->target, context, saved, sizeof saved, NULL))
        return false;
    uint64_t gap = js_le64(saved + JS_MONO_CONTEXT_RSP) - sp;
    if (gap > GAP_LIMIT)
        return false;

    /* A context lingers after its fault. While it is in use, the preserved registers agree with it. */
    js_registers registers = {0};
    for (size_t i = 0; i < JS_COUNT(js_x64_from_encoding); i++) {
        unsigned number = js_x64_from_encoding[i];
        js_register_set(&registers, number, js_le64(saved + i * JS_MONO_WORD));
        if ((js_cpu_x64.preserved >> number & 1) && js_register_known(&step->caller, number) &&
            step->caller.values[number] != registers.values[number])
            return false;
    }
    js_register_set(&registers, JS_X64_RIP, pc);
    step->caller = registers;
    step->caller_interrupted = true;
    return true;
}

/* Mono handles a fault after returning from the signal handler, which first fakes a call from the faulting
 * instruction, some way below its stack pointer. The true registers are on the stack just above that call,
 * or in the thread's data, depending on the signal and the release. */
static bool repair_fake_call(js_mono *mono, js_step *step) {
    enum { CONTEXT_ON_STACK = 4 * JS_MONO_WORD };
    uint64_t pc = step->callee->values[JS_X64_RIP], sp = step->caller.values[JS_X64_RSP];
    if (pc < mono->module->start || pc >= mono->module->end)
        return false;
    if (adopt_context(mono, sp + CONTEXT_ON_STACK, step))
        return true;
    uint64_t data = js_mono_thread_data(mono, sp);
    return data && (adopt_context(mono, data + mono->layout.jit_data.original_context, step) ||
                    adopt_context(mono, data + mono->layout.jit_data.pending_context, step));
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
        uint64_t start =
            method->code.start + (clause->kind == JS_FILTER ? clause->filter_start : clause->handler_start);
        uint64_t slot = sp;
        if (callee->values[JS_X64_RIP] != start && !read_saved_sp(mono, start, callee, &slot))
            continue;
        /* A block that is not running may have left any value. */
        if (slot >= sp && slot < JS_MIN(innermost, callee->values[JS_X64_RBP]) &&
            js_mono_returns_to_dispatcher(mono, js_mono_word(mono, slot))) {
            innermost = slot;
            found = true;
        }
    }
    if (!found)
        return false;
    step->caller = *callee;
    step->caller.known &= js_cpu_x64.preserved;
    js_register_set(&step->caller, JS_X64_RIP, js_mono_word(mono, innermost));
    js_register_set(&step->caller, JS_X64_RSP, innermost + JS_MONO_WORD);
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
    uint64_t *pc = &step->caller.values[JS_X64_RIP];
    uint64_t check = *pc - js_mono_u32(mono, context + JS_MONO_CONTEXT_RSI);
    const js_method *thrower = js_runtime_method_at(trampoline->runtime, *pc - 1, NULL);
    if (!thrower || check < thrower->code.start || check >= *pc)
        return false;
    *pc = check;
    step->caller_interrupted = true;
    return true;
}

bool js_mono_repair(js_runtime *runtime, js_step *step) {
    js_mono *mono = runtime->state;
    if (!step->callee_method)
        return repair_fake_call(mono, step);
    return js_mono_kind_of(&step->callee_method->code) == JS_MONO_TRAMPOLINE ? repair_failed_check(mono, step)
                                                                             : repair_handler(mono, step);
}
