/* Each register is tracked as a place: what it held at the start plus a constant, or a word of the stack. */
#include "isa/arm64_encoding.h"
#include "unwind/follow.h"

enum { INSTRUCTION_LIMIT = 200, EXIT_INSTRUCTION_LIMIT = 96, BRANCH_LIMIT = 8, STORE_LIMIT = 48 };
enum { WORD = 8, DEPTH_LIMIT = 1 << 24, ZERO_REGISTER = 31 };

typedef struct store {
    js_place address, value;
} store;

typedef struct path {
    uint64_t pc;
    js_place values[JS_ARM64_PC];
    store stores[STORE_LIMIT];
    size_t store_count;
    bool has_popped;
} path;

static const js_place unknown = {.kind = JS_PLACE_UNKNOWN};

static js_place plus(js_place value, int64_t change) {
    change += value.offset;
    bool is_known = value.kind == JS_PLACE_VALUE && llabs(change) <= DEPTH_LIMIT;
    return is_known ? js_cfa_from(value.base, (int32_t)change) : unknown;
}

/* Only the stack holds anything that a caller needs. */
static bool is_on_stack(js_place address) {
    return address.kind == JS_PLACE_VALUE && (address.base == JS_ARM64_SP || address.base == JS_ARM64_FP);
}

static js_place load(const path *self, js_place address) {
    if (!is_on_stack(address))
        return unknown;
    for (size_t i = self->store_count; i--;)
        if (js_place_equal(self->stores[i].address, address))
            return self->stores[i].value;
    bool is_below_sp = address.base == JS_ARM64_SP && address.offset < 0;
    return is_below_sp ? unknown : (js_place){0, JS_PLACE_MEMORY, address.base, address.offset};
}

static void write_register(path *self, unsigned number, js_place value) {
    if (number != ZERO_REGISTER)
        self->values[number] = value;
}

typedef struct transfer {
    unsigned registers[2], count;
    int32_t offset, advance; /* of the address, and of the base afterwards */
    bool is_load, is_general, is_word;
} transfer;

/* Loads and stores at a base plus a constant, of one register or of a pair. */
static bool decode_transfer(uint32_t word, transfer *result) {
    enum { AFTER = 1, BEFORE = 3 };
    unsigned size = js_arm64_field(word, 30, 2), indexing = 0;
    bool is_vector = js_arm64_field(word, 26, 1);
    *result = (transfer){.registers = {js_arm64_rd(word), js_arm64_field(word, 10, 5)},
                         .count = 1,
                         .is_load = js_arm64_field(word, 22, is_vector ? 1 : 2),
                         .is_general = !is_vector,
                         .is_word = !is_vector && size == 3};
    if ((word & 0x3a000000) == 0x28000000) {
        result->count = 2;
        result->is_load = js_arm64_field(word, 22, 1);
        result->is_word = !is_vector && size == 2;
        result->offset = js_arm64_signed_field(word, 15, 7) * (4 << (is_vector ? size : size / 2));
        indexing = js_arm64_field(word, 23, 2);
    } else if ((word & 0x3b000000) == 0x39000000) {
        result->offset = (int32_t)(js_arm64_field(word, 10, 12) << size);
    } else if ((word & 0x3b200000) == 0x38000000) {
        result->offset = js_arm64_signed_field(word, 12, 9);
        indexing = js_arm64_field(word, 10, 2);
    } else {
        return false;
    }
    result->advance = indexing == AFTER || indexing == BEFORE ? result->offset : 0;
    result->offset = indexing == AFTER ? 0 : result->offset;
    return true;
}

static bool perform_transfer(path *self, unsigned base, const transfer *what) {
    js_place start = self->values[base];
    self->values[base] = what->advance ? plus(start, what->advance) : start;
    for (unsigned i = 0; what->is_general && i < what->count; i++) {
        unsigned number = what->registers[i];
        js_place address = what->is_word ? plus(start, what->offset + (int32_t)i * WORD) : unknown;
        if (what->is_load)
            write_register(self, number, load(self, address));
        else if (is_on_stack(address) && self->store_count == STORE_LIMIT)
            return false;
        else if (is_on_stack(address))
            self->stores[self->store_count++] =
                (store){address, number == ZERO_REGISTER ? unknown : self->values[number]};
    }
    return true;
}

/* Any instruction but a branch. False if it cannot be followed. */
static bool execute(path *self, uint32_t word) {
    unsigned written = js_arm64_rd(word), source = js_arm64_rn(word);
    transfer what;
    if (decode_transfer(word, &what))
        return perform_transfer(self, source, &what);
    if ((word & 0xbf800000) == 0x91000000) { /* add or sub xd, xn, #constant */
        int64_t amount = (int64_t)js_arm64_field(word, 10, 12) << 12 * js_arm64_field(word, 22, 1);
        self->values[written] = plus(self->values[source], js_arm64_field(word, 30, 1) ? -amount : amount);
    } else if ((word & 0xffe0ffe0) == 0xaa0003e0) { /* mov xd, xm */
        source = js_arm64_field(word, 16, 5);
        write_register(self, written, source == ZERO_REGISTER ? unknown : self->values[source]);
    } else if ((word & 0xbfe00000) == 0x8b200000 || (word & 0xff800000) == 0x92000000) {
        self->values[written] = unknown; /* the other add, sub and `and` that can write sp */
    } else if (js_arm64_is_trap(word)) {
        return false;
    } else if ((word & 0x1c000000) == 0x10000000 || js_arm64_is_literal_load(word) ||
               ((word & 0x0e000000) == 0x0a000000 && (word & 0x1fe00000) != 0x1a400000) ||
               (word & 0x3f600c00) == 0x38600800) {
        write_register(self, written, unknown); /* arithmetic but ccmp, and the other loads */
    }
    return true;
}

static js_place evaluate(const path *self, js_place place, js_place cfa) {
    if (place.kind == JS_PLACE_UNKNOWN || (place.base >= JS_ARM64_PC && place.base != JS_BASE_CFA))
        return unknown;
    js_place address = plus(place.base == JS_BASE_CFA ? cfa : self->values[place.base], place.offset);
    return place.kind == JS_PLACE_MEMORY ? load(self, address) : address;
}

/* Restates `reached`, which holds at the end of the path, in terms of the registers at its start. */
static bool conclude(const path *self, const js_rule *reached, js_place return_address, js_rule *rule) {
    js_place cfa = evaluate(self, reached->cfa, unknown);
    if (!is_on_stack(cfa) || cfa.offset < 0 || reached->is_signal_frame)
        return false;
    *rule = (js_rule){.cfa = cfa};
    for (unsigned number = JS_ARM64_X19; number <= JS_ARM64_LR; number++) {
        const js_place *saved = js_rule_place(reached, number);
        js_place place = saved                   ? evaluate(self, *saved, cfa)
                         : number == JS_ARM64_LR ? return_address
                                                 : self->values[number];
        if (number == JS_ARM64_LR && place.kind == JS_PLACE_UNKNOWN)
            return false;
        if (place.kind == JS_PLACE_MEMORY && place.base == cfa.base)
            place = js_saved_at_cfa(0, place.offset - cfa.offset);
        if (!js_place_equal(place, js_cfa_from(number, 0)))
            js_rule_save(rule, (js_place){number, place.kind, place.base, place.offset});
    }
    return true;
}

typedef struct search {
    js_target *target;
    path untried[BRANCH_LIMIT]; /* conditional branches that were not taken, to try if a path leads nowhere */
    size_t untried_count;
    bool crosses_calls;
    unsigned budget;
    js_rule_finder *find; /* NULL for a search that must leave no doubt */
    void *context;
} search;

/* 0 for any other instruction. */
static int32_t conditional_offset(uint32_t word) {
    if ((word & 0xff000010) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
        return js_arm64_literal_offset(word);
    bool tests_bit = (word & 0x7e000000) == 0x36000000;
    return tests_bit ? js_arm64_signed_field(word, 5, 14) * JS_ARM64_INSTRUCTION_SIZE : 0;
}

static void forget_scratch_registers(path *self) {
    for (unsigned number = 0; number < JS_ARM64_X19; number++)
        self->values[number] = unknown;
    self->values[JS_ARM64_LR] = unknown;
}

/* A search that must leave no doubt accepts no register that was loaded from elsewhere than the stack. */
static bool is_certain(const js_rule *rule) {
    for (unsigned i = 0; i < rule->save_count; i++)
        if (rule->saves[i].kind == JS_PLACE_UNKNOWN)
            return false;
    return true;
}

static bool follow_path(search *state, path *self, js_rule *rule) {
    const js_rule at_entry = js_rule_at_entry(&js_cpu_arm64);
    js_peek peek = {.target = state->target};
    for (; state->budget; state->budget--) {
        uint32_t word = js_peek_u32(&peek, self->pc);
        js_place sp = self->values[JS_ARM64_SP], link = self->values[JS_ARM64_LR];
        if ((word & 0xfffffc1f) == 0xd65f0000) /* ret xn */
            return conclude(self, &at_entry, self->values[js_arm64_rn(word)], rule);
        if ((word & 0xfffffbff) == 0xd65f0bff) /* retaa, retab */
            return conclude(self, &at_entry, link, rule);
        /* This is a tail call in a stub, but may be a switch elsewhere, unless it follows an epilog. */
        if (js_arm64_is_register_jump(word))
            return (state->find || self->has_popped) && conclude(self, &at_entry, link, rule);
        if (js_arm64_is_jump(word)) {
            self->pc += js_arm64_jump_offset(word);
            const js_rule *reached = state->find ? state->find(state->context, self->pc) : NULL;
            if (reached)
                return conclude(self, reached, link, rule);
            continue;
        }
        if (js_arm64_is_call(word) || (word & 0xfffffc1f) == 0xd63f0000) { /* bl, blr */
            if (!state->crosses_calls)
                return false;
            forget_scratch_registers(self);
        } else if (!execute(self, word)) {
            return false;
        }
        if (conditional_offset(word) && state->untried_count < BRANCH_LIMIT) {
            state->untried[state->untried_count] = *self;
            state->untried[state->untried_count++].pc += conditional_offset(word);
        }
        self->has_popped |= self->values[JS_ARM64_SP].offset > sp.offset;
        self->pc += JS_ARM64_INSTRUCTION_SIZE;
    }
    return false;
}

static void start_path(path *self, uint64_t pc) {
    self->pc = pc;
    self->store_count = 0;
    for (unsigned number = 0; number < JS_COUNT(self->values); number++)
        self->values[number] = js_cfa_from(number, 0);
}

static bool follow(search *state, uint64_t pc, js_rule *rule) {
    path *start = &state->untried[state->untried_count++];
    /* The instruction before may be the one that ended an epilog. */
    start_path(start, pc);
    execute(start, js_peek_u32(&(js_peek){.target = state->target}, pc - JS_ARM64_INSTRUCTION_SIZE));
    start->has_popped = start->values[JS_ARM64_SP].offset > 0;
    start_path(start, pc);
    for (size_t i = 0; pc % JS_ARM64_INSTRUCTION_SIZE == 0 && i < state->untried_count; i++)
        if (follow_path(state, &state->untried[i], rule) && (state->find || is_certain(rule)))
            return true;
    return false;
}

/* A PLT's first entry is the one stub that jumps on with something pushed: x16 and the link register. */
static bool first_plt_entry_rule(js_target *target, uint64_t pc, js_rule *rule) {
    enum { LENGTH = 5, PUSHED = 2 * WORD };
    const uint32_t push = 0xa9bf7bf0;
    for (uint64_t done = 0; done < LENGTH; done++)
        if (js_peek_u32(&(js_peek){.target = target}, pc - done * JS_ARM64_INSTRUCTION_SIZE) == push) {
            *rule = (js_rule){.cfa = js_cfa_from(JS_ARM64_SP, done ? PUSHED : 0)};
            return true;
        }
    return false;
}

bool js_arm64_follow(js_target *target, const js_registers *registers, js_rule_finder *find, void *context,
                     js_rule *rule) {
    search state = {target, .crosses_calls = true, .budget = INSTRUCTION_LIMIT, .find = find,
                    .context = context};
    uint64_t pc = registers->values[JS_ARM64_PC];
    return first_plt_entry_rule(target, pc, rule) || follow(&state, pc, rule);
}

bool js_arm64_follow_to_exit(js_target *target, uint64_t pc, bool crosses_calls, js_rule *rule) {
    search state = {target, .crosses_calls = crosses_calls, .budget = EXIT_INSTRUCTION_LIMIT};
    return follow(&state, pc, rule);
}
