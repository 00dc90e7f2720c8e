#include "isa/arm64_encoding.h"
#include "runtime/coreclr/cpu.h"

enum {
    UNIT = JS_ARM64_INSTRUCTION_SIZE,
    METHOD_REGISTER = 12,
    BARRIER_MASK = 0xfffff0ff,
    LONGEST_PRECODE = 6
};

/* A letter for each instruction that precodes have: a jump through a register, a barrier, and a load of the
 * MethodDesc or of a target. */
static char letter_of(uint32_t word) {
    if (js_arm64_is_literal_load(word))
        return js_arm64_rd(word) == METHOD_REGISTER ? 'M' : 't';
    return js_arm64_is_register_jump(word) ? 'j' : (word & BARRIER_MASK) == 0xd50330bf ? 'b' : '?';
}

static bool find_precode(js_target *target, uint64_t address, js_clr_precode *precode) {
    static const char *const forms[] = {"tjMtj", "tjbMtj", "tMj"};
    uint32_t words[2 * LONGEST_PRECODE - 1];
    char letters[JS_COUNT(words)];
    uint64_t first = address - (uint64_t)(LONGEST_PRECODE - 1) * UNIT;
    for (size_t i = 0; i < JS_COUNT(words); i++) {
        words[i] = js_peek_u32(&(js_peek){.target = target}, first + i * UNIT);
        letters[i] = letter_of(words[i]);
    }
    for (size_t form = 0; address % UNIT == 0 && form < JS_COUNT(forms); form++) {
        size_t length = strlen(forms[form]);
        for (size_t start = LONGEST_PRECODE - length; start < LONGEST_PRECODE; start++) {
            if (memcmp(letters + start, forms[form], length) != 0)
                continue;
            size_t load = start + strcspn(forms[form], "M");
            *precode = (js_clr_precode){first + start * UNIT, length * UNIT,
                                        first + load * UNIT + js_arm64_literal_offset(words[load])};
            return true;
        }
    }
    return false;
}

/* The library has no symbols, so its assembly routines are known by their instructions. */
static bool has_instructions(js_coreclr *clr, uint64_t address, const uint32_t *wanted, size_t count) {
    js_peek peek = {.target = clr->target};
    for (size_t i = 0; i < count; i++)
        if (js_peek_u32(&peek, address + i * UNIT) != wanted[i])
            return false;
    return true;
}

/* To suspend a thread, the collector replaces a return address with this routine. After making its frame it
 * saves x19 to x28, and then x0 and x1. */
static bool is_hijack_routine(js_coreclr *clr, uint64_t address) {
    static const uint32_t saves[] = {0x910003fd, 0xa90153f3, 0xa9025bf5, 0xa90363f7,
                                     0xa9046bf9, 0xa90573fb, 0xa90607e0};
    return js_coreclr_in_library(clr, address) &&
           has_instructions(clr, address + UNIT, saves, JS_COUNT(saves));
}

/* The routine is entered by a return, so its own address is what it saves as its caller's. */
static bool repair_hijack(js_coreclr *clr, js_step *step) {
    enum { LARGEST_FRAME = 1 << 20 };
    uint64_t *values = step->caller.values, sp = values[JS_ARM64_SP];
    const uint64_t lowest = step->callee_method && step->return_slot ? step->return_slot : sp - LARGEST_FRAME;
    if (!is_hijack_routine(clr, values[JS_ARM64_PC]) ||
        !js_coreclr_hijacked_address(clr, lowest, sp, &values[JS_ARM64_PC]))
        return false;
    values[JS_ARM64_LR] = values[JS_ARM64_PC];
    return true;
}

/* After a fault the runtime leaves the signal stack, and makes it look as if the faulting instruction had
 * called this routine, which takes 144 or 152 bytes, saves fp and lr, and calls the handler. */
static bool repair_fault(js_coreclr *clr, js_step *step) {
    static const uint32_t openings[][3] = {{0xd10243ff, 0xa9007bfd, 0x910003fd},
                                           {0xd10263ff, 0xa9007bfd, 0x910003fd}};
    uint64_t start = step->callee->values[JS_ARM64_PC] - sizeof openings[0] - UNIT;
    if (step->callee_method || !step->return_slot || !js_coreclr_in_library(clr, start) ||
        !(has_instructions(clr, start, openings[0], JS_COUNT(openings[0])) ||
          has_instructions(clr, start, openings[1], JS_COUNT(openings[1]))))
        return false;
    js_coreclr_recover_fault(
        clr, (js_clr_signal_context){JS_ARM64_UCONTEXT_REGISTERS, js_cpu_arm64.kernel_words}, step);
    return true;
}

/* The routine that resumes a context loads every register through x16. Once it has begun on those that its
 * caller keeps, the only frame left is the one that it resumes. */
static bool repair_resumption(js_coreclr *clr, js_step *step) {
    static const uint32_t ending[] = {0xa949ce12, 0xa94ad614, 0xa94bde16, 0xa94ce618, 0xa94dee1a,
                                      0xf940761c, 0x360000f1, 0xb9400611, 0xd51b4211, 0xa94f7a1d,
                                      0xa9504610, 0x9100021f, 0xd61f0220};
    enum { CONTEXT = 16, TARGET = 17, HAS_LOADED_ALL = 11 };
    const js_registers *callee = step->callee;
    if (step->callee_method || step->return_slot || !js_register_known(callee, CONTEXT))
        return false;
    size_t done = 1;
    while (done < JS_COUNT(ending) &&
           !has_instructions(clr, callee->values[JS_ARM64_PC] - done * UNIT, ending, JS_COUNT(ending)))
        done++;
    if (done == JS_COUNT(ending))
        return false;
    step->caller = *callee;
    js_register_set(&step->caller, JS_ARM64_SP, callee->values[CONTEXT]);
    js_register_set(&step->caller, JS_ARM64_PC, callee->values[TARGET]);
    uint8_t words[JS_REGISTER_LIMIT * sizeof(uint64_t)];
    uint64_t first = callee->values[CONTEXT] + clr->cpu->transitions.context_registers;
    if (done < HAS_LOADED_ALL && js_target_read(clr->target, first, words, sizeof words, NULL))
        js_registers_from_kernel(&js_cpu_arm64, (js_bytes){words, sizeof words}, &step->caller);
    step->caller_interrupted = true;
    return true;
}

static bool repair(js_coreclr *clr, js_step *step) {
    return repair_fault(clr, step) || repair_resumption(clr, step) || repair_hijack(clr, step);
}

static const uint8_t in_context[] = {0,  1,  2,  3,  4,  5,  6,  7,           8,          9,  10,
                                     11, 12, 13, 14, 15, 16, 17, 18,          19,         20, 21,
                                     22, 23, 24, 25, 26, 27, 28, JS_ARM64_FP, JS_ARM64_LR};
static const uint8_t in_block[] = {JS_ARM64_FP, JS_ARM64_LR, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28};
static const uint8_t in_helper[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, JS_ARM64_FP};
static const uint8_t returned[] = {0, 1, 2};

const js_coreclr_cpu js_coreclr_arm64 = {
    .cpu = &js_cpu_arm64,
    .gc_arch = JS_GC_ARM64,
    .transitions =
        {
            .in_context = JS_CLR_REGISTER_LIST(in_context),
            .in_block = JS_CLR_REGISTER_LIST(in_block),
            .in_helper = JS_CLR_REGISTER_LIST(in_helper),
            .returned = JS_CLR_REGISTER_LIST(returned),
            .context_registers = 8,
            .context_sp = 256,
            .context_pc = 264,
            .block_pc = 8,
            .block_size = 176,
            .throw_context = 192,
            .throw_pointers = 24,
            .throw_first = JS_ARM64_X19,
            .helper_pc = 224,
            .helper_pointers = 136,
            .helper_is_filled = 240,
            .helper_own_sp = 248,
            .hijack_returned = 96,
            .hijack_size = 192,
        },
    .find_precode = find_precode,
    .repair = repair,
};
