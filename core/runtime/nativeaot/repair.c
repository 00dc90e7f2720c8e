/* The assembly routines of x86-64 whose CFI does not describe how they are entered or left. They are known by
 * their instructions, since the program may have no symbols. */
#include "runtime/nativeaot/nativeaot.h"
#include "support/chain.h"

enum { WORD = 8 };
enum {
    STORE_FIRST_THREAD = 0,
    STORE_INSTANCE = 8,
    THREAD_HIJACKED_SLOT = 104,
    THREAD_HIJACKED_ADDRESS = 112
};

static bool has_code(const js_aot *aot, uint64_t address, const char *code) {
    js_bytes bytes = js_module_bytes(&aot->image, address);
    return bytes.size >= strlen(code) && memcmp(bytes.data, code, strlen(code)) == 0;
}

static uint64_t store_behind(js_aot *aot, uint64_t pointer) {
    return aot->version->has_static_thread_store ? pointer
                                                 : js_peek_u64(&(js_peek){.target = aot->target}, pointer);
}

/* The store points to the runtime's instance, and that to the first managed method. */
static bool leads_to_store(js_aot *aot, uint64_t address, uint64_t value) {
    (void)address;
    if (value % WORD || js_module_segment(&aot->image, value))
        return false;
    js_peek peek = {.target = aot->target};
    uint64_t instance = js_peek_u64(&peek, store_behind(aot, value) + STORE_INSTANCE);
    uint64_t code = js_peek_u64(&peek, instance + aot->version->instance_code);
    js_function_entry first, before;
    return js_module_function_at(&aot->image, code, &first) && first.start == code && first.own_data &&
           js_module_function(&aot->image, first.index - 1, &before) && !before.own_data;
}

/* To suspend a thread, the collector replaces a return address. The thread's record has the real one. */
static bool find_hijacked_address(js_aot *aot, uint64_t slot, uint64_t *address) {
    js_peek peek = {.target = aot->target};
    uint64_t variable = aot->thread_store ? 0 : js_aot_find_variable(aot, leads_to_store);
    if (variable)
        aot->thread_store = store_behind(aot, js_peek_u64(&peek, variable));
    uint64_t thread = js_peek_u64(&peek, aot->thread_store + STORE_FIRST_THREAD);
    for (js_chain chain = {0}; thread && !js_chain_repeats(&chain, thread);) {
        uint64_t real = js_peek_u64(&peek, thread + THREAD_HIJACKED_ADDRESS);
        if (real && js_peek_u64(&peek, thread + THREAD_HIJACKED_SLOT) == slot) {
            *address = real;
            return true;
        }
        thread = js_peek_u64(&peek, thread + aot->version->next_thread);
    }
    return false;
}

/* The routine that is returned to saves registers, finds its thread, restores them and pushes the real
 * address. */
static bool is_hijack_routine(const js_aot *aot, const js_function_entry *function) {
    static const char push_rax_rdx[] = "\x50\x52", pop_rdx_rax[] = "\x5a\x58";
    js_bytes code = js_module_bytes(&aot->image, function->start);
    return has_code(aot, function->start, push_rax_rdx) &&
           memmem(code.data, JS_MIN(code.size, function->size), pop_rdx_rax, strlen(pop_rdx_rax));
}

/* How far sp is below where it was on entering that routine, or -1 once the real address is on top. */
static int64_t depth_in_hijack_routine(js_aot *aot, uint64_t start, uint64_t pc) {
    enum { PUSH = 0x50, POP = 0x58, REGISTER_BITS = 7, REX_B = 0x41 };
    static const char lea_rsp[] = "\x48\x8d\xa4\x24";
    js_decoder *decoder = js_decoder_create(JS_ISA_X64, NULL);
    js_instruction instruction;
    int64_t depth = 0;
    for (uint64_t address = start; decoder && address < pc && depth >= 0; address += instruction.size) {
        js_bytes code = js_module_bytes(&aot->image, address);
        if (!js_decode(decoder, code, address, &instruction))
            break;
        unsigned opcode = code.data[code.data[0] == REX_B] & ~REGISTER_BITS;
        if (opcode == PUSH)
            depth = depth || address == start ? depth + WORD : -1;
        else if (opcode == POP)
            depth -= WORD;
        else if (has_code(aot, address, lea_rsp))
            depth -= (int32_t)js_le32(code.data + strlen(lea_rsp));
    }
    js_decoder_destroy(decoder);
    return depth;
}

static bool leave_hijack_routine(js_aot *aot, js_step *step, uint64_t start) {
    int64_t depth = depth_in_hijack_routine(aot, start, step->callee->values[JS_X64_RIP]);
    uint64_t sp = step->callee->values[JS_X64_RSP] + depth;
    if (depth < 0 || !find_hijacked_address(aot, sp - WORD, &step->caller.values[JS_X64_RIP]))
        return false;
    js_register_set(&step->caller, JS_X64_RSP, sp);
    return true;
}

/* The signal handler returns to this routine, with the faulting pc in rsi. It aligns sp, and then pushes a
 * context that ends with sp and pc. After a fault in a helper, those are the helper's caller's. */
static bool leave_fault_routine(js_aot *aot, js_step *step, uint64_t start) {
    enum { CONTEXT_PC = -80, CONTEXT_SP = -72, FAULT_IN_HELPER = 0x42, CODE_IN_RBX = 35 /* bytes in */ };
    const js_registers *callee = step->callee;
    uint64_t offset = callee->values[JS_X64_RIP] - start, pc = callee->values[JS_X64_RSI];
    uint64_t sp = callee->values[offset ? JS_X64_RAX : JS_X64_RSP];
    js_peek peek = {.target = aot->target};
    if (callee->values[JS_X64_RSP] <= step->return_slot + CONTEXT_PC) {
        pc = js_peek_u64(&peek, step->return_slot + CONTEXT_PC);
        sp = js_peek_u64(&peek, step->return_slot + CONTEXT_SP);
    } else if (!js_register_known(callee, JS_X64_RSI) || !js_register_known(callee, JS_X64_RAX)) {
        return false;
    }
    js_register_set(&step->caller, JS_X64_RIP, pc);
    js_register_set(&step->caller, JS_X64_RSP, sp);
    step->caller_interrupted =
        (uint32_t)callee->values[offset < CODE_IN_RBX ? JS_X64_RDI : JS_X64_RBX] != FAULT_IN_HELPER;
    return true;
}

/* After a `catch` has returned, sp is set one instruction before pc. */
static bool leave_catch_routine(js_step *step) {
    if (!js_register_known(step->callee, JS_X64_RAX))
        return false;
    step->caller = *step->callee;
    js_register_set(&step->caller, JS_X64_RIP, step->callee->values[JS_X64_RAX]);
    step->caller_interrupted = true;
    return true;
}

static bool repair_routine(js_aot *aot, js_step *step) {
    static const char align_stack[] = "\x48\x89\xe0\x48\x83\xe4\xf0", set_sp[] = "\x48\x89\xd4",
                      jump_rax[] = "\xff\xe0";
    uint64_t pc = step->callee->values[JS_X64_RIP];
    js_function_entry routine;
    if (!js_module_function_at(&aot->image, pc, &routine))
        return false;
    if (has_code(aot, routine.start, align_stack))
        return leave_fault_routine(aot, step, routine.start);
    if (is_hijack_routine(aot, &routine))
        return leave_hijack_routine(aot, step, routine.start);
    return has_code(aot, pc, jump_rax) && has_code(aot, pc - strlen(set_sp), set_sp) &&
           leave_catch_routine(step);
}

static bool repair_return(js_aot *aot, js_step *step) {
    uint64_t *address = &step->caller.values[JS_X64_RIP];
    js_function_entry routine;
    return !step->caller_interrupted && js_module_function_at(&aot->image, *address, &routine) &&
           routine.start == *address && !routine.own_data && is_hijack_routine(aot, &routine) &&
           find_hijacked_address(aot, step->return_slot, address);
}

bool js_aot_repair(js_runtime *runtime, js_step *step) {
    js_aot *aot = js_aot_of(runtime);
    if (js_target_cpu(aot->target) != &js_cpu_x64 || !step->return_slot)
        return false;
    return (!step->callee_method && repair_routine(aot, step)) || repair_return(aot, step);
}
