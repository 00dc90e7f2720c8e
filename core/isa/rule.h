/* How to find a frame's caller. Every unwind format is decoded to these rules, and both the stepper and
 * the CFI writer work from them alone.
 *
 * The CFA is the caller's sp. A preserved register that a rule does not mention keeps its value, and so does
 * a link register. That is the caller's pc too, unless a signal frame gives pc a place of its own. */
#ifndef JS_ISA_RULE_H
#define JS_ISA_RULE_H

#include "isa/registers.h"

typedef enum js_place_kind {
    JS_PLACE_UNKNOWN, /* for the return address, this marks the outermost frame */
    JS_PLACE_VALUE,   /* the value is base + offset */
    JS_PLACE_MEMORY,  /* the value is the word at base + offset */
} js_place_kind;

enum { JS_BASE_CFA = 0xff, JS_RULE_SAVE_LIMIT = 20 };

typedef struct js_place {
    uint8_t number; /* the caller's register that this place holds; unused for the CFA */
    uint8_t kind;
    uint8_t base; /* a register of this frame, or JS_BASE_CFA */
    int32_t offset;
} js_place;

typedef struct js_rule {
    js_place cfa;
    uint8_t save_count;
    bool is_signal_frame;
    bool is_private; /* a debugger has no such rule, or a wrong one */
    /* Every register is in the kernel's order around the word that the CFA is loaded from. */
    bool has_context;
    js_place saves[JS_RULE_SAVE_LIMIT];
} js_rule;

typedef struct js_rule_row {
    uint32_t offset; /* from the method's start; the rule holds until the next row */
    js_rule rule;
} js_rule_row;

typedef struct js_rule_table {
    const js_rule_row *rows; /* ascending, and the first has offset 0 */
    size_t count;
} js_rule_table;

/* The rule on a function's first instruction. */
js_rule js_rule_at_entry(const js_cpu *cpu);
const js_place *js_rule_place(const js_rule *rule, unsigned number);
/* Adds or replaces the place of place.number. False if the rule is full. */
bool js_rule_save(js_rule *rule, js_place place);
void js_rule_restore(js_rule *rule, unsigned number);

/* The register that the rule gives the caller's pc in. */
static inline unsigned js_rule_return_column(const js_cpu *cpu, const js_rule *rule) {
    return rule->is_signal_frame && js_rule_place(rule, cpu->pc) ? cpu->pc : cpu->return_column;
}

static inline js_place js_saved_at_cfa(unsigned number, int32_t offset) {
    return (js_place){number, JS_PLACE_MEMORY, JS_BASE_CFA, offset};
}

static inline js_place js_cfa_from(unsigned base, int32_t offset) {
    return (js_place){0, JS_PLACE_VALUE, base, offset};
}

static inline bool js_place_equal(js_place a, js_place b) {
    return a.number == b.number && a.kind == b.kind && a.base == b.base && a.offset == b.offset;
}

const js_rule *js_rule_table_find(const js_rule_table *table, uint64_t offset);

#endif
