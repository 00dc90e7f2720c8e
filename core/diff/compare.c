#include "diff/compare.h"

#include "diff/ordinals.h"

static const char *const change_names[JS_CHANGE_COUNT] = {
    [JS_CHANGE_REGISTERS] = "registers", [JS_CHANGE_FRAME] = "frame",   [JS_CHANGE_PADDING] = "padding",
    [JS_CHANGE_CONSTANT] = "constant",   [JS_CHANGE_CALLEE] = "callee", [JS_CHANGE_STRUCTURE] = "structure",
};

const char *js_change_name(js_change change) {
    return change_names[change];
}

bool js_changes_parse(const char *list, js_changes *changes, js_error *error) {
    for (;; list++) {
        size_t length = strcspn(list, ",");
        unsigned change = 0;
        while (change < JS_CHANGE_COUNT &&
               (strlen(change_names[change]) != length || memcmp(change_names[change], list, length) != 0))
            change++;
        if (change == JS_CHANGE_COUNT) {
            JS_AUTO_BUFFER known = {0};
            js_changes_print(JS_ANY_CHANGE, &known);
            return js_fail(error, JS_USAGE, "'%.*s' is not a class of change; they are: %s", (int)length,
                           list, js_buffer_text(&known));
        }
        *changes |= 1U << change;
        list += length;
        if (!*list)
            return true;
    }
}

void js_changes_print(js_changes changes, js_buffer *out) {
    const char *separator = "";
    for (unsigned change = 0; change < JS_CHANGE_COUNT; change++) {
        if (!(changes >> change & 1))
            continue;
        js_buffer_put(out, separator);
        js_buffer_put(out, change_names[change]);
        separator = ", ";
    }
}

bool js_comparer_init(js_comparer *comparer, unsigned elf_machine, js_changes ignored, js_error *error) {
    *comparer = (js_comparer){.cpu = js_cpu_of_elf_machine(elf_machine), .ignored = ignored};
    if (!comparer->cpu)
        return js_fail(error, JS_UNSUPPORTED,
                       "the code is for a CPU that jitscope does not know (ELF machine %u)", elf_machine);
    comparer->decoder = js_decoder_for_cpu(comparer->cpu, error);
    return comparer->decoder;
}

void js_comparer_deinit(js_comparer *comparer) {
    js_decoder_release(&comparer->decoder);
    for (unsigned side = 0; side < JS_SIDES; side++) {
        js_sequence_deinit(&comparer->sides[side]);
        free(comparer->ranks[side].items);
    }
    js_alignment_deinit(&comparer->alignment);
    free(comparer->steps.items);
    *comparer = (js_comparer){0};
}

bool js_comparer_load(js_comparer *comparer, unsigned side, const js_body *body, js_error *error) {
    return js_sequence_build(&comparer->sides[side], comparer->decoder, comparer->cpu, body, error);
}

static const js_item *item_of(const js_comparer *comparer, const js_diff_step *step, unsigned side) {
    return &comparer->sides[side].items.items[step->items[side]];
}

static js_term *terms_of(const js_comparer *comparer, const js_diff_step *step, unsigned side) {
    return &comparer->sides[side].terms.items[item_of(comparer, step, side)->first_term];
}

static bool is_matched(const js_diff_step *step) {
    return step->items[JS_SIDE_A] != JS_NO_ITEM && step->items[JS_SIDE_B] != JS_NO_ITEM;
}

static uint32_t target_rank(const js_comparer *comparer, unsigned side, const js_term *term, size_t index) {
    return comparer->ranks[side].items[comparer->sides[side].targets.items[term->value + index]];
}

static bool same_labels(const js_comparer *comparer, const js_term *a, const js_term *b) {
    if (a->meaning != b->meaning || a->target_count != b->target_count)
        return false;
    for (size_t i = 0; i < a->target_count; i++)
        if (target_rank(comparer, JS_SIDE_A, a, i) != target_rank(comparer, JS_SIDE_B, b, i))
            return false;
    return true;
}

static bool is_named(const js_term *term) {
    return term->meaning == JS_MEANS_NAME || term->meaning == JS_MEANS_CALLEE;
}

static bool same_name(const js_comparer *comparer, const js_reference *a, const js_reference *b) {
    return strcmp(a->name, b->name) == 0 ||
           (comparer->is_renumbered && a->kind != JS_REFERENT_STRING &&
            js_hash_without_ordinals(a->name, 0) == js_hash_without_ordinals(b->name, 0));
}

static js_changes compare_values(const js_comparer *comparer, const js_term *a, const js_term *b) {
    if (a->meaning == JS_MEANS_LABELS || b->meaning == JS_MEANS_LABELS)
        return same_labels(comparer, a, b) ? 0 : 1U << JS_CHANGE_STRUCTURE;
    bool has_unknown = a->meaning == JS_MEANS_UNKNOWN || b->meaning == JS_MEANS_UNKNOWN;
    if (a->varies)
        return has_unknown ? JS_UNRESOLVED : 0;
    /* What is a plain number on one side only looked like an address on the other, if they are equal. */
    bool has_number = a->meaning == JS_MEANS_NUMBER || b->meaning == JS_MEANS_NUMBER;
    if (has_unknown && !has_number)
        return JS_UNRESOLVED;
    if (is_named(a) && is_named(b) ? same_name(comparer, a->reference, b->reference) : a->value == b->value)
        return 0;
    if (a->meaning == JS_MEANS_CALLEE || b->meaning == JS_MEANS_CALLEE)
        return 1U << JS_CHANGE_CALLEE;
    return 1U << (a->meaning == JS_MEANS_FRAME && b->meaning == JS_MEANS_FRAME ? JS_CHANGE_FRAME
                                                                               : JS_CHANGE_CONSTANT);
}

static js_changes compare_terms(const js_comparer *comparer, const js_term *a, const js_term *b) {
    if (a->form != b->form)
        return 1U << JS_CHANGE_STRUCTURE;
    js_changes changes = compare_values(comparer, a, b);
    if (a->registers != b->registers) {
        bool only_frame_base =
            a->meaning == JS_MEANS_FRAME && (uint16_t)a->registers == (uint16_t)b->registers;
        changes |= 1U << (only_frame_base ? JS_CHANGE_FRAME : JS_CHANGE_REGISTERS);
    }
    return changes;
}

static void compare_items(const js_comparer *comparer, js_diff_step *step) {
    const js_item *a = item_of(comparer, step, JS_SIDE_A), *b = item_of(comparer, step, JS_SIDE_B);
    if (a->operation != b->operation || a->term_count != b->term_count) {
        step->changes = 1U << JS_CHANGE_STRUCTURE;
        return;
    }
    if (a->kind == JS_ITEM_BYTES)
        step->changes = JS_UNRESOLVED;
    if (a->load_size && b->load_size && a->load_register != b->load_register)
        step->changes = 1U << JS_CHANGE_REGISTERS;
    for (unsigned i = 0; i < a->term_count; i++) {
        js_changes changes = compare_terms(comparer, terms_of(comparer, step, JS_SIDE_A) + i,
                                           terms_of(comparer, step, JS_SIDE_B) + i);
        step->changes |= changes;
        step->terms |= ((changes & ~comparer->ignored) != 0) << i;
    }
}

/* Why two matched instructions differ in length. */
typedef enum resizing {
    NOT_RESIZED = 0,
    RESIZED_BY_RUN = 1, /* an address or a varying number needs another encoding */
    RESIZED_BY_CHANGE = 2,
    RESIZED_BY_REACH = 4, /* a branch, which follows from the sizes of the others */
    RESIZED_BY_CHOICE = 8,
} resizing;

static resizing why_resized(const js_comparer *comparer, const js_diff_step *step) {
    const js_item *a = item_of(comparer, step, JS_SIDE_A);
    if (a->size == item_of(comparer, step, JS_SIDE_B)->size)
        return NOT_RESIZED;
    if (step->changes & JS_ANY_CHANGE)
        return RESIZED_BY_CHANGE;
    for (unsigned i = 0; i < a->term_count; i++) {
        const js_term *term = terms_of(comparer, step, JS_SIDE_A) + i;
        if (term->varies || term->reference || term->meaning == JS_MEANS_UNKNOWN)
            return RESIZED_BY_RUN;
        if (term->meaning == JS_MEANS_LABELS)
            return RESIZED_BY_REACH;
    }
    return a->kind == JS_ITEM_BYTES ? RESIZED_BY_RUN : RESIZED_BY_CHOICE;
}

/* Padding and the lengths of branches count only where they do not merely follow from something else. */
static void compare_layout(js_comparer *comparer) {
    unsigned causes = 0;
    js_diff_step *steps = comparer->steps.items, *end = steps + comparer->steps.count;
    for (const js_diff_step *step = steps; step < end; step++)
        causes |= is_matched(step) ? why_resized(comparer, step) : RESIZED_BY_CHANGE;
    unsigned counted = RESIZED_BY_CHOICE | (causes & ~RESIZED_BY_REACH ? 0 : RESIZED_BY_REACH);

    uint32_t padding[JS_SIDES] = {0};
    for (js_diff_step *step = steps; step < end; step++) {
        for (unsigned side = 0; side < JS_SIDES; side++)
            padding[side] += step->items[side] == JS_NO_ITEM ? 0 : item_of(comparer, step, side)->padding;
        if (!is_matched(step))
            continue;
        step->padding_differs = padding[JS_SIDE_A] != padding[JS_SIDE_B] && !(causes & RESIZED_BY_RUN);
        padding[JS_SIDE_A] = padding[JS_SIDE_B] = 0;
        if (causes && (why_resized(comparer, step) & counted))
            step->changes |= 1U << JS_CHANGE_PADDING;
    }
}

static void add_unmatched(js_comparer *comparer, unsigned side, uint32_t end, uint32_t rank) {
    while (comparer->ranks[side].count < end) {
        js_diff_step step = {.items = {JS_NO_ITEM, JS_NO_ITEM}, .changes = 1U << JS_CHANGE_STRUCTURE};
        step.items[side] = comparer->ranks[side].count;
        comparer->steps.items[comparer->steps.count++] = step;
        comparer->ranks[side].items[comparer->ranks[side].count++] = rank;
    }
}

static bool lay_out_steps(js_comparer *comparer) {
    size_t a_count = comparer->sides[JS_SIDE_A].items.count, b_count = comparer->sides[JS_SIDE_B].items.count;
    if (!js_vector_reserve(&comparer->ranks[JS_SIDE_A], a_count) ||
        !js_vector_reserve(&comparer->ranks[JS_SIDE_B], b_count) ||
        !js_vector_reserve(&comparer->steps, a_count + b_count))
        return false;
    comparer->steps.count = comparer->ranks[JS_SIDE_A].count = comparer->ranks[JS_SIDE_B].count = 0;
    uint32_t rank = 0;
    for (; rank < comparer->alignment.matches.count; rank++) {
        js_match match = comparer->alignment.matches.items[rank];
        add_unmatched(comparer, JS_SIDE_A, match.a, rank);
        add_unmatched(comparer, JS_SIDE_B, match.b, rank);
        comparer->steps.items[comparer->steps.count++] = (js_diff_step){.items = {match.a, match.b}};
        for (unsigned side = 0; side < JS_SIDES; side++)
            comparer->ranks[side].items[comparer->ranks[side].count++] = rank;
    }
    add_unmatched(comparer, JS_SIDE_A, a_count, rank);
    add_unmatched(comparer, JS_SIDE_B, b_count, rank);
    return true;
}

bool js_comparer_run(js_comparer *comparer, js_error *error) {
    const js_sequence *a = &comparer->sides[JS_SIDE_A], *b = &comparer->sides[JS_SIDE_B];
    if (!js_align(&comparer->alignment, a->keys.items, a->keys.count, b->keys.items, b->keys.count, error))
        return false;
    if (!lay_out_steps(comparer))
        return js_fail_memory(error);
    for (size_t i = 0; i < comparer->steps.count; i++)
        if (is_matched(&comparer->steps.items[i]))
            compare_items(comparer, &comparer->steps.items[i]);
    compare_layout(comparer);

    comparer->changes = comparer->changed_count = comparer->unresolved_count = 0;
    for (size_t i = 0; i < comparer->steps.count; i++) {
        const js_diff_step *step = &comparer->steps.items[i];
        js_changes changes = step->changes | (unsigned)step->padding_differs << JS_CHANGE_PADDING;
        comparer->changes |= changes;
        comparer->changed_count += (changes & JS_ANY_CHANGE & ~comparer->ignored) != 0;
        comparer->unresolved_count += (changes & JS_UNRESOLVED) != 0;
    }
    return true;
}

void js_comparer_learn(js_comparer *comparer) {
    /* Where the code itself differs between runs, the alignment is a guess and its numbers prove nothing. */
    if (comparer->changes & 1U << JS_CHANGE_STRUCTURE)
        return;
    for (size_t i = 0; i < comparer->steps.count; i++) {
        const js_diff_step *step = &comparer->steps.items[i];
        for (unsigned j = 0; j < item_of(comparer, step, JS_SIDE_A)->term_count; j++) {
            js_term *term = terms_of(comparer, step, JS_SIDE_A) + j;
            bool is_number = !is_named(term) || term->reference->kind == JS_REFERENT_CONSTANT;
            if (is_number && compare_values(comparer, term, terms_of(comparer, step, JS_SIDE_B) + j) ==
                                 1U << JS_CHANGE_CONSTANT)
                term->varies = true;
        }
    }
}
