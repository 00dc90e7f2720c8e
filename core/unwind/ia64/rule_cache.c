/* From the current frame to its rule: the host's table, the procedure's entry, then its descriptors. */
#include "unwind/ia64/state.h"

enum { CACHE_LIMIT = 16384, BUCKET_DEPTH = 32 };

static void forget_rules(js_ia64_unwinder *unwinder) {
    if (unwinder->rule_count)
        memset(unwinder->buckets, 0, sizeof unwinder->buckets);
    js_arena_deinit(&unwinder->rule_memory);
    unwinder->rule_memory = (js_arena){0};
    unwinder->rule_count = 0;
}

void js_ia64_reset_cache(js_ia64_unwinder *unwinder, bool enabled) {
    forget_rules(unwinder);
    js_ia64_memory_forget(&unwinder->memory);
    unwinder->rule = NULL;
    unwinder->caches_rules = enabled;
}

static JS_IA64_INLINE bool read_predicates(js_ia64_unwinder *unwinder, uint64_t *predicates,
                                           js_error *error) {
    if (!js_ia64_read_place(unwinder, unwinder->places[JS_IA64_PR], predicates, error))
        return js_fail_within(error, "the saves depend on pr");
    *predicates = js_ia64_rotate_predicates(*predicates, unwinder->frame.cfm);
    return true;
}

static bool decode_procedure(js_ia64_unwinder *unwinder, const js_ia64_table *table,
                             js_ia64_known_rule *known, js_error *error) {
    /* Most procedures consult no predicate, and then it does not matter if they are lost. */
    uint64_t predicates = 0;
    bool has_predicates = read_predicates(unwinder, &predicates, NULL);
    js_ia64_info info;
    if (!js_ia64_read_info(&unwinder->memory, table, &known->entry, &unwinder->descriptors, &info, error) ||
        !js_ia64_rule_at(&unwinder->workspace, info.descriptors,
                         js_ia64_time_of(&known->entry, unwinder->frame.ip), predicates, &known->rule, error))
        return false;
    known->predicates = predicates & known->rule.consulted;
    return has_predicates || !known->rule.consulted || read_predicates(unwinder, &predicates, error);
}

static bool decode_rule(js_ia64_unwinder *unwinder, js_ia64_known_rule *known, js_error *error) {
    const js_ia64_host *host = &unwinder->memory.host;
    js_ia64_table table = {0};
    js_error cause;
    cause.status = JS_OK;
    if (!host->find_table(host->context, unwinder->frame.ip, &table, &cause))
        return cause.status != JS_OK
                   ? js_fail_as(error, &cause)
                   : js_fail(error, JS_NOT_FOUND, "no unwind table covers 0x%" PRIx64, unwinder->frame.ip);
    if (!js_ia64_table_search(&unwinder->memory, &table, unwinder->frame.ip, &known->entry, error))
        return false;
    if (known->entry.end)
        return decode_procedure(unwinder, &table, known, error) ||
               js_fail_within(error, "the procedure at 0x%" PRIx64, known->entry.start);
    js_ia64_leaf_rule(&known->rule);
    known->rule.marker = table.marker;
    known->predicates = 0;
    return true;
}

/* A rule that cannot be kept is simply decoded again. */
static void keep_rule(js_ia64_unwinder *unwinder) {
    if (unwinder->rule_count == CACHE_LIMIT)
        forget_rules(unwinder);
    js_ia64_known_rule *kept = js_arena_copy(&unwinder->rule_memory, &unwinder->decoded, 1, sizeof *kept);
    if (!kept)
        return;
    kept->ip = unwinder->frame.ip;
    kept->older = *js_ia64_rule_bucket(unwinder);
    *js_ia64_rule_bucket(unwinder) = kept;
    unwinder->rule_count++;
}

__attribute__((noinline)) static bool decode_and_keep(js_ia64_unwinder *unwinder, js_error *error) {
    if (!decode_rule(unwinder, &unwinder->decoded, error))
        return false;
    if (unwinder->caches_rules)
        keep_rule(unwinder);
    unwinder->rule = &unwinder->decoded;
    return true;
}

bool js_ia64_find_any_rule(js_ia64_unwinder *unwinder, js_error *error) {
    const js_ia64_known_rule *known = *js_ia64_rule_bucket(unwinder);
    for (int depth = 0; known && depth < BUCKET_DEPTH; known = known->older, depth++) {
        if (known->ip != unwinder->frame.ip)
            continue;
        uint64_t predicates = 0;
        if (known->rule.consulted && !read_predicates(unwinder, &predicates, error))
            return false;
        if ((predicates & known->rule.consulted) == known->predicates) {
            unwinder->rule = known;
            return true;
        }
    }
    return decode_and_keep(unwinder, error);
}
