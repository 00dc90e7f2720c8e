/* Where a frame stands in its method, as far as the collector is concerned. */
#include "unwind/roots.h"

#include "runtime/method_part.h"

/* The first of a part's rules under which its frame has its full size, or NULL. */
static const js_rule_row *full_frame_rule(js_method *method, js_code_part part) {
    unsigned sp = js_target_cpu(method->runtime->target)->sp;
    const js_rule_table *rules = js_method_rules(method, NULL);
    const js_rule_row *largest = NULL;
    for (size_t i = 0; rules && i < rules->count && rules->rows[i].offset < part.end; i++) {
        const js_rule_row *row = &rules->rows[i];
        if (row->offset >= part.start && row->rule.cfa.base == sp &&
            (!largest || row->rule.cfa.offset > largest->rule.cfa.offset))
            largest = row;
    }
    return largest;
}

/* Once the frame is built, the main prolog goes on to clear the untracked slots. Only the debug info or
 * the GC info knows how far. */
static uint32_t prolog_end(js_method *method, const js_gc_info *info, js_code_part part,
                           uint32_t frame_built) {
    uint32_t range = js_gc_next_range(info, part.start);
    if (range < info->range_count && info->ranges[range].start < part.end)
        return info->ranges[range].start;
    if (part.start)
        return frame_built;
    js_method_lines(method, NULL);
    return JS_MAX(frame_built, JS_MAX(method->lines.prolog_end, info->header.prolog_size));
}

static js_frame_position position_of_running(const js_frame *frame, const js_gc_info *info, uint32_t offset) {
    js_code_part part = js_method_part_at(frame->method, offset);
    const js_rule_row *full = full_frame_rule(frame->method, part);
    if (offset < prolog_end(frame->method, info, part, full ? full->offset : part.start))
        return JS_AT_PROLOG;
    bool has_shrunk = full && frame->cfa && (int64_t)(frame->cfa - frame->sp) < full->rule.cfa.offset;
    return has_shrunk ? JS_AT_EPILOG : JS_AT_GAP;
}

/* The helpers that no collection can interrupt, such as write barriers, are native and call nothing. */
static bool may_be_in_helper(const js_root_scan *scan, size_t index) {
    return index == 1 && scan->frames.items[0].kind != JS_FRAME_MANAGED;
}

static js_frame_position position_of(const js_root_scan *scan, size_t index, const js_gc_info *info,
                                     const js_gc_query *query, js_gc_position stored) {
    const js_frame *frame = &scan->frames.items[index];
    if (stored != JS_GC_ELSEWHERE)
        return stored == JS_GC_AT_SAFEPOINT ? JS_AT_SAFEPOINT : JS_AT_INTERRUPTIBLE;
    if (query->flags & JS_GC_ABORTED)
        return JS_AT_THROW;
    if (!frame->interrupted)
        return info->range_count || (info->tracked_count && may_be_in_helper(scan, index))
                   ? JS_AT_GAP
                   : JS_AT_UNLISTED_CALL;
    js_frame_position position = position_of_running(frame, info, query->offset);
    return position == JS_AT_GAP && !info->tracked_count && !info->range_count ? JS_AT_UNTRACKED_CODE
                                                                               : position;
}

static void find_nearest(const js_gc_info *info, uint32_t offset, js_frame_roots *found) {
    uint32_t safepoint = js_gc_next_safepoint(info, offset), range = js_gc_next_range(info, offset);
    if (safepoint > 0)
        found->previous_defined = info->safepoints[safepoint - 1];
    if (range > 0)
        found->previous_defined = JS_MAX(found->previous_defined, (int64_t)info->ranges[range - 1].end - 1);
    if (safepoint < info->safepoint_count)
        found->next_defined = info->safepoints[safepoint];
    if (range < info->range_count &&
        (found->next_defined == JS_NO_OFFSET || info->ranges[range].start < found->next_defined))
        found->next_defined = info->ranges[range].start;
}

void js_root_scan_locate(const js_root_scan *scan, size_t index, const js_gc_info *info,
                         const js_gc_query *query, js_gc_position stored, js_frame_roots *found) {
    found->position = position_of(scan, index, info, query, stored);
    found->lacks_return_value = found->position == JS_AT_SAFEPOINT && scan->frames.items[index].interrupted &&
                                !js_gc_safepoints_are_interruptible(info);
    if (!js_position_is_defined(found->position))
        find_nearest(info, query->offset, found);
}
