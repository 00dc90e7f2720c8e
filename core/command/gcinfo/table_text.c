/* A method's GC info as text: the header, the chart, then every live set. */
#include "command/gcinfo/table.h"

#include "format/gc_text.h"

static void print_place(js_buffer *out, const js_gc_info *info, const char *title, js_gc_base base,
                        int32_t offset) {
    js_buffer_printf(out, "  %-22s ", title);
    js_gc_put_stack_place(out, info, base, offset);
}

static void print_special_slots(js_buffer *out, const js_gc_info *info) {
    static const char *const contexts[] = {
        [JS_GC_CONTEXT_METHOD_TABLE] = "a MethodTable",
        [JS_GC_CONTEXT_METHOD_DESC] = "a MethodDesc",
        [JS_GC_CONTEXT_THIS] = "this",
    };
    const js_gc_header *header = &info->header;
    js_gc_base own_base = header->has_frame_register ? JS_GC_FRAME : JS_GC_SP;
    if (header->has_gs_cookie) {
        print_place(out, info, "GS cookie", JS_GC_CALLER_SP, header->gs_cookie_offset);
        js_buffer_printf(out, ", valid in +0x%" PRIx32 "..+0x%" PRIx32 "\n", header->gs_cookie_start,
                         header->gs_cookie_end);
    }
    if (header->has_psp_sym) {
        print_place(out, info, "PSPSym", info->arch == JS_GC_X64 ? JS_GC_SP : JS_GC_CALLER_SP,
                    header->psp_sym_offset);
        js_buffer_put(out, "\n");
    }
    if (header->context_kind) {
        print_place(out, info, "generics context", info->format < 4 ? JS_GC_CALLER_SP : own_base,
                    header->context_offset);
        js_buffer_printf(out, ", %s\n", contexts[header->context_kind]);
    }
    if (header->has_reverse_pinvoke_frame) {
        print_place(out, info, "reverse P/Invoke frame", own_base, header->reverse_pinvoke_offset);
        js_buffer_put(out, "\n");
    }
}

static void print_size(js_buffer *out, const char *title, uint32_t size) {
    if (size)
        js_buffer_printf(out, "  %-22s %" PRIu32 " bytes\n", title, size);
}

static void print_header(js_buffer *out, const js_gc_info *info) {
    static const char *const kinds[] = {"a scalar", "an object", "an interior pointer", "unset"};
    const js_gc_header *header = &info->header;
    js_buffer_printf(out, "  %-22s format %u for %s, %zu bytes, %s header%s%s%s\n", "GC info", info->format,
                     js_gc_arch_name(info->arch), info->size, header->is_fat ? "fat" : "slim",
                     header->is_vararg ? ", vararg" : "", header->has_tail_calls ? ", tail calls" : "",
                     header->report_only_leaf && info->arch == JS_GC_X64 ? ", funclets report the frame"
                                                                         : "");
    print_size(out, "code", header->code_length);
    print_size(out, "prolog", header->prolog_size);
    print_size(out, "outgoing arguments", header->outgoing_area_size);
    if (header->has_frame_register)
        js_buffer_printf(out, "  %-22s %s\n", "frame register",
                         js_gc_register_name(info->arch, header->frame_register));
    if (header->return_kind) {
        unsigned first = header->return_kind % 4, second = header->return_kind / 4;
        js_buffer_printf(out, "  %-22s %s%s%s\n", "returns", kinds[first], second ? " and " : "",
                         second ? kinds[second] : "");
    }
    print_special_slots(out, info);
    if (header->has_edit_and_continue)
        js_buffer_printf(out, "  %-22s %" PRIu32 " bytes preserved\n", "Edit and Continue",
                         header->enc_preserved_size);
    print_size(out, "fixed frame", header->enc_frame_size);
}

static void print_funclets(js_buffer *out, js_method *method) {
    const js_funclet_table *funclets = method ? js_method_funclets(method, NULL) : NULL;
    if (!funclets || !funclets->count)
        return;
    js_buffer_printf(out, "  %-22s", "funclets");
    for (size_t i = 0; i < funclets->count; i++)
        js_buffer_printf(out, " +0x%" PRIx32, funclets->starts[i]);
    js_buffer_put(out, "\n");
}

typedef struct set_printer {
    js_gc_lister lister;
    js_method *method;
} set_printer;

static void write_label(js_buffer *out, const js_gc_info *info, uint32_t slot) {
    static const char *const marks[] = {"", "(interior)", "(pinned)", "(interior,pinned)"};
    js_buffer_put(out, " ");
    js_gc_put_slot(out, info, slot);
    js_buffer_put(out, marks[info->slots[slot].flags % JS_COUNT(marks)]);
}

/* Ends the row that began at `row_start` in the output. */
static bool print_set(set_printer *printer, size_t row_start, uint32_t line_offset, const uint64_t *live,
                      js_error *error) {
    enum { PLACE_WIDTH = 20 };
    js_buffer *out = printer->lister.out;
    js_buffer_printf(out, "%*s", JS_MAX(PLACE_WIDTH - (int)(out->size - row_start), 0), "");
    js_method *method = printer->method;
    if (method && js_method_lines(method, NULL)) {
        const js_line_row *row = js_method_line_at(method, method->code.start + line_offset);
        if (row)
            js_buffer_printf(out, " line %-5" PRIu32, row->line);
        else
            js_buffer_printf(out, " %10s", "");
    }
    size_t list_start = out->size;
    bool done = js_gc_lister_put(&printer->lister, live, 0, error);
    js_buffer_put(out, out->size == list_start ? " none\n" : "\n");
    return done;
}

static bool print_span(void *context, js_gc_range span, const uint64_t *live, js_error *error) {
    set_printer *printer = context;
    size_t row_start = printer->lister.out->size;
    js_buffer_printf(printer->lister.out, "    +0x%" PRIx32 "..+0x%" PRIx32, span.start, span.end);
    return print_set(printer, row_start, span.start, live, error);
}

static bool print_sets(js_buffer *out, const js_gc_info *info, js_method *method, js_error *error) {
    set_printer printer = {.method = method};
    bool done = js_gc_lister_init(&printer.lister, out, info, write_label, error);
    if (info->safepoint_count)
        js_buffer_put(out, "\n  Tracked slots live at each safepoint (a return address):\n");
    for (uint32_t i = 0; done && i < info->safepoint_count; i++) {
        size_t row_start = out->size;
        js_buffer_printf(out, "    +0x%" PRIx32, info->safepoints[i]);
        js_gc_safepoint_live(info, i, printer.lister.live);
        done = print_set(&printer, row_start, info->safepoints[i] - 1, printer.lister.live, error);
    }
    if (info->range_count)
        js_buffer_put(out, "\n  Tracked slots live in interruptible code:\n");
    done = done && js_gc_visit_spans(info, print_span, &printer, error);
    js_gc_lister_deinit(&printer.lister);
    return done;
}

bool js_gc_print_table(js_output *out, const js_gc_info *info, js_method *method, js_error *error) {
    print_header(&out->pending, info);
    print_funclets(&out->pending, method);
    if (!info->slot_count)
        js_buffer_put(&out->pending, "\n  No register or stack slot is ever reported.\n");
    else if (!js_gc_print_chart(out, info, method, error))
        return false;
    return print_sets(&out->pending, info, method, error);
}
