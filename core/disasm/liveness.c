/* Marking a listing's rows with the references that the collector would find there. */
#include "disasm/listing.h"

#include "format/gc_text.h"
#include "runtime/gc_table.h"

typedef struct marker {
    js_listing *listing;
    const js_gc_info *info;
} marker;

/* The slots from `first` to before `end` that are in the set; all of them without one. */
static const char *spell_slots(const marker *self, const uint64_t *live, uint32_t first, uint32_t end) {
    JS_AUTO_BUFFER text = {0};
    for (uint32_t slot = first; slot < end; slot++) {
        if (live && !js_gc_set_has(live, slot))
            continue;
        js_buffer_put(&text, text.size ? " " : "");
        js_gc_put_slot(&text, self->info, slot);
        unsigned flags = self->info->slots[slot].flags & ~JS_GC_UNTRACKED;
        if (flags)
            js_buffer_printf(&text, "(%s)", js_gc_flag_names(flags));
    }
    return js_listing_keep(self->listing, &text);
}

static bool mark_span(void *context, js_gc_range span, const uint64_t *live, js_error *error) {
    (void)error;
    const marker *self = context;
    const char *text = spell_slots(self, live, 0, self->info->tracked_count);
    const js_row *end = self->listing->rows.items + self->listing->rows.count;
    for (js_row *row = js_listing_row_at(self->listing, span.start);
         row && row < end && row->offset < span.end; row++)
        if (row->offset >= span.start)
            row->live = text;
    return true;
}

bool js_listing_add_liveness(js_listing *listing, js_error *error) {
    const js_body *body = listing->body;
    if (!body->gc_info.size || !listing->rows.count)
        return js_fail(error, JS_NOT_FOUND, "%s has no GC info", body->identity.name);
    js_isa isa = js_decoder_isa(listing->decoder);
    js_gc_arch arch = isa == JS_ISA_ARM64 ? JS_GC_ARM64 : isa == JS_ISA_THUMB ? JS_GC_ARM32 : JS_GC_X64;
    JS_AUTO_GC_INFO *info =
        js_gc_decode(body->gc_info.data, body->gc_info.size, body->gc_format, arch, error);
    if (!info)
        return false;
    JS_AUTO_FREE uint64_t *live = calloc(info->set_words, sizeof *live);
    if (!live)
        return js_fail_memory(error);
    marker self = {listing, info};
    listing->is_interruptible = info->range_count > 0;
    if (info->slot_count > info->tracked_count)
        listing->untracked = spell_slots(&self, NULL, info->tracked_count, info->slot_count);
    /* A safepoint is a return address, and reads best beside its call. */
    for (uint32_t i = 0; i < info->safepoint_count; i++) {
        js_row *call = js_listing_row_at(listing, info->safepoints[i] - UINT64_C(1));
        js_gc_safepoint_live(info, i, live);
        if (call)
            call->live = spell_slots(&self, live, 0, info->tracked_count);
    }
    return js_gc_visit_spans(info, mark_span, &self, error);
}
