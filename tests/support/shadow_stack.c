#include "shadow_stack.h"

#include <err.h>

enum { WORD = 8, LONGEST_INSTRUCTION = 15 };
/* Addresses further apart than this are on different stacks. */
enum { STACK_SPAN = 16 << 20 };

void shadow_push(shadow_stack *shadow, const js_registers *caller) {
    if (!js_vector_push(&shadow->callers, *caller))
        errx(2, "out of memory");
}

static bool follows(uint64_t address, const js_registers *instruction) {
    return address - pc_of(instruction) - 1 < LONGEST_INSTRUCTION;
}

bool on_same_stack(uint64_t a, uint64_t b) {
    return (a < b ? b - a : a - b) < STACK_SPAN;
}

void shadow_push_return(shadow_stack *shadow, const js_registers *callee, uint64_t return_address) {
    js_registers caller = *callee;
    js_register_set(&caller, JS_X64_RIP, return_address);
    js_register_set(&caller, JS_X64_RSP, sp_of(callee) + WORD);
    shadow_push(shadow, &caller);
}

/* How many callers are still waiting, when their callee's sp is `sp`. */
static size_t count_above(const shadow_stack *shadow, uint64_t sp) {
    size_t count = shadow->callers.count;
    for (; count > 0; count--) {
        uint64_t caller_sp = sp_of(&shadow->callers.items[count - 1]);
        if (on_same_stack(caller_sp, sp) && caller_sp > sp)
            break;
    }
    return count;
}

void shadow_abandon_for(shadow_stack *shadow, const js_registers *resumed) {
    shadow->callers.count = count_above(shadow, sp_of(resumed));
    shadow_push(shadow, resumed);
}

bool shadow_follow(shadow_stack *shadow, const js_registers *before, const js_registers *after,
                   uint64_t top_word) {
    bool jumped = !follows(pc_of(after), before);
    if (sp_of(after) == sp_of(before) - WORD && follows(top_word, before) && top_word != pc_of(after)) {
        shadow_push_return(shadow, after, top_word);
        return true;
    }
    shadow->in_transit &= !jumped;
    size_t count = shadow->callers.count;
    if (sp_of(after) == sp_of(before) || count_above(shadow, sp_of(after)) == count)
        return false;

    const js_registers *top = &shadow->callers.items[count - 1];
    if (sp_of(after) == sp_of(top) && pc_of(after) == pc_of(top)) {
        shadow->callers.count--;
    } else if (sp_of(after) == sp_of(top) && sp_of(before) == sp_of(top) - WORD) {
        shadow->diverted_returns++;
    } else {
        /* A jump to another frame may reuse the slot of that frame's last call, but the call is over. */
        shadow->callers.count = count_above(shadow, sp_of(after) + WORD);
        shadow->in_transit = !jumped;
    }
    return false;
}

void shadow_follow_signal(shadow_stack *shadow, const js_registers *before, const js_registers *after,
                          uint64_t top_word) {
    shadow_push(shadow, before);
    shadow_push_return(shadow, after, top_word);
}
