/* usage: mono_methods PID
 *
 * Decodes every part of every method of a Mono process, and prints a line of JSON for each: name, tier,
 * is_stub, image and offset (for AOT code), returns (whether a `ret` is where the rules end the epilog),
 * lines, variables and failures. The first line compares the layout in use with that in the runtime's DWARF.
 */
#include "runtime/mono/mono.h"
#include "target/process.h"

#include <err.h>
#include <jansson.h>

static void print(json_t *value) {
    if (!value)
        errx(2, "cannot build JSON");
    json_dumpf(value, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(value);
}

static void compare_layouts(js_runtime *runtime) {
    const js_mono *mono = runtime->state;
    js_mono_layout described;
    json_t *agrees = json_null();
    if (js_mono_layout_from_dwarf(runtime->target, mono->module, &described, NULL))
        agrees = json_boolean(
            memcmp(&described, &mono->layout, offsetof(js_mono_layout, has_isinst_wrapper)) == 0 &&
            described.has_isinst_wrapper == mono->layout.has_isinst_wrapper);
    print(json_pack("{ss so}", "runtime", runtime->description, "agrees_with_dwarf", agrees));
}

/* The last row is for what follows the epilog, if anything does. */
static bool epilog_returns(js_method *method, const js_rule_table *rules) {
    enum { RET = 0xc3 };
    const js_rule_row *last = &rules->rows[rules->count - 1];
    bool ends_in_epilog = js_place_equal(last->rule.cfa, js_rule_at_entry(&js_cpu_x64).cfa);
    uint64_t end = method->code.start + (ends_in_epilog ? last->offset + 1 : last->offset);
    return js_peek_u8(&(js_peek){.target = method->runtime->target}, end - 1) == RET;
}

static json_t *describe_variables(const js_variable_table *variables) {
    json_t *list = json_array();
    for (size_t i = 0; variables && i < variables->count; i++) {
        const js_variable *variable = &variables->items[i];
        const char *base =
            variable->base == JS_NO_REGISTER ? NULL : js_cpu_x64.register_names[variable->base];
        json_array_append_new(list, json_pack("{ss? ss? sb si}", "name", variable->name, "base", base,
                                              "in_memory", variable->in_memory, "offset", variable->offset));
    }
    return list;
}

static void describe(js_method *method) {
    const js_identity *identity = js_method_identity(method);
    const js_rule_table *rules = js_method_rules(method, NULL);
    const js_line_table *lines = js_method_lines(method, NULL);
    json_t *variables = describe_variables(js_method_variables(method, NULL)), *failures = json_array();
    js_method_clauses(method, NULL);
    for (int part = 0; part < JS_PART_COUNT; part++)
        if (method->failures[part] &&
            (method->failures[part]->status != JS_NOT_FOUND || part == JS_PART_IDENTITY))
            json_array_append_new(failures, json_string(method->failures[part]->message));
    const js_module *image = js_module_at(method->runtime->target, method->code.start);
    print(json_pack("{ss ss? sb ss? sI sb sb so so}", "name", identity->name, "tier", identity->tier,
                    "is_stub", method->code.is_stub, "image", image ? image->path : NULL, "offset",
                    (json_int_t)(image ? method->code.start - image->start : 0), "returns",
                    rules && epilog_returns(method, rules), "lines", lines != NULL, "variables", variables,
                    "failures", failures));
}

int main(int argc, char **argv) {
    js_error error = {.message = "usage: mono_methods PID"};
    js_target *target = argc == 2 ? js_process_observe((int)strtol(argv[1], NULL, 10), NULL, &error) : NULL;
    js_runtime *runtime = target ? js_runtime_detect(target, &error) : NULL;
    JS_AUTO_FREE js_methods methods = {0};
    if (!runtime || !js_runtime_methods(runtime, true, &methods, &error))
        errx(2, "%s", error.message);
    compare_layouts(runtime);
    for (size_t i = 0; i < methods.count; i++)
        describe(methods.items[i]);
    js_runtime_destroy(runtime);
    js_target_destroy(target);
    return 0;
}
