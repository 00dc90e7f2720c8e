/* What the collector makes of a method's GC info at one offset. */
#include "format/gc_encoding.h"

#include "support/search.h"

uint32_t js_gc_next_safepoint(const js_gc_info *info, uint32_t offset) {
    return offset ? js_count_numbers_up_to(info->safepoints, info->safepoint_count, offset - 1) : 0;
}

uint32_t js_gc_next_range(const js_gc_info *info, uint32_t offset) {
    return js_count_up_to(info->ranges, info->range_count, end, offset);
}

bool js_gc_is_safepoint(const js_gc_info *info, uint32_t offset) {
    uint32_t index = js_gc_next_safepoint(info, offset);
    return index < info->safepoint_count && info->safepoints[index] == offset;
}

bool js_gc_is_interruptible(const js_gc_info *info, uint32_t offset) {
    uint32_t index = js_gc_next_range(info, offset);
    return index < info->range_count && info->ranges[index].start <= offset;
}

bool js_gc_safepoints_are_interruptible(const js_gc_info *info) {
    return info->format >= 3;
}

static bool read_tracked(const js_gc_info *info, const js_gc_query *query, uint64_t *live,
                         js_gc_position *position, js_error *error) {
    uint32_t offset = query->offset;
    if (!(query->flags & JS_GC_ABORTED) && js_gc_is_safepoint(info, offset)) {
        *position = JS_GC_AT_SAFEPOINT;
        js_gc_safepoint_live(info, js_gc_next_safepoint(info, offset), live);
        return true;
    }
    /* Before format 4 the code after a call may belong to another block, so the call itself is used. */
    if (info->format < 4 && !(query->flags & JS_GC_ACTIVE_FRAME))
        offset--;
    if (js_gc_is_interruptible(info, offset)) {
        *position = JS_GC_IN_RANGE;
        return js_gc_range_live((const js_gc_decoded *)info, js_gc_next_range(info, offset), offset, live,
                                error);
    }
    *position = JS_GC_ELSEWHERE;
    memset(live, 0, info->set_words * sizeof *live);
    return true;
}

static bool is_scratch(const js_gc_info *info, const js_gc_slot *slot, const js_gc_bases *bases) {
    if (slot->base == JS_GC_REGISTER)
        return js_gc_encodings[info->arch].scratch_registers >> slot->number & 1;
    if (slot->base != JS_GC_SP && !bases)
        return false;
    int64_t above_sp = slot->offset;
    if (bases)
        above_sp = (int64_t)(bases->values[slot->base] + slot->offset - bases->values[JS_GC_SP]);
    return above_sp < info->header.outgoing_area_size;
}

bool js_gc_live_slots(const js_gc_info *info, const js_gc_query *query, uint64_t *live,
                      js_gc_position *position, js_error *error) {
    if (!read_tracked(info, query, live, position, error))
        return false;
    bool is_parent = query->flags & JS_GC_FUNCLET_PARENT;
    bool drop_all = is_parent && info->header.report_only_leaf;
    bool add_untracked = !is_parent && !(query->flags & JS_GC_NO_UNTRACKED) &&
                         (*position != JS_GC_ELSEWHERE || !info->range_count);
    for (uint32_t index = 0; index < info->slot_count; index++) {
        const js_gc_slot *slot = &info->slots[index];
        bool reported = add_untracked;
        if (index < info->tracked_count)
            reported = js_gc_set_has(live, index) && !drop_all &&
                       ((query->flags & JS_GC_SCRATCH) || !is_scratch(info, slot, query->bases));
        if ((query->flags & JS_GC_FRAME_BASED_ONLY) && slot->base != JS_GC_FRAME)
            reported = false;
        uint64_t bit = UINT64_C(1) << index % 64;
        live[index / 64] = reported ? live[index / 64] | bit : live[index / 64] & ~bit;
    }
    return true;
}
