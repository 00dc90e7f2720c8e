#include "command/symbol_report.h"

#include "support/numbers.h"

static void print_point(js_buffer *text, const js_sequence_point *point) {
    js_buffer_put(text, "    IL_");
    js_buffer_digits(text, point->il_offset, 16, 4);
    if (point->is_hidden) {
        js_buffer_put(text, "  hidden\n");
        return;
    }
    js_buffer_decimal(text, "  ", point->line);
    if (point->column || point->end_line)
        js_buffer_decimal(text, ":", point->column);
    if (point->end_line) {
        js_buffer_decimal(text, "-", point->end_line);
        js_buffer_decimal(text, ":", point->end_column);
    }
    js_buffer_put(text, "\n");
}

static void print_details(js_output *out, const js_method_details *details) {
    for (size_t i = 0; i < details->locals.count; i++) {
        const js_local *local = &details->locals.items[i];
        js_output_printf(out, "  local %u  ", local->slot);
        js_output_safe(out, JS_STYLE_PLAIN, local->name);
        if (local->il_end != JS_WHOLE_METHOD)
            js_output_printf(out, "  IL_%04x-IL_%04x", local->il_start, local->il_end);
        js_output_printf(out, "%s\n", local->is_hidden ? "  hidden" : "");
    }
    for (size_t i = 0; i < details->captures.count; i++) {
        const js_capture *capture = &details->captures.items[i];
        js_output_line(out, JS_STYLE_PLAIN, "  captured %s  %s  in field %s", capture->kind, capture->name,
                       capture->field);
    }
    for (size_t i = 0; i < details->scopes.count; i++) {
        const js_scope *scope = &details->scopes.items[i];
        js_output_printf(out, "  scope  IL_%04x-IL_%04x  %s\n", scope->il_start, scope->il_end, scope->kind);
    }
}

void js_symbol_report_text(js_output *out, const js_symbol_report *report) {
    js_output_printf(out, "%#010x%s", report->token, report->name ? " " : "");
    js_output_safe(out, JS_STYLE_FUNCTION, report->name ? report->name : "");
    js_output_safe(out, JS_STYLE_PLAIN, report->signature ? report->signature : "");
    js_output_printf(out, "\n");
    const char *file = NULL;
    for (size_t i = 0; i < report->points.count; i++) {
        const js_sequence_point *point = &report->points.items[i];
        if (point->file != file) {
            file = point->file;
            js_output_printf(out, "  ");
            js_output_safe(out, JS_STYLE_FILE, file);
            js_output_printf(out, "\n");
        }
        print_point(&out->pending, point);
    }
    if (!report->points.count && !report->failure)
        js_output_printf(out, "  no lines\n");
    print_details(out, &report->details);
    if (report->failure)
        js_output_line(out, JS_STYLE_WARNING, "  %s", report->failure);
}

static void put_number_or_null(js_buffer *text, const char *before, uint32_t value) {
    js_buffer_put(text, before);
    js_buffer_digits(text, value, 10, 0);
    js_buffer_put(text, value ? "" : "null");
}

static void print_rows_json(js_output *out, const js_sequence_points *points) {
    js_buffer *text = &out->pending;
    js_output file = {0};
    for (size_t i = 0; i < points->count; i++) {
        const js_sequence_point *point = &points->items[i];
        if (i == 0 || point->file != point[-1].file) {
            js_buffer_truncate(&file.pending, 0);
            js_output_json_part(&file, js_json_text(point->file));
        }
        js_buffer_decimal(text, i ? ", {\"il\": " : "{\"il\": ", point->il_offset);
        js_buffer_put(text, ", \"file\": ");
        js_buffer_put(text, js_buffer_text(&file.pending));
        put_number_or_null(text, ", \"line\": ", point->line);
        put_number_or_null(text, ", \"column\": ", point->column);
        put_number_or_null(text, ", \"end_line\": ", point->end_line);
        put_number_or_null(text, ", \"end_column\": ", point->end_column);
        js_buffer_put(text, point->is_hidden ? ", \"hidden\": true}" : ", \"hidden\": false}");
    }
    text->failed |= file.pending.failed;
    js_buffer_deinit(&file.pending);
}

static json_t *local_json(const js_local *local) {
    return json_pack("{sI so sI so sb}", "slot", (json_int_t)local->slot, "name", js_json_text(local->name),
                     "il_start", (json_int_t)local->il_start, "il_end",
                     local->il_end == JS_WHOLE_METHOD ? json_null() : json_integer(local->il_end), "hidden",
                     local->is_hidden);
}

static json_t *scope_json(const js_scope *scope) {
    return json_pack("{ss so sI sI}", "kind", scope->kind, "parent",
                     scope->parent < 0 ? json_null() : json_integer(scope->parent), "il_start",
                     (json_int_t)scope->il_start, "il_end", (json_int_t)scope->il_end);
}

static json_t *capture_json(const js_capture *capture) {
    return json_pack("{ss so so so}", "kind", capture->kind, "name", js_json_text(capture->name), "field",
                     js_json_text(capture->field), "slot",
                     capture->slot < 0 ? json_null() : json_integer(capture->slot));
}

static void print_item(js_output *out, size_t index, json_t *item) {
    js_buffer_put(&out->pending, index ? ", " : "");
    js_output_json_part(out, item);
}

void js_symbol_report_json(js_output *out, const js_symbol_report *report) {
    const js_method_details *details = &report->details;
    js_output_printf(out, "{\"token\": \"%#010x\"", report->token);
    js_output_json_text(out, ", \"name\": ", report->name);
    js_output_json_text(out, ", \"signature\": ", report->signature);
    js_output_json_text(out, ", \"namespace\": ", details->name_space);
    js_output_json_text(out, ", \"error\": ", report->failure);
    js_output_printf(out, ", \"rows\": [");
    print_rows_json(out, &report->points);
    js_output_printf(out, "], \"locals\": [");
    for (size_t i = 0; i < details->locals.count; i++)
        print_item(out, i, local_json(&details->locals.items[i]));
    js_output_printf(out, "], \"scopes\": [");
    for (size_t i = 0; i < details->scopes.count; i++)
        print_item(out, i, scope_json(&details->scopes.items[i]));
    js_output_printf(out, "], \"captures\": [");
    for (size_t i = 0; i < details->captures.count; i++)
        print_item(out, i, capture_json(&details->captures.items[i]));
    js_output_printf(out, "]}");
}

void js_symbol_documents_json(js_output *out, js_symbols *symbols) {
    JS_AUTO_BUFFER checksum = {0};
    js_output_printf(out, "[");
    for (uint32_t i = 0; i < symbols->document_count; i++) {
        const js_document *document = js_symbols_document(symbols, i, NULL);
        js_buffer_truncate(&checksum, 0);
        if (document)
            js_buffer_hex(&checksum, document->checksum.data, document->checksum.size);
        print_item(out, i,
                   json_pack("{so so}", "path", js_json_text(document ? document->path : NULL), "checksum",
                             js_json_text(checksum.size ? checksum.data : NULL)));
    }
    js_output_printf(out, "]");
    out->pending.failed |= checksum.failed;
}
