/* Giving lanes to jumps. All the jumps to one row share a lane, and short ones lie nearest the code. */
#include "disasm/listing.h"

enum { SPAN_LIMIT = 1000 /* rows; nobody follows a longer arrow */ };

typedef struct arrow {
    size_t target, first, last;
} arrow;

static int compare_arrows(const void *a, const void *b) {
    const arrow *left = a, *right = b;
    int order = JS_COMPARE(left->last - left->first, right->last - right->first);
    return order ? order : JS_COMPARE(left->target, right->target);
}

static bool has_arrow(const js_row *row) {
    return row->jump && row->instruction.flow != JS_FLOW_CALL && labs(row->jump - row) <= SPAN_LIMIT;
}

static void place(js_listing *listing, const arrow *span) {
    js_row *rows = listing->rows.items;
    unsigned busy = 0;
    for (size_t i = span->first; i <= span->last; i++)
        busy |= rows[i].lanes.above | rows[i].lanes.below;
    unsigned lane = __builtin_ctz(~busy);
    if (lane >= JS_LANE_LIMIT)
        return;
    listing->lane_count = JS_MAX(listing->lane_count, lane + 1);
    rows[span->target].lanes.is_target = true;
    for (size_t i = span->first; i <= span->last; i++) {
        bool joins = i == span->target || (has_arrow(&rows[i]) && rows[i].jump == &rows[span->target]);
        rows[i].lanes.above |= (i > span->first) << lane;
        rows[i].lanes.below |= (i < span->last) << lane;
        rows[i].lanes.joined |= joins << lane;
    }
}

void js_listing_add_arrows(js_listing *listing) {
    const js_row *rows = listing->rows.items;
    JS_AUTO_FREE arrow *arrows = calloc(listing->rows.count + 1, sizeof *arrows); /* by label */
    size_t count = 0;
    for (size_t i = 0; arrows && i < listing->rows.count; i++) {
        if (!has_arrow(&rows[i]))
            continue;
        size_t target = rows[i].jump - rows;
        arrow *span = &arrows[rows[target].label - 1];
        if (span->first == span->last)
            *span = (arrow){target, target, target};
        span->first = JS_MIN(span->first, i);
        span->last = JS_MAX(span->last, i);
        count = JS_MAX(count, (size_t)rows[target].label);
    }
    if (count)
        qsort(arrows, count, sizeof *arrows, compare_arrows);
    for (size_t i = 0; i < count; i++)
        if (arrows[i].first < arrows[i].last)
            place(listing, &arrows[i]);
}
