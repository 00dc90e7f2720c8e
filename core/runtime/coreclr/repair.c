/* The frames in which the runtime makes the stack lie. */
#include "runtime/coreclr/cpu.h"

enum { WORD = 8, THREAD_SEARCH = 2048 };

bool js_coreclr_in_library(const js_coreclr *clr, uint64_t address) {
    return address >= clr->library->start && address < clr->library->end;
}

static bool is_code(js_coreclr *clr, uint64_t address) {
    return js_runtime_method_at(clr->runtime, address - 1, NULL) || js_module_at(clr->target, address - 1);
}

/* The Thread keeps the real address, and next to it the slot's. */
bool js_coreclr_hijacked_address(js_coreclr *clr, uint64_t lowest, uint64_t highest, uint64_t *address) {
    JS_AUTO_FREE js_coreclr_threads threads = {0};
    js_coreclr_list_threads(clr, &threads, NULL);
    /* On arm64, .NET 11 may sign the address, and keeps the sp for that between it and the slot. */
    size_t distance = clr->cpu == &js_coreclr_arm64 && clr->layout.major >= 11 ? 2 * WORD : WORD;
    const uint64_t unsigned_bits = (UINT64_C(1) << 48) - 1;
    bool is_found = false;
    for (size_t i = 0; i < threads.count && lowest < highest; i++) {
        uint8_t fields[THREAD_SEARCH];
        size_t size = js_target_read_some(clr->target, threads.items[i], fields, sizeof fields);
        for (size_t offset = distance; offset + WORD <= size; offset += WORD) {
            uint64_t slot = js_le64(fields + offset),
                     taken = js_le64(fields + offset - distance) & unsigned_bits;
            if (slot < lowest || slot >= highest || !is_code(clr, taken))
                continue;
            *address = taken;
            is_found = true;
            lowest = slot + 1; /* any lower one is on another stack */
        }
    }
    return is_found;
}

/* A copy that is only half made has whatever sp was left there. */
static bool is_fault_sp(js_coreclr *clr, const js_step *step, uint64_t sp) {
    enum { OVERFLOW_SLACK = 1 << 16 };
    if (sp == step->caller.values[clr->cpu->cpu->sp])
        return true;
    /* After an overflow it may lie below the stack, so look a little above it. */
    const js_mapping *stack = js_target_mapping_at(clr->target, sp + OVERFLOW_SLACK);
    return stack && stack != js_target_mapping_at(clr->target, step->return_slot) &&
           !(stack->flags & JS_MAP_EXECUTE);
}

/* The kernel's record of the fault, a ucontext_t, is on the signal stack, and the handler's first frames
 * point to it. The runtime's own copy will not do: for a while it is half filled. */
void js_coreclr_recover_fault(js_coreclr *clr, js_clr_signal_context context, js_step *step) {
    enum { ALIGNMENT = 16, SEARCH = 8 << 10 };
    const js_cpu *cpu = clr->cpu->cpu;
    js_registers *caller = &step->caller;
    js_peek peek = {.target = clr->target};
    step->caller_interrupted = true;
    for (uint64_t slot = step->return_slot; slot > step->return_slot - SEARCH && !peek.failed; slot -= WORD) {
        uint64_t record = js_peek_u64(&peek, slot), words[JS_REGISTER_LIMIT];
        if (record % ALIGNMENT || !js_target_mapping_at(clr->target, record) ||
            !js_target_read(clr->target, record + context.registers, words,
                            cpu->register_count * sizeof *words, NULL) ||
            words[context.indexes[cpu->pc]] != caller->values[cpu->pc] ||
            words[context.indexes[cpu->fp]] != caller->values[cpu->fp] ||
            !is_fault_sp(clr, step, words[context.indexes[cpu->sp]]))
            continue;
        for (unsigned number = 0; number < cpu->register_count; number++)
            js_register_set(caller, number, words[context.indexes[number]]);
        return;
    }
    /* Without it, the other registers may hold the handler's own values. */
    caller->known &= UINT64_C(1) << cpu->pc | UINT64_C(1) << cpu->sp | UINT64_C(1) << cpu->fp;
}

bool js_coreclr_correct_rule(js_runtime *runtime, uint64_t pc, js_rule *rule) {
    js_coreclr *clr = js_coreclr_of(runtime);
    return clr->cpu->correct_rule && clr->cpu->correct_rule(clr, pc, rule);
}

bool js_coreclr_repair(js_runtime *runtime, js_step *step) {
    js_coreclr *clr = js_coreclr_of(runtime);
    uint64_t pc = step->callee->values[clr->cpu->cpu->pc];
    return !step->caller_interrupted && (step->callee_method || js_coreclr_in_library(clr, pc)) &&
           clr->cpu->repair(clr, step);
}
