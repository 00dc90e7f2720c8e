#include "types_exercise.h"

#include "runtime/signatures.h"
#include "runtime/watch.h"

enum { MODULE = 1 };

static bool list_assemblies(js_runtime *runtime, js_assembly_visitor *visit, void *context, js_error *error) {
    return visit(context, MODULE, runtime->state, error);
}

static js_type *defined(js_types *types, js_definition definition, js_type_span arguments, bool is_value) {
    js_type type = {.kind = is_value ? JS_TYPE_STRUCT : JS_TYPE_CLASS,
                    .name = js_types_spell(types, definition, arguments, NULL)};
    return type.name ? js_types_add(types, js_hash_text(type.name, 0), type) : &types->unknown;
}

static void place_items(js_type *type) {
    (void)type;
}

static size_t read_method(js_types *types, js_assembly *assembly, uint32_t token) {
    js_type *argument = &types->unknown;
    js_signature_context within = {{MODULE, &assembly->metadata, token}, {&argument, 1}, {&argument, 1}};
    js_declarations declared = {.assembly = assembly, .token = token};
    js_types_declare_arguments(types, &within, argument, &declared);
    js_types_declare_locals(types, &within, &declared);
    free(declared.arguments.items);
    free(declared.locals.items);
    return declared.result != NULL;
}

size_t exercise_types(js_assembly *assembly, uint32_t row_limit) {
    js_metadata *metadata = &assembly->metadata;
    /* As its own core library, it is searched for every type that it takes from System.*. */
    js_value_ops values = {
        .defined = defined,
        .place_items = place_items,
        .core_library = js_metadata_string(metadata, js_token(JS_TABLE_ASSEMBLY, 1), JS_ASSEMBLY_NAME)};
    js_runtime_ops ops = {.values = &values, .watch = &(js_watch_ops){.assemblies = list_assemblies}};
    js_runtime runtime = {.ops = &ops, .state = assembly};
    JS_CLEANUP(js_types_deinit) js_types types;
    js_types_init(&types, &runtime);

    size_t decoded = 0;
    for (uint32_t row = 1; row <= JS_MIN(js_metadata_rows(metadata, JS_TABLE_METHOD_DEF), row_limit); row++)
        decoded += read_method(&types, assembly, js_token(JS_TABLE_METHOD_DEF, row));
    for (uint32_t row = 1; row <= JS_MIN(js_metadata_rows(metadata, JS_TABLE_TYPE_DEF), row_limit); row++) {
        JS_AUTO_FREE js_members constants = {0};
        decoded += js_types_add_constants(&types, metadata, js_token(JS_TABLE_TYPE_DEF, row), &constants);
    }
    return decoded;
}
