/* The tables of whole methods, from a process or an image. */
#include "command/gcinfo/table.h"

#include "runtime/gc_table.h"
#include "runtime/objects.h"

static void print_text(js_output *out, js_method *method, const js_gc_info *info, js_error *problem) {
    const js_identity *identity = js_method_identity(method);
    js_output_styled(out, JS_STYLE_FUNCTION, "%s%s", identity->name,
                     identity->signature ? identity->signature : "");
    if (identity->tier)
        js_output_styled(out, JS_STYLE_FAINT, " [%s]", identity->tier);
    js_output_printf(out, " at 0x%" PRIx64 "\n", method->code.start);
    size_t start = out->pending.size;
    if (info && js_gc_print_table(out, info, method, problem))
        return;
    js_buffer_truncate(&out->pending, start);
    js_output_line(out, JS_STYLE_WARNING, "  %s", problem->message);
}

static void print_json(js_output *out, js_method *method, const js_gc_info *info, js_error *problem) {
    const js_identity *identity = js_method_identity(method);
    js_output_json_text(out, "{\"name\": ", identity->name);
    js_output_json_text(out, ", \"signature\": ", identity->signature);
    js_output_json_text(out, ", \"tier\": ", identity->tier);
    js_output_printf(out, ", \"address\": \"0x%" PRIx64 "\", \"funclets\": [", method->code.start);
    const js_funclet_table *funclets = js_method_funclets(method, NULL);
    for (size_t i = 0; funclets && i < funclets->count; i++)
        js_output_printf(out, "%s%" PRIu32, i ? ", " : "", funclets->starts[i]);
    js_buffer_put(&out->pending, "]");

    size_t start = out->pending.size;
    if (info)
        js_output_printf(out, ", \"format\": %u, \"arch\": \"%s\", ", info->format,
                         js_gc_arch_name(info->arch));
    if (!info || !js_gc_print_table_json(out, info, problem)) {
        js_buffer_truncate(&out->pending, start);
        js_output_json_text(out, ", \"error\": ", problem->message);
    }
    js_buffer_put(&out->pending, "}");
}

static js_gc_info *decode(js_method *method, js_error *error) {
    const js_object_ops *objects = method->runtime->ops->objects;
    if (!objects || !objects->conservative)
        return js_method_decode_gc(method, error);
    js_error_set(error, JS_NOT_FOUND,
                 "%s has no stack maps: its stacks are scanned conservatively. Without METHOD, gcinfo lists "
                 "a frame's possible roots.",
                 method->runtime->description);
    return NULL;
}

bool js_gc_print_methods(js_invocation *invocation, js_runtime *runtime, const char *pattern,
                         js_error *error) {
    JS_AUTO_FREE js_methods methods = {0};
    if (!(pattern ? js_runtime_match(runtime, pattern, &methods, error)
                  : js_runtime_methods(runtime, true, &methods, error)))
        return false;
    js_output *out = &invocation->out;
    if (invocation->json)
        js_output_printf(out, "{\"methods\": [\n");
    for (size_t i = 0; i < methods.count; i++) {
        js_error problem;
        JS_AUTO_GC_INFO *info = decode(methods.items[i], &problem);
        (invocation->json ? print_json : print_text)(out, methods.items[i], info, &problem);
        if (i + 1 < methods.count)
            js_output_printf(out, invocation->json ? ",\n" : "\n");
    }
    if (invocation->json)
        js_output_printf(out, "\n]}\n");
    return true;
}
