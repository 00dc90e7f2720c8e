#include "unwind/follow.h"

#include "isa/x64_zydis.h"

enum { INSTRUCTION_LIMIT = 200, EXIT_INSTRUCTION_LIMIT = 64, BRANCH_LIMIT = 8 };
enum { WORD = 8, DEPTH_LIMIT = 1 << 24 };

typedef struct path {
    js_target *target;
    js_registers values; /* those that can still be told, for the targets of indirect jumps */
    int32_t sp;          /* relative to the real one */
    js_rule rule;        /* the pops so far, relative to the real sp */
    bool has_stored;     /* so what it pops may not be on the stack yet */
} path;

static bool value_of(path *self, const ZydisDecodedInstruction *instruction,
                     const ZydisDecodedOperand *operand, uint64_t *value) {
    uint64_t pc = self->values.values[JS_X64_RIP];
    ZyanU64 address;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        int number = js_x64_operand_register(operand);
        if (number < 0 || operand->size != 64 || !js_register_known(&self->values, number))
            return false;
        *value = self->values.values[number];
        return true;
    }
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !operand->imm.is_relative) {
        *value = operand->imm.value.u;
        return true;
    }
    if (ZYAN_FAILED(ZydisCalcAbsoluteAddress(instruction, operand, pc, &address)))
        return false;
    *value = address;
    return operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ||
           js_target_read_u64(self->target, address, value, NULL);
}

static void pop(path *self, const ZydisDecodedOperand *operand) {
    int number = js_x64_operand_register(operand);
    if (number >= 0 && (js_cpu_x64.preserved >> number & 1) && self->sp >= 0 && !self->has_stored)
        js_rule_save(&self->rule, (js_place){number, JS_PLACE_MEMORY, JS_X64_RSP, self->sp});
    if (number >= 0)
        self->values.known &= ~(UINT64_C(1) << number);
    self->sp += WORD;
}

static bool adjust_sp(path *self, const ZydisDecodedInstruction *instruction,
                      const ZydisDecodedOperand *source) {
    int64_t change;
    bool is_immediate = source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_ADD && is_immediate)
        change = source->imm.value.s;
    else if (instruction->mnemonic == ZYDIS_MNEMONIC_SUB && is_immediate)
        change = -source->imm.value.s;
    else if (instruction->mnemonic == ZYDIS_MNEMONIC_LEA && source->mem.base == ZYDIS_REGISTER_RSP &&
             source->mem.index == ZYDIS_REGISTER_NONE)
        change = source->mem.disp.value;
    else
        return false;
    if (llabs(self->sp + change) > DEPTH_LIMIT)
        return false;
    self->sp += (int32_t)change;
    return true;
}

/* False if the instruction does something to rsp that cannot be told. */
static bool execute(path *self, const ZydisDecodedInstruction *instruction,
                    const ZydisDecodedOperand *operands) {
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_PUSHFQ:
        self->sp -= WORD;
        self->has_stored |= self->sp >= 0;
        return true;
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_POPFQ:
        pop(self, &operands[0]);
        return true;
    case ZYDIS_MNEMONIC_CALL:
        self->values.known &= js_cpu_x64.preserved | 1 << JS_X64_RIP;
        return true;
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return false;
    default:
        break;
    }
    uint64_t moved = 0;
    bool is_known_move = instruction->mnemonic == ZYDIS_MNEMONIC_MOV && operands[0].size == 64 &&
                         value_of(self, instruction, &operands[1], &moved);
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        bool is_written = operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                          (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
        self->has_stored |=
            operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) &&
            (operands[i].mem.base == ZYDIS_REGISTER_RSP || operands[i].mem.base == ZYDIS_REGISTER_RBP);
        int number = is_written ? js_x64_operand_register(&operands[i]) : -1;
        if (number == JS_X64_RSP)
            return adjust_sp(self, instruction, &operands[1]);
        if (number >= 0 && is_known_move)
            js_register_set(&self->values, number, moved);
        else if (number >= 0)
            self->values.known &= ~(UINT64_C(1) << number);
    }
    return true;
}

/* Restates `reached`, which holds at the end of the path, in terms of the registers at its start. */
static bool conclude(const path *self, const js_rule *reached, js_rule *rule) {
    if (reached->cfa.kind != JS_PLACE_VALUE || reached->cfa.base != JS_X64_RSP)
        return false;
    int64_t cfa = (int64_t)self->sp + reached->cfa.offset;
    if (cfa < WORD || cfa > DEPTH_LIMIT)
        return false;
    *rule = (js_rule){.cfa = js_cfa_from(JS_X64_RSP, (int32_t)cfa)};
    for (unsigned i = 0; i < self->rule.save_count; i++)
        js_rule_save(
            rule, js_saved_at_cfa(self->rule.saves[i].number, self->rule.saves[i].offset - rule->cfa.offset));
    /* What the path has yet to push is still in its register. */
    for (unsigned i = 0; i < reached->save_count; i++)
        if (reached->saves[i].base == JS_BASE_CFA && cfa + reached->saves[i].offset >= 0)
            js_rule_save(rule, reached->saves[i]);
    return js_rule_place(rule, JS_X64_RIP);
}

typedef struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} decoded;

static bool decode(const path *self, decoded *result) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    size_t size = js_target_read_some(self->target, self->values.values[JS_X64_RIP], bytes, sizeof bytes);
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, bytes, size, &result->instruction, result->operands));
}

/* Conditional branches that were not taken, to try if a path leads nowhere. */
typedef struct search {
    path untried[BRANCH_LIMIT];
    size_t untried_count;
    bool crosses_calls;
    unsigned budget;
    js_rule_finder *find; /* NULL for a search that must leave no doubt */
    void *context;
} search;

static bool follow_path(search *state, path self, js_rule *rule) {
    const js_rule at_entry = js_rule_at_entry(&js_cpu_x64);
    uint64_t *pc = &self.values.values[JS_X64_RIP], destination;
    decoded next;
    for (bool has_popped = false; state->budget && decode(&self, &next); state->budget--) {
        ZydisMnemonic mnemonic = next.instruction.mnemonic;
        ZydisInstructionCategory category = next.instruction.meta.category;
        bool is_branch = category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR;
        bool has_destination =
            is_branch && value_of(&self, &next.instruction, &next.operands[0], &destination);
        if (mnemonic == ZYDIS_MNEMONIC_RET)
            return conclude(&self, &at_entry, rule);
        /* A jump whose target cannot be told is a tail call in a stub, but may be a switch elsewhere, unless
         * it follows a pop or has the prefix that marks an epilog. */
        if (mnemonic == ZYDIS_MNEMONIC_JMP && !has_destination)
            return (state->find || has_popped || next.instruction.raw.rex.W) &&
                   conclude(&self, &at_entry, rule);
        if (mnemonic == ZYDIS_MNEMONIC_JMP) {
            const js_rule *reached = state->find ? state->find(state->context, destination) : NULL;
            if (reached)
                return conclude(&self, reached, rule);
            *pc = destination;
            continue;
        }
        if ((mnemonic == ZYDIS_MNEMONIC_CALL && !state->crosses_calls) ||
            !execute(&self, &next.instruction, next.operands))
            return false;
        if (has_destination && state->untried_count < BRANCH_LIMIT) {
            state->untried[state->untried_count] = self;
            state->untried[state->untried_count++].values.values[JS_X64_RIP] = destination;
        }
        has_popped = mnemonic == ZYDIS_MNEMONIC_POP;
        *pc += next.instruction.length;
    }
    return false;
}

static bool follow(search *state, path start, js_rule *rule) {
    start.values.known &= ~(UINT64_C(1) << JS_X64_RSP);
    state->untried[state->untried_count++] = start;
    for (size_t i = 0; i < state->untried_count; i++)
        if (follow_path(state, state->untried[i], rule))
            return true;
    return false;
}

bool js_x64_follow(js_target *target, const js_registers *registers, js_rule_finder *find, void *context,
                   js_rule *rule) {
    search state = {.budget = INSTRUCTION_LIMIT, .crosses_calls = true, .find = find, .context = context};
    return follow(&state, (path){.target = target, .values = *registers}, rule);
}

bool js_x64_follow_to_exit(js_target *target, uint64_t pc, bool crosses_calls, js_rule *rule) {
    search state = {.budget = EXIT_INSTRUCTION_LIMIT, .crosses_calls = crosses_calls};
    path start = {.target = target};
    js_register_set(&start.values, JS_X64_RIP, pc);
    return follow(&state, start, rule);
}
