#include "target/cfi_rule.h"

#include <dwarf.h>

/* Expressions are reduced to a base plus a constant, perhaps dereferenced once. That covers what
 * compilers and libc write: signal frames, PLTs and realigned stacks. */
enum { CONSTANT = 0xfe, STACK_DEPTH = 8 };

typedef struct term {
    uint8_t base;
    bool loaded;
    uint64_t offset;
} term;

typedef struct evaluation {
    term stack[STACK_DEPTH];
    size_t depth;
} evaluation;

static bool push(evaluation *state, uint64_t base, uint64_t offset) {
    if (state->depth == STACK_DEPTH || base > JS_BASE_CFA)
        return false;
    state->stack[state->depth++] = (term){base, false, offset};
    return true;
}

static bool combine(evaluation *state, uint8_t operation) {
    if (state->depth < 2)
        return false;
    term right = state->stack[--state->depth], *left = &state->stack[state->depth - 1];
    if (right.base != CONSTANT || right.loaded || left->loaded ||
        (operation != DW_OP_plus && operation != DW_OP_minus && left->base != CONSTANT))
        return false;
    switch (operation) {
    case DW_OP_plus:
        left->offset += right.offset;
        return true;
    case DW_OP_minus:
        left->offset -= right.offset;
        return true;
    case DW_OP_and:
        left->offset &= right.offset;
        return true;
    case DW_OP_ge:
        left->offset = left->offset >= right.offset;
        return true;
    case DW_OP_shl:
        left->offset <<= right.offset & 63;
        return true;
    default:
        return false;
    }
}

static bool execute(evaluation *state, const Dwarf_Op *op, const js_cpu *cpu, uint64_t pc) {
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return push(state, CONSTANT, op->atom - DW_OP_lit0);
    if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        return push(state, CONSTANT, op->number);
    if (op->atom == DW_OP_breg0 + cpu->pc && op->atom <= DW_OP_breg31)
        return push(state, CONSTANT, pc + op->number);
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return push(state, op->atom - DW_OP_breg0, op->number);
    switch (op->atom) {
    case DW_OP_bregx:
        return push(state, op->number, op->number2);
    case DW_OP_call_frame_cfa:
        return push(state, JS_BASE_CFA, 0);
    case DW_OP_plus_uconst:
        return push(state, CONSTANT, op->number) && combine(state, DW_OP_plus);
    case DW_OP_deref:
        if (!state->depth || state->stack[state->depth - 1].loaded)
            return false;
        state->stack[state->depth - 1].loaded = true;
        return true;
    default:
        return combine(state, op->atom);
    }
}

/* What cannot be reduced becomes JS_PLACE_UNKNOWN. */
static js_place reduce(const Dwarf_Op *ops, size_t count, bool gives_value, const js_cpu *cpu, uint64_t pc) {
    if (count == 1 && ops[0].atom == DW_OP_regx && ops[0].number < JS_REGISTER_LIMIT)
        return (js_place){.kind = JS_PLACE_VALUE, .base = ops[0].number};
    if (count && ops[count - 1].atom == DW_OP_stack_value) {
        gives_value = true;
        count--;
    }
    evaluation state = {0};
    for (size_t i = 0; i < count; i++)
        if (!execute(&state, &ops[i], cpu, pc))
            return (js_place){0};
    term result = state.stack[state.depth ? state.depth - 1 : 0];
    if (!state.depth || result.base == CONSTANT || (result.loaded && !gives_value) ||
        (int64_t)result.offset != (int32_t)result.offset)
        return (js_place){0};
    return (js_place){.kind = gives_value && !result.loaded ? JS_PLACE_VALUE : JS_PLACE_MEMORY,
                      .base = result.base,
                      .offset = (int32_t)result.offset};
}

bool js_rule_from_cfi(Dwarf_Frame *frame, const js_cpu *cpu, uint64_t pc, js_rule *rule) {
    *rule = (js_rule){0};
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame) < 0 ||
        dwarf_frame_cfa(frame, &ops, &count) != 0)
        return false;
    rule->cfa = reduce(ops, count, true, cpu, pc);
    for (unsigned number = 0; number < cpu->register_count; number++) {
        Dwarf_Op storage[3];
        bool is_return = number == cpu->return_column;
        bool matters = is_return || rule->is_signal_frame || (cpu->preserved >> number & 1);
        if (!matters || number == cpu->sp || dwarf_frame_register(frame, (int)number, storage, &ops, &count))
            continue;
        /* libdw's x86-64 defaults call rbx undefined, so that is believed only of the return address. */
        if (count == 0 && !(is_return && ops))
            continue;
        js_place place = reduce(ops, count, false, cpu, pc);
        place.number = number;
        if ((is_return && count && place.kind == JS_PLACE_UNKNOWN) || !js_rule_save(rule, place))
            return false;
    }
    return rule->cfa.kind != JS_PLACE_UNKNOWN;
}
