#include "runtime/mono/repair.h"

#include "runtime/mono/cpu.h"

bool js_mono_adopt_context(js_mono *mono, uint64_t context, js_step *step) {
    enum { GAP_LIMIT = 1024 };
    const js_cpu *cpu = mono->cpu->cpu;
    js_peek peek = {.target = mono->target};
    js_registers registers = {0};
    for (size_t i = 0; i < mono->cpu->register_count; i++) {
        unsigned number = mono->cpu->from_encoding[i];
        js_register_set(&registers, number, js_peek_u64(&peek, context + i * JS_MONO_WORD));
        /* A context lingers after its fault. While it is in use, the preserved registers agree with it. */
        if ((cpu->preserved >> number & 1) && js_register_known(&step->caller, number) &&
            step->caller.values[number] != registers.values[number])
            return false;
    }
    js_register_set(&registers, cpu->pc, js_peek_u64(&peek, context + mono->cpu->context_pc));
    if (!js_peek_check(&peek, "a context", NULL) ||
        registers.values[cpu->sp] - step->caller.values[cpu->sp] > GAP_LIMIT)
        return false;
    step->caller = registers;
    step->caller_interrupted = true;
    return true;
}

uint64_t js_mono_handler_entry(const js_method *method, const js_clause *clause) {
    return method->code.start + (clause->kind == JS_FILTER ? clause->filter_start : clause->handler_start);
}

void js_mono_return_to_dispatcher(const js_mono *mono, js_step *step, uint64_t pc, uint64_t sp) {
    const js_cpu *cpu = mono->cpu->cpu;
    step->caller = *step->callee;
    step->caller.known &= cpu->preserved;
    js_register_set(&step->caller, cpu->pc, pc);
    js_register_set(&step->caller, cpu->sp, sp);
}

bool js_mono_return_to_check(js_step *step, uint64_t check) {
    uint64_t *pc = &step->caller.values[js_mono_of(step->callee_method)->cpu->cpu->pc];
    const js_method *thrower = js_runtime_method_at(step->callee_method->runtime, *pc - 1, NULL);
    if (!thrower || check < thrower->code.start || check >= *pc)
        return false;
    *pc = check;
    step->caller_interrupted = true;
    return true;
}

bool js_mono_repair(js_runtime *runtime, js_step *step) {
    js_mono *mono = runtime->state;
    uint64_t pc = step->callee->values[mono->cpu->cpu->pc];
    bool is_monos = step->callee_method || (pc >= mono->module->start && pc < mono->module->end);
    return is_monos && mono->cpu->repair(mono, step);
}
