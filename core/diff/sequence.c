#include "diff/sequence.h"

#include "support/search.h"

/* An operation is an opcode with its modifiers, or one of these, which no decoder gives. */
#define SPECIAL_OPERATION(number) ((uint64_t)(number) << 48)
#define OPERATION_LOAD SPECIAL_OPERATION(JS_ITEM_CLAUSE + 1)
#define OPERATION_BUILD SPECIAL_OPERATION(JS_ITEM_CLAUSE + 2)

enum { FORM_PLAIN = 0, FORM_IN_FRAME = 4 };

typedef struct builder {
    js_sequence *out;
    js_decoder *decoder;
    const js_cpu *cpu;
    size_t next_reference;
    uint32_t padding;
    bool has_frame_pointer; /* until the prolog sets it up, that register is like any other */
    bool failed;            /* memory ran out */
} builder;

void js_sequence_deinit(js_sequence *sequence) {
    free(sequence->items.items);
    free(sequence->keys.items);
    free(sequence->terms.items);
    free(sequence->targets.items);
    *sequence = (js_sequence){0};
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static js_align_key key_of(const js_item *item, const js_term *terms) {
    uint64_t shape = mix(1, item->operation), substance = 1, placement = 1;
    for (const js_term *term = terms; term < terms + item->term_count; term++) {
        shape = mix(shape, term->form);
        placement =
            mix(placement, term->registers | (term->meaning == JS_MEANS_FRAME ? term->value << 32 : 0));
        if (term->meaning == JS_MEANS_NUMBER)
            substance = mix(substance, term->value);
        else if (term->meaning == JS_MEANS_NAME || term->meaning == JS_MEANS_CALLEE)
            substance = js_hash(term->reference->name, strlen(term->reference->name), substance);
    }
    substance = mix(shape, substance);
    return (js_align_key){(uint32_t)shape, (uint32_t)substance, (uint32_t)mix(substance, placement)};
}

/* Where the next item's terms go. */
static js_term *new_terms(builder *in) {
    js_sequence *out = in->out;
    in->failed |= !js_vector_reserve(&out->terms, out->terms.count + JS_OPERAND_LIMIT);
    return in->failed ? NULL : out->terms.items + out->terms.count;
}

static void add_item(builder *in, js_item item, const js_term *terms) {
    js_sequence *out = in->out;
    item.padding = in->padding;
    item.first_term = out->terms.count;
    in->padding = 0;
    out->terms.count += item.term_count;
    in->failed |= !js_vector_push(&out->items, item) || !js_vector_push(&out->keys, key_of(&item, terms));
}

/* The targets stay offsets until every item is known. */
static void set_labels(builder *in, js_term *term, const uint32_t *offsets, uint32_t count) {
    term->meaning = JS_MEANS_LABELS;
    term->value = in->out->targets.count;
    term->target_count = count;
    for (uint32_t i = 0; i < count; i++)
        in->failed |= !js_vector_push(&in->out->targets, offsets[i]);
}

static const js_reference *reference_at(const builder *in, uint32_t offset, js_reference_place place) {
    const js_body *body = in->out->body;
    for (size_t i = in->next_reference; i < body->reference_count && body->references[i].offset == offset;
         i++)
        if (body->references[i].place == place)
            return &body->references[i];
    return NULL;
}

static void set_meaning_by_reference(builder *in, js_term *term, bool transfers) {
    const js_reference *reference = term->reference;
    switch (reference->kind) {
    case JS_REFERENT_UNKNOWN:
        term->meaning = JS_MEANS_UNKNOWN;
        break;
    case JS_REFERENT_LABEL:
    case JS_REFERENT_TABLE:
        if (reference->target_count)
            set_labels(in, term, reference->targets, reference->target_count);
        else
            term->meaning = JS_MEANS_UNKNOWN;
        break;
    case JS_REFERENT_METHOD:
    case JS_REFERENT_HELPER:
    case JS_REFERENT_NATIVE:
        term->meaning = JS_MEANS_CALLEE;
        break;
    default:
        term->meaning = transfers ? JS_MEANS_CALLEE : JS_MEANS_NAME;
    }
}

static bool points_into_frame(const builder *in, unsigned number) {
    unsigned general = js_decoder_register(in->decoder, number);
    return general == in->cpu->sp || (in->has_frame_pointer && general == in->cpu->fp);
}

static void read_operand(builder *in, const js_instruction *instruction, uint32_t offset,
                         const js_operand *operand, js_term *term) {
    *term = (js_term){.form = js_operand_form(operand),
                      .value = operand->value,
                      .registers = (uint32_t)operand->base << 16 | operand->index};
    if (operand->kind == JS_OPERAND_REGISTER || operand->kind == JS_OPERAND_OTHER)
        return;
    const js_body *body = in->out->body;
    uint64_t target = operand->value - body->address;
    term->reference = reference_at(in, offset, js_operand_place(operand));
    if (term->reference) {
        set_meaning_by_reference(in, term, instruction->flow != JS_FLOW_NEXT);
    } else if (operand->kind == JS_OPERAND_TARGET && target < body->code.size) {
        set_labels(in, term, &(uint32_t){target}, 1);
    } else if (operand->is_relative) {
        term->meaning = JS_MEANS_UNKNOWN;
    } else if (operand->kind == JS_OPERAND_MEMORY && operand->base && points_into_frame(in, operand->base)) {
        term->meaning = JS_MEANS_FRAME;
        term->form |= FORM_IN_FRAME;
    }
}

/* Notes `mov rbp, rsp` and its like, and classes the number in `sub rsp, N` with the frame's offsets. */
static void follow_frame(builder *in, const js_instruction *instruction, js_term *terms) {
    const js_operand *operands = instruction->operands;
    if (instruction->operand_count < 2 || operands[0].kind != JS_OPERAND_REGISTER ||
        !(operands[0].access & JS_OPERAND_WRITTEN))
        return;
    unsigned written = js_decoder_register(in->decoder, operands[0].base);
    bool copies_register =
        operands[1].kind == JS_OPERAND_REGISTER || (instruction->traits & JS_IS_ADDRESS_OF);
    if (written == in->cpu->fp && copies_register &&
        js_decoder_register(in->decoder, operands[1].base) == in->cpu->sp)
        in->has_frame_pointer = true;
    size_t last = instruction->operand_count - 1;
    if (operands[last].kind != JS_OPERAND_IMMEDIATE || terms[last].reference)
        return;
    /* Arm also has `add x0, fp, #N` and `ldp fp, lr, [sp], #N`. */
    bool offsets_frame = in->cpu != &js_cpu_x64 && last > 1 && points_into_frame(in, operands[last - 1].base);
    if (written == in->cpu->sp || offsets_frame)
        terms[last].meaning = JS_MEANS_FRAME;
}

/* An x86-64 compiler picks the form of a call or of a constant's load by where the operand happens to be, or
 * how large. Those forms become one. */
static void unify_forms(const builder *in, const js_instruction *instruction, js_item *item, js_term *terms) {
    const js_operand *operands = instruction->operands;
    if (instruction->flow == JS_FLOW_CALL || instruction->flow == JS_FLOW_JUMP) {
        if (item->term_count == 1 && operands[0].kind != JS_OPERAND_REGISTER && !terms[0].registers) {
            item->operation = instruction->opcode;
            terms[0].form = FORM_PLAIN;
        }
        return;
    }
    if (item->term_count != 2 || operands[0].kind != JS_OPERAND_REGISTER ||
        operands[0].size < sizeof(uint32_t))
        return;
    bool loads_value = (instruction->traits & JS_IS_MOVE)
                           ? operands[1].kind == JS_OPERAND_IMMEDIATE
                           : (instruction->traits & JS_IS_ADDRESS_OF) && !terms[1].registers;
    if (!loads_value)
        return;
    item->operation = OPERATION_LOAD;
    terms[0].form = terms[1].form = FORM_PLAIN;
    terms[0].registers = js_decoder_register(in->decoder, operands[0].base);
    if (operands[0].size == sizeof(uint32_t) && terms[1].meaning != JS_MEANS_LABELS)
        terms[1].value = (uint32_t)terms[1].value;
}

/* Whether a callee's address was known when the caller was compiled can depend on another thread, and decides
 * between a call through a cell and one through a register. */
static bool join_with_load(builder *in, const js_instruction *instruction, uint32_t offset) {
    js_sequence *out = in->out;
    const js_operand *operand = instruction->operands;
    if ((instruction->flow != JS_FLOW_CALL && instruction->flow != JS_FLOW_JUMP) || !out->items.count ||
        !instruction->operand_count || operand->kind != JS_OPERAND_REGISTER)
        return false;
    js_item *load = &out->items.items[out->items.count - 1];
    js_term *terms = &out->terms.items[load->first_term];
    if (load->operation != OPERATION_LOAD || load->offset + load->size != offset ||
        terms[1].meaning != JS_MEANS_CALLEE ||
        terms[0].registers != js_decoder_register(in->decoder, operand->base))
        return false;
    load->operation = instruction->opcode;
    load->load_size = load->size;
    load->load_register = terms[0].registers;
    load->size += instruction->size;
    load->term_count = 1;
    terms[0] = terms[1];
    out->keys.items[out->keys.count - 1] = key_of(load, terms);
    return true;
}

/* arm64 builds an address 16 bits at a time and skips those that are zero, so the number of steps is chance.
 * They become one item. True if this one has joined the item before. */
static bool unify_steps(builder *in, const js_instruction *instruction, js_item *item, js_term *terms) {
    if (item->term_count != 2 || instruction->operands[1].kind != JS_OPERAND_IMMEDIATE ||
        (terms[1].meaning != JS_MEANS_NAME && terms[1].meaning != JS_MEANS_CALLEE))
        return false;
    if (instruction->traits & JS_IS_MOVE) {
        item->operation = OPERATION_BUILD;
        terms[1].form = FORM_PLAIN;
        return false;
    }
    js_sequence *out = in->out;
    js_item *first = out->items.count ? &out->items.items[out->items.count - 1] : NULL;
    if (!(instruction->traits & JS_IS_UPPER_HALF) || !first || first->operation != OPERATION_BUILD ||
        first->offset + first->size != item->offset)
        return false;
    const js_term *begun = &out->terms.items[first->first_term];
    if (begun[0].registers != terms[0].registers ||
        strcmp(begun[1].reference->name, terms[1].reference->name) != 0)
        return false;
    first->size += item->size;
    first->later_steps++;
    return true;
}

static void add_instruction(builder *in, const js_instruction *instruction, uint32_t offset) {
    const js_body *body = in->out->body;
    js_term *terms = new_terms(in);
    if (!terms || join_with_load(in, instruction, offset))
        return;
    while (in->next_reference < body->reference_count && body->references[in->next_reference].offset < offset)
        in->next_reference++;
    js_item item = {.operation = (uint64_t)instruction->modifiers << 16 | instruction->opcode,
                    .offset = offset,
                    .size = instruction->size,
                    .term_count = instruction->operand_count};
    for (size_t i = 0; i < item.term_count; i++)
        read_operand(in, instruction, offset, &instruction->operands[i], &terms[i]);
    follow_frame(in, instruction, terms);
    if (in->cpu == &js_cpu_x64)
        unify_forms(in, instruction, &item, terms);
    else if (in->cpu == &js_cpu_arm64 && unify_steps(in, instruction, &item, terms))
        return;
    add_item(in, item, terms);
}

static void add_marker(builder *in, js_item_kind kind, uint32_t offset, uint32_t size) {
    add_item(in,
             (js_item){.operation = SPECIAL_OPERATION(kind), .offset = offset, .size = size, .kind = kind},
             &(js_term){0});
}

static void add_code(builder *in, uint32_t offset, uint32_t end) {
    const js_body *body = in->out->body;
    for (js_instruction instruction; offset < end && !in->failed; offset += instruction.size) {
        js_bytes rest = {body->code.data + offset, end - offset};
        if (!js_decode(in->decoder, rest, body->address + offset, &instruction)) {
            /* The release that saved the body knew more instructions than this one does. */
            add_marker(in, JS_ITEM_BYTES, offset, end - offset);
            return;
        }
        in->out->instruction_count++;
        if (instruction.traits & JS_IS_NOP)
            in->padding += instruction.size;
        else
            add_instruction(in, &instruction, offset);
    }
}

static void add_clause(builder *in, const js_clause *clause) {
    js_term *term = new_terms(in);
    if (!term)
        return;
    const uint32_t bounds[JS_CLAUSE_TARGETS] = {
        [JS_TRY_START] = clause->try_start,
        [JS_TRY_END] = clause->try_end,
        [JS_HANDLER_START] = clause->handler_start,
        [JS_HANDLER_END] = clause->handler_end ? clause->handler_end : clause->handler_start,
        [JS_FILTER_START] = clause->filter_start,
    };
    *term = (js_term){0};
    set_labels(in, term, bounds, clause->kind == JS_FILTER ? JS_CLAUSE_TARGETS : JS_FILTER_START);
    add_item(in,
             (js_item){.operation = SPECIAL_OPERATION(JS_ITEM_CLAUSE) | clause->kind,
                       .offset = in->out->body->code.size,
                       .kind = JS_ITEM_CLAUSE,
                       .term_count = 1},
             term);
}

/* The first item at or after the offset, so that a jump to padding is a jump to what follows it. */
static uint32_t item_at(const js_sequence *sequence, uint32_t offset) {
    return offset ? js_count_up_to(sequence->items.items, sequence->items.count - 1, offset, offset - 1) : 0;
}

bool js_sequence_build(js_sequence *sequence, js_decoder *decoder, const js_cpu *cpu, const js_body *body,
                       js_error *error) {
    sequence->body = body;
    sequence->items.count = sequence->keys.count = sequence->terms.count = sequence->targets.count = 0;
    sequence->instruction_count = 0;
    builder in = {.out = sequence, .decoder = decoder, .cpu = cpu};
    uint32_t offset = 0;
    for (size_t i = 0; i < body->gap_count; i++) {
        const js_gap *gap = &body->gaps[i];
        add_code(&in, offset, gap->offset);
        if (gap->kind == JS_GAP_UNKNOWN)
            add_marker(&in, JS_ITEM_BYTES, gap->offset, gap->size);
        offset = gap->offset + gap->size;
    }
    add_code(&in, offset, body->code.size);
    add_marker(&in, JS_ITEM_END, body->code.size, 0);
    for (size_t i = 0; i < body->clauses.count; i++)
        add_clause(&in, &body->clauses.items[i]);
    if (in.failed)
        return js_fail_memory(error);
    for (size_t i = 0; i < sequence->targets.count; i++)
        sequence->targets.items[i] = item_at(sequence, sequence->targets.items[i]);
    return true;
}

uint64_t js_sequence_fingerprint(const js_sequence *sequence) {
    uint64_t keys = js_hash(sequence->keys.items, sequence->keys.count * sizeof(js_align_key), 0);
    return js_hash(sequence->targets.items, sequence->targets.count * sizeof(uint32_t), keys);
}
