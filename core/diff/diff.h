/* The comparison of two snapshots: a verdict for each method, and the totals. */
#ifndef JS_DIFF_DIFF_H
#define JS_DIFF_DIFF_H

#include "diff/compare.h"

typedef enum js_verdict {
    JS_VERDICT_SAME,
    JS_VERDICT_DIFFERENT,
    JS_VERDICT_UNRESOLVED,
    JS_VERDICT_ONLY_A,
    JS_VERDICT_ONLY_B,
    JS_VERDICT_COUNT,
} js_verdict;

/* "same", "only_a" and so on */
const char *js_verdict_name(js_verdict verdict);

typedef struct js_diff_entry {
    const js_body *bodies[JS_SIDES]; /* one may be NULL */
    js_verdict verdict;
    js_changes changes; /* ignored ones too */
    uint32_t instruction_counts[JS_SIDES];
    uint32_t changed_count, unresolved_count; /* of instructions */
    bool is_unstable;                         /* its code differs between the baseline's own runs */
} js_diff_entry;

typedef struct js_diff_totals {
    size_t verdicts[JS_VERDICT_COUNT];
    size_t changes[JS_CHANGE_COUNT]; /* methods with a change of each class */
    size_t unstable;
    uint64_t bytes[JS_SIDES], instructions[JS_SIDES]; /* of the methods that both sides have */
} js_diff_totals;

/* The caller fills in the first part, and zeroes the rest. */
typedef struct js_diff {
    const js_snapshot *sides[JS_SIDES];
    const char *labels[JS_SIDES];
    const js_snapshot *reruns; /* further runs of side A */
    size_t rerun_count;
    js_changes ignored;
    const char *method; /* compare only what this matches; may be NULL */
    bool b_is_partial;  /* so that what only A has means nothing */
    bool pair_in_order; /* whatever the names; both sides have as many bodies */

    JS_VECTOR(js_diff_entry) entries; /* by name */
    js_diff_totals totals;
    js_comparer comparer;
    const js_body **rerun_partners; /* for each rerun, of each body of A */
} js_diff;

void js_diff_deinit(js_diff *diff);
bool js_diff_run(js_diff *diff, js_error *error);
/* Leaves the steps of an entry in the comparer. A missing body counts as an empty one. */
bool js_diff_revisit(js_diff *diff, const js_diff_entry *entry, js_error *error);

/* The lists that a report ranks methods in. */
typedef enum js_section {
    JS_SECTION_LARGER,
    JS_SECTION_SMALLER,
    JS_SECTION_EQUAL_SIZE,
    JS_SECTION_UNRESOLVED,
    JS_SECTION_ONLY_A,
    JS_SECTION_ONLY_B,
    JS_SECTION_COUNT,
} js_section;

typedef JS_VECTOR(const js_diff_entry *) js_ranking;

const char *js_section_title(js_section section);
/* Replaces the ranking with the section's entries, the most notable first. */
bool js_diff_rank(const js_diff *diff, js_section section, js_ranking *ranking, js_error *error);

static inline const js_identity *js_diff_identity(const js_diff_entry *entry) {
    return &entry->bodies[entry->bodies[JS_SIDE_A] ? JS_SIDE_A : JS_SIDE_B]->identity;
}

static inline int64_t js_diff_size(const js_diff_entry *entry, unsigned side) {
    return entry->bodies[side] ? (int64_t)entry->bodies[side]->code.size : 0;
}

static inline int64_t js_diff_growth(const js_diff_entry *entry) {
    return js_diff_size(entry, JS_SIDE_B) - js_diff_size(entry, JS_SIDE_A);
}

#endif
