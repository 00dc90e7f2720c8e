#include "diff/pairing.h"

#include "diff/ordinals.h"

#include <fnmatch.h>

/* What a pass asks two bodies to share, besides name and signature. */
enum { BY_TIER = 1, BY_ASSEMBLY = 2, BY_CONTENT = 4, ONLY_IF_UNIQUE = 8, WITHOUT_ORDINALS = 16 };

/* The assembly only breaks ties, because types move and programs are renamed. */
static const unsigned passes[] = {
    BY_TIER | ONLY_IF_UNIQUE,
    BY_TIER | BY_ASSEMBLY | BY_CONTENT,
    BY_TIER | BY_CONTENT,
    BY_TIER | BY_ASSEMBLY,
    BY_TIER,
    0,
    BY_TIER | WITHOUT_ORDINALS | BY_CONTENT,
    BY_TIER | WITHOUT_ORDINALS,
};

typedef struct candidate {
    const js_body *body;
    uint64_t method, content; /* hashes */
    uint64_t key, order;      /* for this pass */
    bool is_paired;
} candidate;

typedef struct pairer {
    js_comparer *comparer;
    JS_VECTOR(candidate) left[JS_SIDES]; /* not paired yet */
    js_map paired_methods;
    const js_body *first_of_a;
    const js_body **partners;
} pairer;

static void pairer_deinit(pairer *job) {
    free(job->left[JS_SIDE_A].items);
    free(job->left[JS_SIDE_B].items);
    js_map_deinit(&job->paired_methods);
}

unsigned js_tier_rank(const char *tier) {
    static const char *const ascending[] = {"MinOpts",    "Tier-0*", "*instrumented*",
                                            "ReadyToRun", "AOT",     "*OSR*"};
    unsigned rank = 0;
    while (rank < JS_COUNT(ascending) && fnmatch(ascending[rank], tier ? tier : "", FNM_CASEFOLD) != 0)
        rank++;
    return rank;
}

static uint64_t hash_text(const char *text, uint64_t seed) {
    return js_hash(text, text ? strlen(text) : 0, seed);
}

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    if (a->key != b->key)
        return JS_COMPARE(a->key, b->key);
    return a->order != b->order ? JS_COMPARE(a->order, b->order) : JS_COMPARE(a->body, b->body);
}

static bool set_key(pairer *job, candidate *entry, unsigned pass, js_error *error) {
    const js_identity *identity = &entry->body->identity;
    if ((pass & BY_CONTENT) && !entry->content) {
        if (!js_comparer_load(job->comparer, JS_SIDE_A, entry->body, error))
            return false;
        entry->content = js_sequence_fingerprint(&job->comparer->sides[JS_SIDE_A]);
    }
    entry->key = entry->method;
    if (pass & WITHOUT_ORDINALS)
        entry->key =
            js_hash_without_ordinals(identity->signature, js_hash_without_ordinals(identity->name, 0));
    if (pass & BY_CONTENT)
        entry->key ^= entry->content;
    if (pass & BY_TIER)
        entry->key = hash_text(identity->tier, entry->key);
    if (pass & BY_ASSEMBLY)
        entry->key = hash_text(identity->assembly, entry->key);
    entry->order = pass & BY_TIER ? entry->body->code.size : UINT32_MAX - js_tier_rank(identity->tier);
    return true;
}

static bool has_twin(const candidate *entries, size_t count, size_t index) {
    return (index && entries[index - 1].key == entries[index].key) ||
           (index + 1 < count && entries[index + 1].key == entries[index].key);
}

static bool pair_equal_keys(pairer *job, unsigned pass) {
    candidate *a = job->left[JS_SIDE_A].items, *b = job->left[JS_SIDE_B].items;
    size_t a_count = job->left[JS_SIDE_A].count, b_count = job->left[JS_SIDE_B].count;
    for (size_t i = 0, j = 0; i < a_count && j < b_count;) {
        int order = JS_COMPARE(a[i].key, b[j].key);
        bool is_ambiguous = (pass & ONLY_IF_UNIQUE) && (has_twin(a, a_count, i) || has_twin(b, b_count, j));
        /* Tiers are crossed only for a method that has none in common, and then only for its best. */
        bool may_pair = (pass & BY_TIER) || !js_map_get(&job->paired_methods, a[i].method);
        if (order == 0 && !is_ambiguous && may_pair) {
            a[i].is_paired = b[j].is_paired = true;
            job->comparer->is_renumbered |= a[i].method != b[j].method;
            job->partners[a[i].body - job->first_of_a] = b[j].body;
            if (!js_map_put(&job->paired_methods, a[i].method, job))
                return false;
        }
        i += order <= 0;
        j += order >= 0;
    }
    return true;
}

static bool run_pass(pairer *job, unsigned pass, js_error *error) {
    for (unsigned side = 0; side < JS_SIDES; side++) {
        size_t kept = 0;
        for (size_t i = 0; i < job->left[side].count; i++) {
            candidate entry = job->left[side].items[i];
            if (entry.is_paired)
                continue;
            if (!set_key(job, &entry, pass, error))
                return false;
            job->left[side].items[kept++] = entry;
        }
        job->left[side].count = kept;
        js_vector_sort(&job->left[side], compare_candidates);
    }
    return pair_equal_keys(job, pass) || js_fail_memory(error);
}

bool js_pair_bodies(js_comparer *comparer, const js_snapshot *a, const js_snapshot *b,
                    const js_body **partners, js_error *error) {
    JS_CLEANUP(pairer_deinit)
    pairer job = {.comparer = comparer, .first_of_a = a->bodies.items, .partners = partners};
    const js_snapshot *snapshots[JS_SIDES] = {a, b};
    for (unsigned side = 0; side < JS_SIDES; side++) {
        for (size_t i = 0; i < snapshots[side]->bodies.count; i++) {
            const js_body *body = &snapshots[side]->bodies.items[i];
            uint64_t method = hash_text(body->identity.signature, hash_text(body->identity.name, 0));
            if (!js_vector_push(&job.left[side], (candidate){.body = body, .method = method}))
                return js_fail_memory(error);
        }
    }
    for (size_t i = 0; i < a->bodies.count; i++)
        partners[i] = NULL;
    for (size_t i = 0; i < JS_COUNT(passes); i++)
        if (!run_pass(&job, passes[i], error))
            return false;
    return true;
}
