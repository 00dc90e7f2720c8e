#include "diff/diff.h"

#include "diff/pairing.h"

const char *js_verdict_name(js_verdict verdict) {
    static const char *const names[JS_VERDICT_COUNT] = {
        [JS_VERDICT_SAME] = "same",
        [JS_VERDICT_DIFFERENT] = "different",
        [JS_VERDICT_UNRESOLVED] = "unresolved",
        [JS_VERDICT_ONLY_A] = "only_a",
        [JS_VERDICT_ONLY_B] = "only_b",
    };
    return names[verdict];
}

void js_diff_deinit(js_diff *diff) {
    free(diff->entries.items);
    free(diff->rerun_partners);
    js_comparer_deinit(&diff->comparer);
}

static const js_body *rerun_of(const js_diff *diff, size_t rerun, const js_body *body) {
    const js_snapshot *a = diff->sides[JS_SIDE_A];
    return diff->rerun_partners[rerun * a->bodies.count + (body - a->bodies.items)];
}

static bool compare_with(js_comparer *comparer, const js_body *b, js_error *error) {
    return js_comparer_load(comparer, JS_SIDE_B, b, error) && js_comparer_run(comparer, error);
}

/* Loads side A, and learns from its reruns which of its numbers vary. */
static bool load_baseline(js_diff *diff, const js_body *a, bool *is_unstable, js_error *error) {
    js_comparer *comparer = &diff->comparer;
    if (!js_comparer_load(comparer, JS_SIDE_A, a, error))
        return false;
    for (size_t i = 0; i < diff->rerun_count; i++) {
        const js_body *rerun = rerun_of(diff, i, a);
        if (!rerun)
            continue;
        if (!compare_with(comparer, rerun, error))
            return false;
        js_comparer_learn(comparer);
        if (!js_comparer_run(comparer, error))
            return false;
        *is_unstable |= comparer->changed_count != 0;
    }
    return true;
}

/* Unstable code is not masked. But code that one run of the baseline produced is no change from it. */
static bool compare_pair(js_diff *diff, const js_diff_entry *entry, bool *is_unstable, js_error *error) {
    js_comparer *comparer = &diff->comparer;
    const js_body *a = entry->bodies[JS_SIDE_A], *b = entry->bodies[JS_SIDE_B];
    if (!load_baseline(diff, a, is_unstable, error) || !compare_with(comparer, b, error))
        return false;
    if (!*is_unstable || !comparer->changed_count)
        return true;
    for (size_t i = 0; i < diff->rerun_count; i++) {
        const js_body *rerun = rerun_of(diff, i, a);
        if (rerun &&
            !(js_comparer_load(comparer, JS_SIDE_A, rerun, error) && js_comparer_run(comparer, error)))
            return false;
        if (!comparer->changed_count)
            return true;
    }
    return load_baseline(diff, a, is_unstable, error) && compare_with(comparer, b, error);
}

bool js_diff_revisit(js_diff *diff, const js_diff_entry *entry, js_error *error) {
    static const js_body empty;
    const js_body *a = entry->bodies[JS_SIDE_A], *b = entry->bodies[JS_SIDE_B];
    bool is_unstable = false;
    if (a && b)
        return compare_pair(diff, entry, &is_unstable, error);
    return js_comparer_load(&diff->comparer, JS_SIDE_A, a ? a : &empty, error) &&
           compare_with(&diff->comparer, b ? b : &empty, error);
}

static bool judge(js_diff *diff, js_diff_entry *entry, js_error *error) {
    js_comparer *comparer = &diff->comparer;
    if (!entry->bodies[JS_SIDE_A] || !entry->bodies[JS_SIDE_B]) {
        unsigned side = entry->bodies[JS_SIDE_A] ? JS_SIDE_A : JS_SIDE_B;
        entry->verdict = side == JS_SIDE_A ? JS_VERDICT_ONLY_A : JS_VERDICT_ONLY_B;
        if (!js_comparer_load(comparer, side, entry->bodies[side], error))
            return false;
        entry->instruction_counts[side] = comparer->sides[side].instruction_count;
        return true;
    }
    if (!compare_pair(diff, entry, &entry->is_unstable, error))
        return false;
    entry->changes = comparer->changes & JS_ANY_CHANGE;
    entry->changed_count = comparer->changed_count;
    entry->unresolved_count = comparer->unresolved_count;
    if (entry->changed_count)
        entry->verdict = JS_VERDICT_DIFFERENT;
    else
        entry->verdict = entry->unresolved_count ? JS_VERDICT_UNRESOLVED : JS_VERDICT_SAME;
    for (unsigned side = 0; side < JS_SIDES; side++) {
        entry->instruction_counts[side] = comparer->sides[side].instruction_count;
        diff->totals.instructions[side] += entry->instruction_counts[side];
        diff->totals.bytes[side] += entry->bodies[side]->code.size;
    }
    return true;
}

static bool add_entry(js_diff *diff, const js_body *a, const js_body *b, js_error *error) {
    if (diff->method && !(a && js_body_matches(a, diff->method)) && !(b && js_body_matches(b, diff->method)))
        return true;
    if (!b && diff->b_is_partial)
        return true;
    js_diff_entry entry = {.bodies = {a, b}};
    if (!judge(diff, &entry, error))
        return false;
    diff->totals.verdicts[entry.verdict]++;
    diff->totals.unstable += entry.is_unstable;
    for (unsigned change = 0; change < JS_CHANGE_COUNT; change++)
        diff->totals.changes[change] += entry.changes >> change & 1;
    return js_vector_push(&diff->entries, entry) || js_fail_memory(error);
}

static bool add_entries(js_diff *diff, js_error *error) {
    const js_snapshot *a = diff->sides[JS_SIDE_A], *b = diff->sides[JS_SIDE_B];
    JS_AUTO_FREE const js_body **partners = calloc(a->bodies.count + 1, sizeof(const js_body *));
    JS_AUTO_FREE bool *is_taken = calloc(b->bodies.count + 1, sizeof *is_taken);
    if (!partners || !is_taken)
        return js_fail_memory(error);
    if (!diff->pair_in_order && !js_pair_bodies(&diff->comparer, a, b, partners, error))
        return false;
    for (size_t i = 0; i < a->bodies.count; i++) {
        const js_body *partner = diff->pair_in_order ? &b->bodies.items[i] : partners[i];
        if (partner)
            is_taken[partner - b->bodies.items] = true;
        if (!add_entry(diff, &a->bodies.items[i], partner, error))
            return false;
    }
    for (size_t i = 0; i < b->bodies.count; i++)
        if (!is_taken[i] && !add_entry(diff, NULL, &b->bodies.items[i], error))
            return false;
    return true;
}

static int compare_text(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "");
}

static int compare_entries(const void *left, const void *right) {
    const js_identity *a = js_diff_identity(left), *b = js_diff_identity(right);
    int order = strcmp(a->name, b->name);
    order = order ? order : compare_text(a->signature, b->signature);
    order = order ? order : compare_text(a->tier, b->tier);
    return order ? order : JS_COMPARE(js_diff_size(left, JS_SIDE_A), js_diff_size(right, JS_SIDE_A));
}

static bool check_cpu(const js_diff *diff, const js_snapshot *other, const char *label, js_error *error) {
    if (other->elf_machine == diff->sides[JS_SIDE_A]->elf_machine)
        return true;
    const js_cpu *cpu = js_cpu_of_elf_machine(other->elf_machine);
    return js_fail(error, JS_MISMATCH, "cannot compare code for different CPUs: %s is for %s, and %s for %s",
                   diff->labels[JS_SIDE_A], diff->comparer.cpu->name, label,
                   cpu ? cpu->name : "an unknown CPU");
}

bool js_diff_run(js_diff *diff, js_error *error) {
    const js_snapshot *a = diff->sides[JS_SIDE_A];
    if (!js_comparer_init(&diff->comparer, a->elf_machine, diff->ignored, error))
        return js_fail_within(error, "%s", diff->labels[JS_SIDE_A]);
    if (!check_cpu(diff, diff->sides[JS_SIDE_B], diff->labels[JS_SIDE_B], error))
        return false;
    diff->rerun_partners = calloc(diff->rerun_count * a->bodies.count + 1, sizeof(const js_body *));
    if (!diff->rerun_partners)
        return js_fail_memory(error);
    for (size_t i = 0; i < diff->rerun_count; i++)
        if (!check_cpu(diff, &diff->reruns[i], "the second baseline", error) ||
            !js_pair_bodies(&diff->comparer, a, &diff->reruns[i], diff->rerun_partners + i * a->bodies.count,
                            error))
            return false;
    if (!add_entries(diff, error))
        return false;
    if (diff->method && !diff->entries.count)
        return js_fail(error, JS_NOT_FOUND, "no method on either side matches '%s'", diff->method);
    js_vector_sort(&diff->entries, compare_entries);
    return true;
}

const char *js_section_title(js_section section) {
    static const char *const titles[JS_SECTION_COUNT] = {
        [JS_SECTION_LARGER] = "Regressions",
        [JS_SECTION_SMALLER] = "Improvements",
        [JS_SECTION_EQUAL_SIZE] = "Changed at equal size",
        [JS_SECTION_UNRESOLVED] = "Unresolved",
        [JS_SECTION_ONLY_A] = "Only in A",
        [JS_SECTION_ONLY_B] = "Only in B",
    };
    return titles[section];
}

static js_section section_of(const js_diff_entry *entry) {
    switch (entry->verdict) {
    case JS_VERDICT_DIFFERENT:
        if (!js_diff_growth(entry))
            return JS_SECTION_EQUAL_SIZE;
        return js_diff_growth(entry) > 0 ? JS_SECTION_LARGER : JS_SECTION_SMALLER;
    case JS_VERDICT_UNRESOLVED:
        return JS_SECTION_UNRESOLVED;
    case JS_VERDICT_ONLY_A:
        return JS_SECTION_ONLY_A;
    case JS_VERDICT_ONLY_B:
        return JS_SECTION_ONLY_B;
    default:
        return JS_SECTION_COUNT;
    }
}

static int compare_notability(const void *left, const void *right) {
    const js_diff_entry *a = *(const js_diff_entry *const *)left, *b = *(const js_diff_entry *const *)right;
    int order = JS_COMPARE(llabs(js_diff_growth(b)), llabs(js_diff_growth(a)));
    order = order ? order : JS_COMPARE(b->changed_count, a->changed_count);
    order = order ? order : JS_COMPARE(b->unresolved_count, a->unresolved_count);
    return order ? order : JS_COMPARE(a, b);
}

bool js_diff_rank(const js_diff *diff, js_section section, js_ranking *ranking, js_error *error) {
    ranking->count = 0;
    for (size_t i = 0; i < diff->entries.count; i++)
        if (section_of(&diff->entries.items[i]) == section &&
            !js_vector_push(ranking, &diff->entries.items[i]))
            return js_fail_memory(error);
    js_vector_sort(ranking, compare_notability);
    return true;
}
