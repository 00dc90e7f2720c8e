/* From a TypeRef to the TypeDef that it means, among the assemblies that are loaded. */
#include "runtime/signatures.h"
#include "runtime/watch.h"
#include "support/text.h"

enum { EXPORTED_NAME = 2, EXPORTED_NAMESPACE, EXPORTED_IMPLEMENTATION };
enum { VISIBILITY_MASK = 7, FIRST_NESTED_VISIBILITY = 2, FORWARDING_LIMIT = 8, ROW_LIMIT = 1 << 20 };

static void keep(js_types *types, uint64_t key, uint64_t number) {
    types->failed |=
        !js_map_put(&types->names, key, (void *)(uintptr_t)number); // NOLINT(performance-no-int-to-ptr)
}

/* Where load contexts have several assemblies of one name, nothing says which is meant, so none is. */
static bool add_module(void *context, uint64_t handle, js_assembly *assembly, js_error *error) {
    js_types *types = context;
    js_metadata *metadata = &assembly->metadata;
    uint64_t key =
        js_hash_text(js_metadata_string(metadata, js_token(JS_TABLE_ASSEMBLY, 1), JS_ASSEMBLY_NAME), 0);
    if (!js_metadata_check(metadata, NULL))
        return true;
    js_definition module = {js_map_get(&types->modules, key) ? 0 : handle, metadata, 0};
    js_definition *kept = js_arena_copy(&types->arena, &module, 1, sizeof module);
    types->failed |= !kept || !js_map_put(&types->modules, key, kept);
    return !types->failed || js_fail_memory(error);
}

static js_definition find_module(js_types *types, const char *name) {
    const js_runtime_ops *ops = types->runtime->ops;
    if (!types->has_modules)
        ops->watch->assemblies(types->runtime, add_module, types, &(js_error){0});
    types->has_modules = true;
    const js_definition *found = js_map_get(&types->modules, js_hash_text(name, 0));
    /* Precompiled code runs without loading the assemblies that only forward to the core library. */
    if (!found && ops->values->core_library && js_text_starts_with(name, "System."))
        found = js_map_get(&types->modules, js_hash_text(ops->values->core_library, 0));
    return found ? *found : (js_definition){0};
}

static uint64_t name_key(js_definition scope, const char *name_space, const char *name) {
    return js_hash_text(name, js_hash_text(name_space, js_definition_key(scope)));
}

static uint32_t enclosing_type(js_metadata *metadata, uint32_t token) {
    if ((js_metadata_get(metadata, token, JS_TYPE_DEF_FLAGS) & VISIBILITY_MASK) < FIRST_NESTED_VISIBILITY ||
        js_metadata_find_cost(metadata, JS_TABLE_NESTED_CLASS))
        return 0;
    js_rows rows = js_metadata_find(metadata, JS_TABLE_NESTED_CLASS, JS_NESTED_CLASS, token);
    return js_metadata_get(metadata, js_token(JS_TABLE_NESTED_CLASS, rows.first), JS_NESTED_ENCLOSING);
}

static void index_table(js_types *types, js_definition scope, js_table table, unsigned name_column) {
    js_metadata *metadata = scope.metadata;
    for (uint32_t row = JS_MIN(js_metadata_rows(metadata, table), (uint32_t)ROW_LIMIT); row; row--) {
        uint32_t token = js_token(table, row);
        scope.token = table == JS_TABLE_TYPE_DEF ? enclosing_type(metadata, token) : 0;
        if (table == JS_TABLE_EXPORTED_TYPE &&
            js_token_table(js_metadata_get(metadata, token, EXPORTED_IMPLEMENTATION)) !=
                JS_TABLE_ASSEMBLY_REF)
            continue;
        uint64_t key = name_key(scope, js_metadata_string(metadata, token, name_column + 1),
                                js_metadata_string(metadata, token, name_column));
        if (js_metadata_check(metadata, NULL))
            keep(types, key, token);
    }
}

/* `scope` has the enclosing type's token, or 0. */
static js_definition find_name(js_types *types, js_definition scope, const char *name_space,
                               const char *name) {
    for (unsigned i = 0; scope.module && i < FORWARDING_LIMIT; i++) {
        if (!js_map_get(&types->names, scope.module)) {
            keep(types, scope.module, scope.module);
            index_table(types, scope, JS_TABLE_EXPORTED_TYPE, EXPORTED_NAME);
            index_table(types, scope, JS_TABLE_TYPE_DEF, JS_TYPE_NAME);
        }
        scope.token = (uintptr_t)js_map_get(&types->names, name_key(scope, name_space, name));
        if (js_token_table(scope.token) == JS_TABLE_TYPE_DEF)
            return scope;
        if (!scope.token)
            break;
        uint32_t assembly = js_metadata_get(scope.metadata, scope.token, EXPORTED_IMPLEMENTATION);
        scope = find_module(types, js_metadata_string(scope.metadata, assembly, JS_ASSEMBLY_REF_NAME));
    }
    return (js_definition){0};
}

js_definition js_types_resolve(js_types *types, js_definition type) {
    if (js_token_table(type.token) == JS_TABLE_TYPE_DEF)
        return type;
    uint32_t chain[JS_TYPE_DEPTH_LIMIT], scope = type.token;
    size_t depth = 0;
    for (; js_token_table(scope) == JS_TABLE_TYPE_REF && depth < JS_COUNT(chain); depth++) {
        chain[depth] = scope;
        scope = js_metadata_get(type.metadata, scope, JS_TYPE_REF_SCOPE);
    }
    js_definition found = {0};
    if (depth && js_token_table(scope) == JS_TABLE_ASSEMBLY_REF)
        found = find_module(types, js_metadata_string(type.metadata, scope, JS_ASSEMBLY_REF_NAME));
    while (depth--)
        found = find_name(types, found, js_metadata_string(type.metadata, chain[depth], JS_TYPE_NAMESPACE),
                          js_metadata_string(type.metadata, chain[depth], JS_TYPE_NAME));
    return js_metadata_check(type.metadata, NULL) ? found : (js_definition){0};
}
