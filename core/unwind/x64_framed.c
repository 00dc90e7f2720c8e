#include "unwind/x64_framed.h"

#include "isa/instruction.h"
#include "support/map.h"

enum { WORD = 8, SEARCH_LIMIT = 8192 /* instructions */, FUNCTION_LIMIT = 64 << 10, WINDOW = 2048 };
enum { PUSH = 0x50, POP_RBP = 0x5d, LEAVE = 0xc9, REX_B = 0x41, REGISTER_BITS = 7 };

/* push rbp; mov rbp, rsp */
static const uint8_t prolog[] = {0x55, 0x48, 0x89, 0xe5};

typedef enum frame_state { UNDECIDED, WITHOUT_FRAME, WITH_FRAME } frame_state;

typedef struct search {
    js_target *target;
    js_rule_finder *find;
    void *context;
    js_decoder *decoder;
    js_map seen;
    JS_VECTOR(uint64_t) leads;
} search;

static void search_deinit(search *self) {
    js_decoder_destroy(self->decoder);
    js_map_deinit(&self->seen);
    free(self->leads.items);
}

static frame_state follow_lead(search *self, uint64_t address) {
    uint8_t code[JS_INSTRUCTION_LIMIT];
    js_instruction instruction;
    if (self->find(self->context, address))
        return WITHOUT_FRAME;
    while (self->seen.count < SEARCH_LIMIT && !js_map_get(&self->seen, address) &&
           js_map_put(&self->seen, address, self)) {
        js_bytes bytes = {code, js_target_read_some(self->target, address, code, sizeof code)};
        if (bytes.size < sizeof prolog || !js_decode(self->decoder, bytes, address, &instruction))
            break;
        if (instruction.flow == JS_FLOW_RETURN || memcmp(code, prolog, sizeof prolog) == 0)
            return WITHOUT_FRAME;
        const js_operand *destination =
            instruction.flow == JS_FLOW_NEXT ? NULL : js_instruction_target(&instruction);
        /* A jump through a register is a tail call only at the end of an epilog. */
        bool is_switch = destination && destination->kind == JS_OPERAND_REGISTER &&
                         js_peek_u8(&(js_peek){.target = self->target}, address - 1) != POP_RBP;
        if (is_switch || instruction.flow == JS_FLOW_CALL || code[0] == POP_RBP || code[0] == LEAVE)
            return WITH_FRAME;
        if (destination && destination->kind == JS_OPERAND_TARGET &&
            !js_vector_push(&self->leads, destination->value))
            break;
        if (js_instruction_ends_run(&instruction))
            break;
        address += instruction.size;
    }
    return UNDECIDED;
}

/* Every path from an instruction agrees on whether the frame stands, so the first that shows it decides. */
static frame_state state_at(search *self, uint64_t pc) {
    frame_state state = self->decoder ? follow_lead(self, pc) : UNDECIDED;
    while (state == UNDECIDED && self->leads.count)
        state = follow_lead(self, self->leads.items[--self->leads.count]);
    return state;
}

static bool find_prolog(js_target *target, uint64_t pc, uint64_t *start) {
    uint8_t code[WINDOW];
    for (uint64_t end = pc; pc - end < FUNCTION_LIMIT; end -= sizeof code - sizeof prolog) {
        if (!js_target_read(target, end - sizeof code, code, sizeof code, NULL))
            break;
        for (size_t offset = sizeof code - sizeof prolog + 1; offset-- > 0;)
            if (code[offset] == prolog[0] && memcmp(code + offset, prolog, sizeof prolog) == 0) {
                *start = end - sizeof code + offset;
                return true;
            }
    }
    return false;
}

/* An epilog leaves the saved registers where they are, and signals keep clear of them. */
static void add_pushes(js_target *target, uint64_t address, uint64_t pc, js_rule *rule) {
    js_peek peek = {.target = target};
    for (int32_t offset = -3 * WORD; address < pc; offset -= WORD) {
        bool is_extended = js_peek_u8(&peek, address) == REX_B;
        uint8_t opcode = js_peek_u8(&peek, address + is_extended);
        unsigned number = js_x64_from_encoding[is_extended << 3 | (opcode & REGISTER_BITS)];
        if ((opcode & ~REGISTER_BITS) != PUSH || !(js_cpu_x64.preserved >> number & 1) ||
            js_rule_place(rule, number))
            return;
        js_rule_save(rule, js_saved_at_cfa(number, offset));
        address += 1 + is_extended;
    }
}

bool js_x64_framed_rule(js_target *target, uint64_t pc, bool is_interrupted, js_rule_finder *find,
                        void *context, js_rule *rule) {
    uint8_t around[sizeof prolog];
    *rule = js_rule_at_entry(&js_cpu_x64);
    bool is_half_made = is_interrupted && js_target_read(target, pc - 1, around, sizeof around, NULL) &&
                        memcmp(around, prolog, sizeof prolog) == 0;
    if (is_interrupted && !is_half_made) {
        JS_CLEANUP(search_deinit)
        search self = {.target = target,
                       .find = find,
                       .context = context,
                       .decoder = js_decoder_create(JS_ISA_X64, NULL)};
        frame_state state = state_at(&self, pc);
        if (state != WITH_FRAME)
            return state == WITHOUT_FRAME;
    }
    rule->cfa = js_cfa_from(is_half_made ? JS_X64_RSP : JS_X64_RBP, 2 * WORD);
    js_rule_save(rule, js_saved_at_cfa(JS_X64_RBP, -2 * WORD));
    uint64_t start = pc;
    if (!is_half_made && !find_prolog(target, pc, &start))
        return false;
    add_pushes(target, start + sizeof prolog, pc, rule);
    return true;
}
