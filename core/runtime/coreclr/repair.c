/* The frames in which the runtime makes the stack lie. */
#include "runtime/coreclr/coreclr.h"

enum { WORD = 8, THREAD_SEARCH = 2048, RED_ZONE = 128 };

static bool in_library(const js_coreclr *clr, uint64_t address) {
    return address >= clr->library->start && address < clr->library->end;
}

static bool is_code(js_coreclr *clr, uint64_t address) {
    return js_runtime_method_at(clr->runtime, address - 1, NULL) || js_module_at(clr->target, address - 1);
}

/* An assembly routine, known by its first and last bytes, since the library has no symbols. */
typedef struct routine {
    const char *opening, *closing;
} routine;

/* To suspend a thread, the collector replaces a return address with this routine. It first makes room for
 * the real address, then saves these registers, and at its end pops them and returns. */
static const routine hijack_routine = {"\x50\x55\x53\x41\x57\x41\x56\x41\x55\x41\x54", "\x5b\x5d\xc3"};
static const uint8_t hijack_saves[] = {JS_X64_RBP, JS_X64_RBX, 15, 14, 13, 12};
/* This one pushes rbp and then loads every register from a context, sp last. */
static const routine restore_routine = {"\x55\x49\x89\xfa\x49\x89\xf3\x41\xf6\x42\x30", "\x49\x8b\xa2\x98"};

/* How far into the routine the address is, or -1. */
static ptrdiff_t offset_in(js_coreclr *clr, const routine *wanted, uint64_t address) {
    enum { LONGEST = 176, LONGEST_OPENING = 16 };
    char code[LONGEST + LONGEST_OPENING];
    if (!in_library(clr, address) || !js_target_read(clr->target, address - LONGEST, code, sizeof code, NULL))
        return -1;
    const char *start = memmem(code, sizeof code, wanted->opening, strlen(wanted->opening));
    ptrdiff_t offset = start ? code + LONGEST - start : -1;
    return offset >= 0 && !memmem(start, offset, wanted->closing, strlen(wanted->closing)) ? offset : -1;
}

bool js_coreclr_correct_rule(js_runtime *runtime, uint64_t pc, js_rule *rule) {
    if (offset_in(js_coreclr_of(runtime), &restore_routine, pc) <= 0)
        return false;
    *rule = js_rule_at_entry(&js_cpu_x64);
    rule->cfa.offset += WORD;
    for (size_t i = 0; i < JS_COUNT(hijack_saves); i++)
        js_rule_save(rule, (js_place){.number = hijack_saves[i], .kind = JS_PLACE_UNKNOWN});
    return js_rule_save(rule, js_saved_at_cfa(JS_X64_RBP, -2 * WORD));
}

/* The Thread keeps the real address, and next to it the slot's. */
static bool find_hijacked_address(js_coreclr *clr, uint64_t slot, uint64_t *address) {
    JS_AUTO_FREE js_coreclr_threads threads = {0};
    js_coreclr_list_threads(clr, &threads, NULL);
    for (size_t i = 0; i < threads.count; i++) {
        uint8_t fields[THREAD_SEARCH];
        size_t size = js_target_read_some(clr->target, threads.items[i], fields, sizeof fields);
        for (size_t offset = WORD; offset + WORD <= size; offset += WORD)
            if (js_le64(fields + offset) == slot && is_code(clr, js_le64(fields + offset - WORD))) {
                *address = js_le64(fields + offset - WORD);
                return true;
            }
    }
    return false;
}

/* The routine's CFI takes the room that it makes for a saved register, and leaves the real ones out. */
static bool leave_routine(js_coreclr *clr, js_step *step, size_t offset) {
    js_peek peek = {.target = clr->target};
    uint64_t slot = step->return_slot - WORD, address = js_peek_u64(&peek, slot);
    find_hijacked_address(clr, slot, &address);
    js_register_set(&step->caller, JS_X64_RIP, address);
    js_register_set(&step->caller, JS_X64_RSP, slot + WORD);
    for (size_t i = 0; offset >= strlen(hijack_routine.opening) && i < JS_COUNT(hijack_saves); i++)
        js_register_set(&step->caller, hijack_saves[i], js_peek_u64(&peek, slot - WORD * (i + 1)));
    return true;
}

static bool repair_hijack(js_coreclr *clr, js_step *step) {
    uint64_t *return_address = &step->caller.values[JS_X64_RIP];
    if (step->callee_method)
        return offset_in(clr, &hijack_routine, *return_address) == 0 &&
               find_hijacked_address(clr, step->return_slot, return_address);
    ptrdiff_t offset = offset_in(clr, &hijack_routine, step->callee->values[JS_X64_RIP]);
    return offset >= 0 && leave_routine(clr, step, offset);
}

/* A copy that is only half made has whatever sp was left there. */
static bool is_fault_sp(js_coreclr *clr, const js_step *step, uint64_t sp) {
    enum { OVERFLOW_SLACK = 1 << 16 };
    if (sp == step->caller.values[JS_X64_RSP])
        return true;
    /* After an overflow it may lie below the stack, so look a little above it. */
    const js_mapping *stack = js_target_mapping_at(clr->target, sp + OVERFLOW_SLACK);
    return stack && stack != js_target_mapping_at(clr->target, step->return_slot) &&
           !(stack->flags & JS_MAP_EXECUTE);
}

/* The kernel's record of the fault, a ucontext_t, is on the signal stack, and the handler's first frames
 * point to it. The runtime's own copy will not do: for a while it is half filled. */
static void recover_fault_registers(js_coreclr *clr, js_step *step) {
    enum { ALIGNMENT = 16, REGISTERS = 40, SEARCH = 8 << 10 };
    /* Each register's index in the record, in DWARF's order. */
    static const uint8_t indexes[] = {13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16};
    js_peek peek = {.target = clr->target};
    for (uint64_t slot = step->return_slot; slot > step->return_slot - SEARCH && !peek.failed; slot -= WORD) {
        uint64_t record = js_peek_u64(&peek, slot), words[JS_COUNT(indexes)];
        if (record % ALIGNMENT || !js_target_mapping_at(clr->target, record) ||
            !js_target_read(clr->target, record + REGISTERS, words, sizeof words, NULL) ||
            words[indexes[JS_X64_RIP]] != step->caller.values[JS_X64_RIP] ||
            words[indexes[JS_X64_RBP]] != step->caller.values[JS_X64_RBP] ||
            !is_fault_sp(clr, step, words[indexes[JS_X64_RSP]]))
            continue;
        for (unsigned number = 0; number < JS_COUNT(indexes); number++)
            js_register_set(&step->caller, number, words[indexes[number]]);
        return;
    }
    /* Without it, the other registers may hold the handler's own values. */
    step->caller.known &= ~js_cpu_x64.preserved | UINT64_C(1) << JS_X64_RBP;
}

/* After a fault the runtime leaves the signal stack, and fakes a call from the faulting instruction that
 * skips the red zone. After a stack overflow it does that on another stack, so even sp is wrong. */
static bool repair_fault(js_coreclr *clr, js_step *step) {
    if (step->callee_method || step->return_slot + RED_ZONE >= step->caller.values[JS_X64_RSP])
        return false;
    step->caller_interrupted = true;
    recover_fault_registers(clr, step);
    return true;
}

bool js_coreclr_repair(js_runtime *runtime, js_step *step) {
    js_coreclr *clr = js_coreclr_of(runtime);
    if (!step->return_slot || step->caller_interrupted ||
        (!step->callee_method && !in_library(clr, step->callee->values[JS_X64_RIP])))
        return false;
    return repair_fault(clr, step) || repair_hijack(clr, step);
}
