#include "symfile/bridges.h"

#include "support/search.h"

/* Less than a page, so that no other mapping fits. */
enum { GAP_LIMIT = 1024 };

static int compare_extents(const void *a, const void *b) {
    return JS_COMPARE(((const js_address_range *)a)->start, ((const js_address_range *)b)->start);
}

void js_extents_sort(js_extents *extents) {
    js_vector_sort(extents, compare_extents);
}

static bool is_occupied(js_address_range gap, const js_extents *others) {
    size_t before_end = js_count_up_to(others->items, others->count, start, gap.end - 1);
    return before_end && others->items[before_end - 1].end > gap.start;
}

bool js_bridge_gaps(js_symfile_function *functions, size_t count, const js_extents *others,
                    js_extents *bridges) {
    for (size_t i = 1; i < count; i++) {
        js_address_range gap = {functions[i - 1].start + functions[i - 1].size, functions[i].start};
        functions[i].joins_previous = gap.end - gap.start < GAP_LIMIT && !is_occupied(gap, others);
        if (functions[i].joins_previous && !js_vector_push(bridges, gap))
            return false;
    }
    return true;
}

bool js_bridges_cover(const js_extents *bridges, const js_extents *others) {
    for (size_t i = 0; others->count && i < bridges->count; i++)
        if (is_occupied(bridges->items[i], others))
            return true;
    return false;
}
