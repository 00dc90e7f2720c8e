#include "runtime/coreclr/cpu.h"

enum { WORD = 8, RED_ZONE = 128, LONGEST_PRECODE = 19, LOAD_SIZE = 7, JUMP_SIZE = 6 };

/* Both forms load the MethodDesc from a data page, and then jump. */
static const struct {
    uint8_t size, load_offset;
    uint8_t instruction_offsets[3];
} precodes[] = {
    {LONGEST_PRECODE, JUMP_SIZE, {0, JUMP_SIZE, JUMP_SIZE + LOAD_SIZE}}, /* tries the method's code first */
    {LOAD_SIZE + JUMP_SIZE, 0, {0, LOAD_SIZE}},
};

static bool is_indirect_jump(const uint8_t *bytes) {
    return memcmp(bytes, "\xff\x25", 2) == 0;
}

static bool match_precode(js_target *target, size_t form, uint64_t start, js_clr_precode *precode) {
    uint8_t bytes[LONGEST_PRECODE];
    const uint8_t *load = bytes + precodes[form].load_offset;
    if (!js_target_read(target, start, bytes, precodes[form].size, NULL) ||
        memcmp(load, "\x4c\x8b\x15", 3) != 0 || !is_indirect_jump(load + LOAD_SIZE) ||
        (load != bytes && !is_indirect_jump(bytes)))
        return false;
    uint64_t cell = start + precodes[form].load_offset + LOAD_SIZE + (int32_t)js_le32(load + 3);
    *precode = (js_clr_precode){start, precodes[form].size, cell};
    return true;
}

static bool find_precode(js_target *target, uint64_t address, js_clr_precode *precode) {
    for (size_t form = 0; form < JS_COUNT(precodes); form++)
        for (size_t i = 0; i < JS_COUNT(precodes[form].instruction_offsets); i++)
            if (match_precode(target, form, address - precodes[form].instruction_offsets[i], precode))
                return true;
    return false;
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
    if (!js_coreclr_in_library(clr, address) ||
        !js_target_read(clr->target, address - LONGEST, code, sizeof code, NULL))
        return -1;
    const char *start = memmem(code, sizeof code, wanted->opening, strlen(wanted->opening));
    ptrdiff_t offset = start ? code + LONGEST - start : -1;
    return offset >= 0 && !memmem(start, offset, wanted->closing, strlen(wanted->closing)) ? offset : -1;
}

static bool correct_rule(js_coreclr *clr, uint64_t pc, js_rule *rule) {
    if (offset_in(clr, &restore_routine, pc) <= 0)
        return false;
    *rule = js_rule_at_entry(&js_cpu_x64);
    rule->cfa.offset += WORD;
    for (size_t i = 0; i < JS_COUNT(hijack_saves); i++)
        js_rule_save(rule, (js_place){.number = hijack_saves[i], .kind = JS_PLACE_UNKNOWN});
    return js_rule_save(rule, js_saved_at_cfa(JS_X64_RBP, -2 * WORD));
}

/* The routine's CFI takes the room that it makes for a saved register, and leaves the real ones out. */
static bool leave_routine(js_coreclr *clr, js_step *step, size_t offset) {
    js_peek peek = {.target = clr->target};
    uint64_t slot = step->return_slot - WORD, address = js_peek_u64(&peek, slot);
    js_coreclr_hijacked_address(clr, slot, slot + 1, &address);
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
               js_coreclr_hijacked_address(clr, step->return_slot, step->return_slot + 1, return_address);
    ptrdiff_t offset = offset_in(clr, &hijack_routine, step->callee->values[JS_X64_RIP]);
    return offset >= 0 && leave_routine(clr, step, offset);
}

/* After a fault the runtime leaves the signal stack, and fakes a call from the faulting instruction that
 * skips the red zone. After a stack overflow it does that on another stack, so even sp is wrong. */
static bool repair_fault(js_coreclr *clr, js_step *step) {
    if (step->callee_method || step->return_slot + RED_ZONE >= step->caller.values[JS_X64_RSP])
        return false;
    js_coreclr_recover_fault(clr, (js_clr_signal_context){JS_X64_UCONTEXT_REGISTERS, js_x64_ucontext_words},
                             step);
    return true;
}

static bool repair(js_coreclr *clr, js_step *step) {
    return step->return_slot && (repair_fault(clr, step) || repair_hijack(clr, step));
}

static const uint8_t preserved[] = {JS_X64_R8 + 4, JS_X64_R8 + 5, JS_X64_R8 + 6,
                                    JS_X64_R8 + 7, JS_X64_RBX,    JS_X64_RBP};
static const uint8_t returned[] = {JS_X64_RAX, JS_X64_RDX, JS_X64_RCX};

const js_coreclr_cpu js_coreclr_x64 = {
    .cpu = &js_cpu_x64,
    .gc_arch = JS_GC_X64,
    .transitions =
        {
            .in_context = JS_CLR_REGISTER_LIST(js_x64_from_encoding),
            .in_block = JS_CLR_REGISTER_LIST(preserved),
            .in_helper = JS_CLR_REGISTER_LIST(preserved),
            .returned = JS_CLR_REGISTER_LIST(returned),
            .context_registers = 120,
            .context_sp = 152,
            .context_pc = 248,
            .block_registers = 48,
            .block_pc = 96,
            .block_size = 104,
            .throw_context = 288,
            .throw_pointers = 152,
            .helper_pc = 48,
            .helper_pointers = 112,
            .helper_is_filled = 160,
            .helper_own_sp = 224,
            .hijack_registers = 56,
            .hijack_size = 80,
        },
    .find_precode = find_precode,
    .repair = repair,
    .correct_rule = correct_rule,
};
