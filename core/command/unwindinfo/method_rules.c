/* The unwind programs of managed methods, as the rules that they were decoded to. */
#include "command/unwindinfo/listings.h"

#include "support/numbers.h"

#include <stdio.h>

enum { PLACE_SIZE = 32 };

static const char *register_name(const js_cpu *cpu, unsigned number) {
    if (number == JS_BASE_CFA)
        return "cfa";
    return number < cpu->register_count ? cpu->register_names[number] : "?";
}

/* Brackets mean memory. */
static const char *place_text(const js_cpu *cpu, js_place place, char text[PLACE_SIZE]) {
    bool in_memory = place.kind == JS_PLACE_MEMORY;
    if (place.kind == JS_PLACE_UNKNOWN)
        return "unknown";
    snprintf(text, PLACE_SIZE, "%s%s%+" PRId32 "%s", in_memory ? "[" : "", register_name(cpu, place.base),
             place.offset, in_memory ? "]" : "");
    return text;
}

static void print_method(js_output *out, js_method *method, const uint64_t *address) {
    const js_cpu *cpu = js_target_cpu(method->runtime->target);
    const js_identity *identity = js_method_identity(method);
    js_output_styled(out, JS_STYLE_FUNCTION, "%s%s", identity->name,
                     identity->signature ? identity->signature : "");
    js_output_styled(out, JS_STYLE_ADDRESS, "  0x%" PRIx64 "-0x%" PRIx64, method->code.start,
                     method->code.start + method->code.size);
    if (identity->tier)
        js_output_styled(out, JS_STYLE_PLAIN, ", %s", identity->tier);
    js_output_printf(out, "\n");
    js_error failure;
    const js_rule_table *table = js_method_rules(method, &failure);
    if (!table) {
        js_output_line(out, JS_STYLE_WARNING, "  %s", failure.message);
        return;
    }
    const js_rule *current = address ? js_rule_table_find(table, *address - method->code.start) : NULL;
    for (size_t i = 0; i < table->count; i++) {
        const js_rule_row *row = &table->rows[i];
        char text[PLACE_SIZE];
        js_output_printf(out, "%2s +0x%-4" PRIx32 " cfa=%s", current && &row->rule == current ? "=>" : "",
                         row->offset, place_text(cpu, row->rule.cfa, text));
        for (const js_place *save = row->rule.saves; save < row->rule.saves + row->rule.save_count; save++)
            js_output_printf(out, " %s=%s", register_name(cpu, save->number), place_text(cpu, *save, text));
        js_output_printf(out, "\n");
    }
}

static json_t *row_json(const js_cpu *cpu, const js_rule_row *row) {
    char text[PLACE_SIZE];
    json_t *saves = json_object();
    for (const js_place *save = row->rule.saves; save < row->rule.saves + row->rule.save_count; save++)
        json_object_set_new(saves, register_name(cpu, save->number),
                            json_string(place_text(cpu, *save, text)));
    return json_pack("{sI ss so}", "offset", (json_int_t)row->offset, "cfa",
                     place_text(cpu, row->rule.cfa, text), "saves", saves);
}

static json_t *method_json(js_method *method) {
    js_error failure;
    const js_rule_table *table = js_method_rules(method, &failure);
    json_t *rows = json_array();
    for (size_t i = 0; table && i < table->count; i++)
        json_array_append_new(rows, row_json(js_target_cpu(method->runtime->target), &table->rows[i]));
    const js_identity *identity = js_method_identity(method);
    return json_pack("{so so so so so so so}", "name", js_json_text(identity->name), "signature",
                     js_json_text(identity->signature), "tier", js_json_text(identity->tier), "start",
                     js_json_hex(method->code.start), "end",
                     js_json_hex(method->code.start + method->code.size), "rows", rows, "error",
                     js_json_text(table ? NULL : failure.message));
}

bool js_list_method_rules(js_invocation *invocation, js_runtime *runtime, const char *where,
                          js_error *error) {
    JS_AUTO_FREE js_methods methods = {0};
    bool is_image = !invocation->session || runtime != invocation->session->runtime;
    if (!(where ? js_runtime_match(runtime, where, &methods, error)
                : js_runtime_methods(runtime, is_image, &methods, error)))
        return false;
    js_output *out = &invocation->out;
    uint64_t address;
    bool by_address = js_parse_hex(where, &address);
    js_output_printf(out, "%s", invocation->json ? "{\"methods\": [" : "");
    for (size_t i = 0; i < methods.count; i++) {
        if (invocation->json) {
            js_output_printf(out, "%s\n", i ? "," : "");
            js_output_json_part(out, method_json(methods.items[i]));
        } else {
            js_output_printf(out, "%s", i ? "\n" : "");
            print_method(out, methods.items[i], by_address ? &address : NULL);
        }
    }
    js_output_printf(out, "%s", invocation->json ? "]}\n" : "");
    return true;
}
