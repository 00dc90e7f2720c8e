/* A body as the differ sees it: a sequence of items that hold no address and no choice of encoding. */
#ifndef JS_DIFF_SEQUENCE_H
#define JS_DIFF_SEQUENCE_H

#include "diff/align.h"
#include "runtime/snapshot.h"

typedef enum js_meaning {
    JS_MEANS_NUMBER, /* or nothing but a register, whose value is then 0 */
    JS_MEANS_FRAME,  /* an offset into the frame, or its size */
    JS_MEANS_NAME,
    JS_MEANS_CALLEE,
    JS_MEANS_LABELS,
    JS_MEANS_UNKNOWN,
} js_meaning;

/* An operand. */
typedef struct js_term {
    uint64_t form;  /* all but its registers and its value */
    uint64_t value; /* the number as it was, or for labels, where they begin in the sequence's targets */
    const js_reference *reference; /* or NULL */
    uint32_t registers;
    uint32_t target_count;
    uint8_t meaning;
    bool varies; /* between runs of the baseline */
} js_term;

typedef enum js_item_kind {
    JS_ITEM_INSTRUCTION,
    JS_ITEM_BYTES,  /* that do not decode */
    JS_ITEM_END,    /* of the code, so that labels and padding there have an item to belong to */
    JS_ITEM_CLAUSE, /* these follow the end; `operation` has the js_clause_kind, and one term the bounds */
} js_item_kind;

/* The order of a clause's targets. */
enum { JS_TRY_START, JS_TRY_END, JS_HANDLER_START, JS_HANDLER_END, JS_FILTER_START, JS_CLAUSE_TARGETS };

typedef struct js_item {
    uint64_t operation;
    uint32_t offset, size;
    uint32_t padding; /* the bytes of no-ops before it, which are not items */
    uint32_t first_term;
    uint8_t kind, term_count;
    /* `mov rax, F; call rax` is one item, a call of F. These describe its first instruction, and are else 0.
     */
    uint8_t load_size, load_register;
    uint8_t later_steps; /* the `movk` instructions that complete an address on arm64 */
} js_item;

/* A zeroed sequence is empty. Reusing one reuses its memory. */
typedef struct js_sequence {
    const js_body *body;
    JS_VECTOR(js_item) items;
    JS_VECTOR(js_align_key) keys; /* one an item */
    JS_VECTOR(js_term) terms;
    JS_VECTOR(uint32_t) targets; /* indexes of items */
    uint32_t instruction_count;
} js_sequence;

void js_sequence_deinit(js_sequence *sequence);
bool js_sequence_build(js_sequence *sequence, js_decoder *decoder, const js_cpu *cpu, const js_body *body,
                       js_error *error);
/* Equal for sequences that are the same. */
uint64_t js_sequence_fingerprint(const js_sequence *sequence);

/* An operand's kind, width and addressing: what two operands must share to be compared by value. */
static inline uint64_t js_operand_form(const js_operand *operand) {
    /* The width of an immediate is the encoder's choice. */
    bool has_width = operand->kind == JS_OPERAND_REGISTER || operand->kind == JS_OPERAND_MEMORY;
    return (uint64_t)operand->modifiers << 32 | (uint64_t)operand->scale << 24 |
           (uint64_t)(has_width ? operand->size : 0) << 16 | (uint64_t)operand->kind << 8 |
           (operand->base != 0) << 1 | (operand->index != 0);
}

#endif
