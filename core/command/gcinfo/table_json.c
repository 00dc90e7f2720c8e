/* A method's GC info as JSON. It holds only numbers and fixed names, and millions of them for one image, so
 * it is written as it is decoded rather than built as a tree first. */
#include "command/gcinfo/table.h"

#include "support/numbers.h"

static void put_word(js_buffer *out, const char *lead, const char *word) {
    js_buffer_put(out, lead);
    js_buffer_put(out, word);
}

static void put_optional(js_buffer *out, const char *lead, bool present, int64_t value) {
    if (present)
        js_buffer_decimal(out, lead, value);
    else
        put_word(out, lead, "null");
}

static void put_flag(js_buffer *out, const char *lead, bool value) {
    put_word(out, lead, value ? "true" : "false");
}

static void put_special_slots(js_buffer *out, const js_gc_header *header) {
    static const char *const kinds[] = {
        [JS_GC_CONTEXT_METHOD_TABLE] = "method_table",
        [JS_GC_CONTEXT_METHOD_DESC] = "method_desc",
        [JS_GC_CONTEXT_THIS] = "this",
    };
    if (header->has_gs_cookie)
        js_buffer_printf(out,
                         ", \"gs_cookie\": {\"offset\": %" PRId32 ", \"valid\": [%" PRIu32 ", %" PRIu32 "]}",
                         header->gs_cookie_offset, header->gs_cookie_start, header->gs_cookie_end);
    else
        js_buffer_put(out, ", \"gs_cookie\": null");
    put_optional(out, ", \"psp_sym\": ", header->has_psp_sym, header->psp_sym_offset);
    if (header->context_kind)
        js_buffer_printf(out, ", \"generics_context\": {\"kind\": \"%s\", \"offset\": %" PRId32 "}",
                         kinds[header->context_kind], header->context_offset);
    else
        js_buffer_put(out, ", \"generics_context\": null");
}

static void put_header(js_buffer *out, const js_gc_info *info) {
    const js_gc_header *header = &info->header;
    put_word(out, "\"header\": {\"form\": ", header->is_fat ? "\"fat\"" : "\"slim\"");
    put_optional(out, ", \"flags\": ", header->is_fat, header->flags);
    js_buffer_decimal(out, ", \"code_length\": ", header->code_length);
    put_optional(out, ", \"return_kind\": ", header->has_return_kind, header->return_kind);
    if (header->has_frame_register) {
        put_word(out, ", \"stack_base_register\": \"",
                 js_gc_register_name(info->arch, header->frame_register));
        js_buffer_put(out, "\"");
    } else {
        js_buffer_put(out, ", \"stack_base_register\": null");
    }
    put_flag(out, ", \"vararg\": ", header->is_vararg);
    put_flag(out, ", \"report_only_leaf\": ", header->report_only_leaf);
    if (info->arch != JS_GC_X64)
        put_flag(out, ", \"tail_calls\": ", header->has_tail_calls);
    put_optional(out, ", \"prolog_size\": ", header->prolog_size, header->prolog_size);
    put_special_slots(out, header);
    put_optional(out, ", \"enc_preserved_size\": ", header->has_edit_and_continue,
                 header->enc_preserved_size);
    if (info->arch == JS_GC_ARM64)
        put_optional(out, ", \"enc_frame_size\": ", header->has_edit_and_continue, header->enc_frame_size);
    put_optional(out, ", \"reverse_pinvoke_frame\": ", header->has_reverse_pinvoke_frame,
                 header->reverse_pinvoke_offset);
    js_buffer_decimal(out, ", \"outgoing_area_size\": ", header->outgoing_area_size);
    js_buffer_put(out, "}");
}

static void put_slot(js_buffer *out, const js_gc_info *info, const js_gc_slot *slot) {
    static const char *const bases[] = {
        [JS_GC_CALLER_SP] = "caller_sp", [JS_GC_SP] = "sp", [JS_GC_FRAME] = "frame"};
    if (slot->base == JS_GC_REGISTER) {
        put_word(out, "{\"reg\": \"", js_gc_register_name(info->arch, slot->number));
        js_buffer_put(out, "\"");
    } else {
        put_word(out, "{\"base\": \"", bases[slot->base]);
        js_buffer_decimal(out, "\", \"offset\": ", slot->offset);
    }
    if (slot->flags & JS_GC_INTERIOR)
        js_buffer_put(out, ", \"interior\": true");
    if (slot->flags & JS_GC_PINNED)
        js_buffer_put(out, ", \"pinned\": true");
    js_buffer_put(out, slot->flags & JS_GC_UNTRACKED ? ", \"untracked\": true}" : "}");
}

static void write_label(js_buffer *out, const js_gc_info *info, uint32_t slot) {
    (void)info;
    js_buffer_decimal(out, ", ", slot);
}

/* Ends an array with a live set. */
static bool put_set(js_gc_lister *lister, const uint64_t *live, js_error *error) {
    js_buffer_put(lister->out, ", [");
    bool done = js_gc_lister_put(lister, live, strlen(", "), error);
    js_buffer_put(lister->out, "]]");
    return done;
}

static bool put_span(void *context, js_gc_range span, const uint64_t *live, js_error *error) {
    js_gc_lister *lister = context;
    js_buffer_decimal(lister->out, span.start == lister->info->ranges[0].start ? "[" : ", [", span.start);
    js_buffer_decimal(lister->out, ", ", span.end);
    return put_set(lister, live, error);
}

bool js_gc_print_table_json(js_output *output, const js_gc_info *info, js_error *error) {
    js_buffer *out = &output->pending;
    JS_CLEANUP(js_gc_lister_deinit) js_gc_lister lister = {0};
    if (!js_gc_lister_init(&lister, out, info, write_label, error))
        return false;
    put_header(out, info);
    js_buffer_put(out, ", \"slots\": [");
    for (uint32_t i = 0; i < info->slot_count; i++) {
        js_buffer_put(out, i ? ", " : "");
        put_slot(out, info, &info->slots[i]);
    }
    js_buffer_put(out, "], \"safepoints\": [");
    for (uint32_t i = 0; i < info->safepoint_count; i++) {
        js_buffer_decimal(out, i ? ", [" : "[", info->safepoints[i]);
        js_gc_safepoint_live(info, i, lister.live);
        if (!put_set(&lister, lister.live, error))
            return false;
    }
    js_buffer_put(out, "], \"interruptible\": [");
    for (uint32_t i = 0; i < info->range_count; i++) {
        js_buffer_decimal(out, i ? ", [" : "[", info->ranges[i].start);
        js_buffer_decimal(out, ", ", info->ranges[i].end);
        js_buffer_put(out, "]");
    }
    js_buffer_put(out, "], \"range_live\": [");
    if (!js_gc_visit_spans(info, put_span, &lister, error))
        return false;
    put_flag(out, "], \"indirect_live_table\": ", info->indirect_live_table);
    return true;
}
