#include "command/gcinfo/table.h"

/* Safepoints can share one live set, so a small blob can stand for a huge listing. */
enum { LISTING_LIMIT_MIB = 256 };
/* A large set takes time even if it is empty. */
enum { SCANNED_PER_LISTED = 16 };

bool js_gc_lister_init(js_gc_lister *lister, js_buffer *out, const js_gc_info *info,
                       js_gc_label_writer *write, js_error *error) {
    *lister = (js_gc_lister){
        .out = out,
        .info = info,
        .label_starts = calloc((size_t)info->tracked_count + 1, sizeof(size_t)),
        .live = calloc(info->set_words, sizeof(uint64_t)),
    };
    if (!lister->label_starts || !lister->live)
        return js_fail_memory(error);
    for (uint32_t slot = 0; slot < info->tracked_count; slot++) {
        write(&lister->labels, info, slot);
        lister->label_starts[slot + 1] = lister->labels.size;
    }
    return js_buffer_check(&lister->labels, error);
}

void js_gc_lister_deinit(js_gc_lister *lister) {
    js_buffer_deinit(&lister->labels);
    free(lister->label_starts);
    free(lister->live);
}

bool js_gc_lister_put(js_gc_lister *lister, const uint64_t *live, size_t skip, js_error *error) {
    for (uint32_t word = 0; word < lister->info->set_words; word++)
        for (uint64_t rest = live[word]; rest; rest &= rest - 1) {
            const size_t *starts = &lister->label_starts[word * 64 + __builtin_ctzll(rest)];
            js_buffer_append(lister->out, lister->labels.data + starts[0] + skip,
                             starts[1] - starts[0] - skip);
            skip = 0;
        }
    lister->scanned += lister->info->set_words * sizeof *live;
    return JS_MAX(lister->out->size, lister->scanned / SCANNED_PER_LISTED) >> 20 < LISTING_LIMIT_MIB ||
           js_fail(error, JS_LIMIT, "the live sets take more than %d MiB to list", LISTING_LIMIT_MIB);
}
