/* Instructions that occur once on each side cut the problem into small regions, as in patience diff. Each
 * region then gets its best weighted alignment, so that a renamed register does not cost a match. */
#include "diff/align.h"

#include <string.h>

enum {
    SMALL_REGION = 48 * 48, /* cells that are cheaper to fill than to cut up */
    DEPTH_LIMIT = 6,
    /* A large region without anchors is searched only near its diagonal. */
    BAND_CELLS = 1 << 19,
    NARROWEST_BAND = 32,
};

enum { SCORE_SHAPE = 2, SCORE_SUBSTANCE = 2, SCORE_EXACT = 1 };
enum { MOVE_SKIP_A, MOVE_SKIP_B, MOVE_MATCH };

typedef struct region {
    uint32_t a_start, a_end, b_start, b_end;
} region;

typedef struct aligner {
    js_alignment *out; /* has room for every match */
    const js_align_key *a, *b;
} aligner;

void js_alignment_deinit(js_alignment *alignment) {
    free(alignment->matches.items);
    free(alignment->scores.items);
    free(alignment->moves.items);
    *alignment = (js_alignment){0};
}

static void add_run(const aligner *job, uint32_t a, uint32_t b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        job->out->matches.items[job->out->matches.count++] = (js_match){a + i, b + i};
}

typedef struct band {
    size_t rows, columns, reach, width;
} band;

static band band_of(region area) {
    size_t rows = (size_t)area.a_end - area.a_start, columns = (size_t)area.b_end - area.b_start;
    size_t reach = JS_MAX(BAND_CELLS / (rows + 1), NARROWEST_BAND) + columns / (rows + 1);
    return (band){rows, columns, reach, JS_MIN(2 * reach, columns)};
}

static size_t band_start(const band *shape, size_t row) {
    size_t centre = row * shape->columns / shape->rows;
    return JS_MIN(centre > shape->reach ? centre - shape->reach : 0, shape->columns - shape->width);
}

/* `scores[j]` is the best that the rows so far achieve with the first j keys. */
static void fill_row(js_align_key key, const js_align_key *keys, size_t count, uint32_t *scores,
                     uint8_t *moves) {
    uint32_t diagonal = scores[0], left = scores[0];
    for (size_t j = 0; j < count; j++) {
        uint32_t above = scores[j + 1];
        uint8_t move = above >= left ? MOVE_SKIP_A : MOVE_SKIP_B;
        left = JS_MAX(above, left);
        if (key.shape == keys[j].shape) {
            uint32_t matched = diagonal + SCORE_SHAPE +
                               SCORE_SUBSTANCE * (key.substance == keys[j].substance) +
                               SCORE_EXACT * (key.exact == keys[j].exact);
            if (matched > left) {
                left = matched;
                move = MOVE_MATCH;
            }
        }
        diagonal = above;
        scores[j + 1] = left;
        moves[j] = move;
    }
}

static void trace_back(const aligner *job, region area, const band *shape) {
    js_match *matches = job->out->matches.items;
    size_t first = job->out->matches.count;
    for (size_t row = shape->rows, column = shape->columns; row && column;) {
        size_t start = band_start(shape, row - 1);
        column = JS_MIN(column, start + shape->width);
        uint8_t move = column > start ? job->out->moves.items[(row - 1) * shape->width + column - 1 - start]
                                      : MOVE_SKIP_A;
        row -= move != MOVE_SKIP_B;
        column -= move != MOVE_SKIP_A;
        if (move == MOVE_MATCH)
            add_run(job, area.a_start + row, area.b_start + column, 1);
    }
    for (size_t end = job->out->matches.count; first + 1 < end; first++, end--) {
        js_match swapped = matches[first];
        matches[first] = matches[end - 1];
        matches[end - 1] = swapped;
    }
}

static bool align_by_score(const aligner *job, region area) {
    band shape = band_of(area);
    if (!shape.rows || !shape.width)
        return true;
    js_alignment *out = job->out;
    if (!js_vector_reserve(&out->scores, shape.columns + 1) ||
        !js_vector_reserve(&out->moves, shape.rows * shape.width))
        return false;
    memset(out->scores.items, 0, (shape.columns + 1) * sizeof *out->scores.items);
    for (size_t row = 0; row < shape.rows; row++) {
        size_t start = band_start(&shape, row);
        fill_row(job->a[area.a_start + row], job->b + area.b_start + start, shape.width,
                 out->scores.items + start, out->moves.items + row * shape.width);
    }
    trace_back(job, area, &shape);
    return true;
}

typedef struct tally {
    uint32_t key, a_count, b_count, b;
} tally;

static tally *tally_of(tally *table, size_t mask, uint32_t key) {
    size_t index = key & mask;
    while (table[index].a_count && table[index].key != key)
        index = (index + 1) & mask;
    return &table[index];
}

/* Fills `anchors`, in the order of A, with the instructions that occur once on each side. */
static bool find_unique(const aligner *job, region area, js_match *anchors, size_t *count) {
    size_t capacity = 16;
    while (capacity < 2 * (size_t)(area.a_end - area.a_start))
        capacity *= 2;
    JS_AUTO_FREE tally *table = calloc(capacity, sizeof *table);
    if (!table)
        return false;
    for (uint32_t a = area.a_start; a < area.a_end; a++) {
        tally *entry = tally_of(table, capacity - 1, job->a[a].substance);
        entry->key = job->a[a].substance;
        entry->a_count++;
    }
    for (uint32_t b = area.b_start; b < area.b_end; b++) {
        tally *entry = tally_of(table, capacity - 1, job->b[b].substance);
        entry->b_count++;
        entry->b = b;
    }
    for (uint32_t a = area.a_start; a < area.a_end; a++) {
        const tally *entry = tally_of(table, capacity - 1, job->a[a].substance);
        if (entry->a_count == 1 && entry->b_count == 1)
            anchors[(*count)++] = (js_match){a, entry->b};
    }
    return true;
}

/* Keeps the longest selection of the anchors that ascends in B too. */
static bool keep_ascending(js_match *anchors, size_t *count) {
    JS_AUTO_FREE uint32_t *ends = calloc(2 * *count + 1, sizeof *ends);
    if (!ends)
        return false;
    uint32_t *previous = ends + *count;
    size_t length = 0;
    for (uint32_t i = 0; i < *count; i++) {
        size_t low = 0;
        for (size_t high = length; low < high;) {
            size_t middle = (low + high) / 2;
            if (anchors[ends[middle]].b < anchors[i].b)
                low = middle + 1;
            else
                high = middle;
        }
        previous[i] = low ? ends[low - 1] : 0;
        ends[low] = i;
        length += low == length;
    }
    for (size_t i = length; i > 1; i--)
        ends[i - 2] = previous[ends[i - 1]];
    for (size_t i = 0; i < length; i++)
        anchors[i] = anchors[ends[i]];
    *count = length;
    return true;
}

static bool align_region(const aligner *job, region area, unsigned depth);

static bool align_by_anchors(const aligner *job, region area, unsigned depth) {
    JS_AUTO_FREE js_match *anchors = calloc(area.a_end - area.a_start, sizeof *anchors);
    size_t count = 0;
    if (!anchors || !find_unique(job, area, anchors, &count) || !keep_ascending(anchors, &count))
        return false;
    if (!count)
        return align_by_score(job, area);
    for (size_t i = 0; i < count; i++) {
        if (!align_region(job, (region){area.a_start, anchors[i].a, area.b_start, anchors[i].b}, depth + 1))
            return false;
        add_run(job, anchors[i].a, anchors[i].b, 1);
        area.a_start = anchors[i].a + 1;
        area.b_start = anchors[i].b + 1;
    }
    return align_region(job, area, depth + 1);
}

static bool align_region(const aligner *job, region area, unsigned depth) {
    uint32_t shorter = JS_MIN(area.a_end - area.a_start, area.b_end - area.b_start), head = 0, tail = 0;
    while (head < shorter && job->a[area.a_start + head].exact == job->b[area.b_start + head].exact)
        head++;
    while (head + tail < shorter &&
           job->a[area.a_end - tail - 1].exact == job->b[area.b_end - tail - 1].exact)
        tail++;
    add_run(job, area.a_start, area.b_start, head);
    region middle = {area.a_start + head, area.a_end - tail, area.b_start + head, area.b_end - tail};
    uint64_t cells = (uint64_t)(middle.a_end - middle.a_start) * (middle.b_end - middle.b_start);
    bool is_cut = cells > SMALL_REGION && depth < DEPTH_LIMIT;
    if (!(is_cut ? align_by_anchors(job, middle, depth) : align_by_score(job, middle)))
        return false;
    add_run(job, middle.a_end, middle.b_end, tail);
    return true;
}

bool js_align(js_alignment *alignment, const js_align_key *a, uint32_t a_count, const js_align_key *b,
              uint32_t b_count, js_error *error) {
    alignment->matches.count = 0;
    if (!js_vector_reserve(&alignment->matches, JS_MIN(a_count, b_count)))
        return js_fail_memory(error);
    aligner job = {alignment, a, b};

    /* Where only operands changed, a better score for some shifted match would invent a change of structure.
     */
    uint32_t alike = 0;
    while (a_count == b_count && alike < a_count && a[alike].shape == b[alike].shape)
        alike++;
    if (a_count == b_count && alike == a_count) {
        add_run(&job, 0, 0, a_count);
        return true;
    }
    return align_region(&job, (region){0, a_count, 0, b_count}, 0) || js_fail_memory(error);
}
