#include "shadow_stack.h"

#include <err.h>

enum { WORD = 8, LONGEST_INSTRUCTION = 15, ARM64_INSTRUCTION = 4 };
/* Addresses further apart than this are on different stacks. */
enum { STACK_SPAN = 16 << 20 };

void shadow_push(shadow_stack *shadow, const js_registers *caller) {
    if (!js_vector_push(&shadow->callers, *caller))
        errx(2, "out of memory");
}

/* False if one is on the stack for signal handlers, say. */
static bool on_same_stack(uint64_t a, uint64_t b) {
    return (a < b ? b - a : a - b) < STACK_SPAN;
}

static void push_return(shadow_stack *shadow, uint64_t pc, uint64_t sp) {
    js_registers caller = shadow->thread->registers;
    js_register_set(&caller, shadow->thread->cpu->pc, pc);
    js_register_set(&caller, shadow->thread->cpu->sp, sp);
    shadow_push(shadow, &caller);
}

/* How many callers are still waiting, when their callee's sp is `sp`. */
static size_t count_above(const shadow_stack *shadow, uint64_t sp) {
    size_t count = shadow->callers.count;
    for (; count > 0; count--) {
        uint64_t caller_sp = sp_of(shadow->thread, &shadow->callers.items[count - 1]);
        if (on_same_stack(caller_sp, sp) && caller_sp > sp)
            break;
    }
    return count;
}

void shadow_abandon_for(shadow_stack *shadow, const js_registers *resumed) {
    shadow->callers.count = count_above(shadow, sp_of(shadow->thread, resumed));
    shadow_push(shadow, resumed);
}

typedef struct position {
    uint64_t pc, sp;
} position;

static position position_of(const shadow_stack *shadow, const js_registers *registers) {
    return (position){pc_of(shadow->thread, registers), sp_of(shadow->thread, registers)};
}

static bool follows_on_x64(uint64_t address, uint64_t instruction) {
    return address - instruction - 1 < LONGEST_INSTRUCTION;
}

/* Whether the instruction before `return_address` is a direct call to `callee`. */
static bool is_x64_call(const tracee *thread, uint64_t return_address, uint64_t callee) {
    enum { CALL = 0xe8, CALL_SIZE = 5 };
    uint64_t code = tracee_read_word(thread, return_address - CALL_SIZE);
    return (uint8_t)code == CALL && return_address + (int32_t)(code >> 8) == callee;
}

static bool follow_x64(shadow_stack *shadow, position before, position after, position top) {
    bool jumped = !follows_on_x64(after.pc, before.pc);
    uint64_t top_word = after.sp == before.sp ? 0 : tracee_read_word(shadow->thread, after.sp);
    if (after.sp == before.sp - WORD && follows_on_x64(top_word, before.pc) && top_word != after.pc) {
        push_return(shadow, top_word, before.sp);
        return true;
    }
    shadow->in_transit &= !jumped;
    if (after.sp == before.sp || count_above(shadow, after.sp) == shadow->callers.count)
        return false;

    if (after.sp == top.sp && after.pc == top.pc) {
        shadow->callers.count--;
    } else if (after.sp == top.sp && before.sp == top.sp - WORD) {
        shadow->diverted_returns++;
    } else {
        /* A jump to another frame may reuse the slot of that frame's last call, but the call is over. */
        shadow->callers.count = count_above(shadow, after.sp + WORD);
        shadow->in_transit = !jumped;
    }
    /* .NET leaves the signal stack by setting up a call that it does not execute. */
    if (!on_same_stack(before.sp, after.sp) && is_x64_call(shadow->thread, top_word, after.pc))
        push_return(shadow, top_word, after.sp + WORD);
    return false;
}

static bool is_arm64_call(const tracee *thread, uint64_t return_address, uint64_t callee) {
    enum { BRANCH_AND_LINK = 0x25, OFFSET_BITS = 26 };
    uint64_t call = return_address - ARM64_INSTRUCTION;
    uint32_t word = tracee_read_word(thread, call), words_away = (callee - call) / ARM64_INSTRUCTION;
    return word >> OFFSET_BITS == BRANCH_AND_LINK && (word - words_away) % (1U << OFFSET_BITS) == 0;
}

static bool follow_arm64(shadow_stack *shadow, position before, position after, position top) {
    const uint32_t return_instruction = 0xd65f03c0;
    uint64_t link = shadow->thread->registers.values[JS_ARM64_LR];
    bool jumped = after.pc != before.pc + ARM64_INSTRUCTION;
    if (jumped && link == before.pc + ARM64_INSTRUCTION) {
        push_return(shadow, link, after.sp);
        return true;
    }
    if (shadow->in_transit) {
        shadow->in_transit = !jumped;
        /* .NET leaves the signal stack by setting up a call that it does not execute. */
        if (jumped && is_arm64_call(shadow->thread, link, after.pc))
            push_return(shadow, link, after.sp);
    } else if (after.sp == top.sp && after.pc == top.pc) {
        shadow->callers.count--;
    } else if (after.sp > top.sp || !on_same_stack(after.sp, top.sp)) {
        shadow->callers.count = count_above(shadow, after.sp);
        shadow->in_transit = !jumped;
    } else if (after.sp == top.sp &&
               (uint32_t)tracee_read_word(shadow->thread, before.pc) == return_instruction) {
        shadow->diverted_returns++;
    }
    return false;
}

bool shadow_follow(shadow_stack *shadow, const js_registers *before) {
    if (!shadow->callers.count)
        errx(2, "the shadow stack is empty");
    return (shadow->thread->cpu == &js_cpu_x64 ? follow_x64 : follow_arm64)(
        shadow, position_of(shadow, before), position_of(shadow, &shadow->thread->registers),
        position_of(shadow, &shadow->callers.items[shadow->callers.count - 1]));
}

void shadow_follow_signal(shadow_stack *shadow, const js_registers *before) {
    const uint64_t *values = shadow->thread->registers.values;
    shadow_push(shadow, before);
    if (shadow->thread->cpu == &js_cpu_x64) {
        push_return(shadow, tracee_read_word(shadow->thread, values[JS_X64_RSP]), values[JS_X64_RSP] + WORD);
        return;
    }
    /* qemu has run the handler's first instruction, but its second argument is where sp was. */
    push_return(shadow, values[JS_ARM64_LR], values[1]);
}
