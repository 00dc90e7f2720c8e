/* From a name in the metadata to the type that the runtime loaded for it. */
#include "runtime/coreclr/value_types.h"

enum { EXPORTED_NAME = 2, EXPORTED_NAMESPACE, EXPORTED_IMPLEMENTATION };
enum { VISIBILITY_MASK = 7, FIRST_NESTED_VISIBILITY = 2, FORWARDING_LIMIT = 8, ROW_LIMIT = 1 << 20 };

typedef struct instantiation {
    uint64_t method_table;
    struct instantiation *next;
} instantiation;

bool js_clr_finder_init(js_clr_finder *finder, js_runtime *runtime) {
    if (!js_namer_init(&finder->namer, runtime->target, runtime, NULL))
        return false;
    finder->naming = finder->namer.state;
    return true;
}

void js_clr_finder_deinit(js_clr_finder *finder) {
    js_map_deinit(&finder->names);
    js_map_deinit(&finder->instantiations);
    js_map_deinit(&finder->layouts);
    js_namer_deinit(&finder->namer);
}

js_clr_definition js_clr_definition_of(js_clr_finder *finder, uint64_t method_table) {
    js_clr_definition found = {0};
    js_peek peek = {.target = finder->namer.target};
    found.metadata = js_clr_metadata_of_type(finder->naming, method_table, &found.token);
    found.module = found.metadata ? js_coreclr_type_module(finder->naming->clr, &peek, method_table) : 0;
    return found;
}

static uint64_t hash_text(const char *text, uint64_t seed) {
    return js_hash(text, strlen(text) + 1, seed);
}

static uint64_t definition_key(js_clr_definition definition) {
    return js_hash(&definition.token, sizeof definition.token, definition.module);
}

static js_clr_definition module_at(js_clr_finder *finder, size_t index) {
    uint64_t module = finder->naming->modules.items[index];
    js_assembly *assembly = js_coreclr_assembly(finder->naming->clr, module, NULL);
    return assembly ? (js_clr_definition){module, &assembly->metadata, 0} : (js_clr_definition){0};
}

/* The module of that name. If load contexts have several, nothing says which is meant. */
static js_clr_definition find_module(js_clr_finder *finder, const char *name) {
    js_clr_read_modules(finder->naming);
    uint64_t key = hash_text(name, 0);
    js_clr_definition *found = js_map_get(&finder->names, key);
    if (found)
        return *found;
    found = js_arena_alloc(&finder->namer.arena, 1, sizeof *found);
    finder->namer.failed |= !found || !js_map_put(&finder->names, key, found);
    size_t matches = 0;
    for (size_t i = 0; found && i < finder->naming->modules.count; i++) {
        js_clr_definition each = module_at(finder, i);
        const char *own =
            each.module ? js_metadata_string(each.metadata, js_token(JS_TABLE_ASSEMBLY, 1), JS_ASSEMBLY_NAME)
                        : "";
        if (each.module && js_metadata_check(each.metadata, NULL) && strcasecmp(own, name) == 0)
            *found = matches++ ? (js_clr_definition){0} : each;
    }
    /* Precompiled code runs without loading the assemblies that only forward to CoreLib. */
    if (found && !matches && finder->naming->modules.count &&
        strncmp(name, "System.", strlen("System.")) == 0)
        *found = module_at(finder, 0);
    return found ? *found : (js_clr_definition){0};
}

static uint64_t name_key(js_clr_definition scope, const char *name_space, const char *name) {
    return hash_text(name, hash_text(name_space, definition_key(scope)));
}

static uint32_t enclosing_type(js_metadata *metadata, uint32_t token) {
    if ((js_metadata_get(metadata, token, JS_TYPE_DEF_FLAGS) & VISIBILITY_MASK) < FIRST_NESTED_VISIBILITY ||
        js_metadata_find_cost(metadata, JS_TABLE_NESTED_CLASS))
        return 0;
    js_rows rows = js_metadata_find(metadata, JS_TABLE_NESTED_CLASS, JS_NESTED_CLASS, token);
    return js_metadata_get(metadata, js_token(JS_TABLE_NESTED_CLASS, rows.first), JS_NESTED_ENCLOSING);
}

static void index_table(js_clr_finder *finder, js_clr_definition scope, js_table table,
                        unsigned name_column) {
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
            js_clr_map_address(finder->naming, &finder->names, key, token);
    }
}

/* `scope` has the enclosing type's token, or 0. */
static js_clr_definition find_name(js_clr_finder *finder, js_clr_definition scope, const char *name_space,
                                   const char *name) {
    for (unsigned i = 0; scope.module && i < FORWARDING_LIMIT; i++) {
        if (!js_map_get(&finder->names, scope.module)) {
            js_clr_map_address(finder->naming, &finder->names, scope.module, scope.module);
            index_table(finder, scope, JS_TABLE_EXPORTED_TYPE, EXPORTED_NAME);
            index_table(finder, scope, JS_TABLE_TYPE_DEF, JS_TYPE_NAME);
        }
        scope.token = (uintptr_t)js_map_get(&finder->names, name_key(scope, name_space, name));
        if (js_token_table(scope.token) == JS_TABLE_TYPE_DEF)
            return scope;
        if (!scope.token)
            break;
        uint32_t assembly = js_metadata_get(scope.metadata, scope.token, EXPORTED_IMPLEMENTATION);
        scope = find_module(finder, js_metadata_string(scope.metadata, assembly, JS_ASSEMBLY_REF_NAME));
    }
    return (js_clr_definition){0};
}

js_clr_definition js_clr_resolve(js_clr_finder *finder, js_clr_definition type) {
    if (js_token_table(type.token) == JS_TABLE_TYPE_DEF)
        return type;
    uint32_t chain[JS_TYPE_DEPTH_LIMIT], scope = type.token;
    size_t depth = 0;
    for (; js_token_table(scope) == JS_TABLE_TYPE_REF && depth < JS_COUNT(chain); depth++) {
        chain[depth] = scope;
        scope = js_metadata_get(type.metadata, scope, JS_TYPE_REF_SCOPE);
    }
    js_clr_definition found = {0};
    if (depth && js_token_table(scope) == JS_TABLE_ASSEMBLY_REF)
        found = find_module(finder, js_metadata_string(type.metadata, scope, JS_ASSEMBLY_REF_NAME));
    while (depth--)
        found = find_name(finder, found, js_metadata_string(type.metadata, chain[depth], JS_TYPE_NAMESPACE),
                          js_metadata_string(type.metadata, chain[depth], JS_TYPE_NAME));
    return js_metadata_check(type.metadata, NULL) ? found : (js_clr_definition){0};
}

/* Only the instantiations that have an EEClass of their own matter. */
static void add_instantiation(js_clr_naming *naming, uint64_t module, uint64_t type) {
    (void)module;
    js_clr_finder *finder = (js_clr_finder *)naming->namer;
    if (js_clr_word(naming, type + JS_CLR_TABLE_CLASS) & 1)
        return;
    uint64_t key = definition_key(js_clr_definition_of(finder, type));
    instantiation entry = {type, js_map_get(&finder->instantiations, key)};
    instantiation *kept = js_arena_copy(&finder->namer.arena, &entry, 1, sizeof entry);
    finder->namer.failed |= !kept || !js_map_put(&finder->instantiations, key, kept);
}

uint64_t js_clr_find_layout(js_clr_finder *finder, js_clr_definition definition, const char *shared_name) {
    enum { AMBIGUOUS = 1 };
    if (!finder->has_instantiations)
        js_clr_visit_types(finder->naming, true, add_instantiation);
    finder->has_instantiations = true;
    uint64_t key = definition_key(definition);
    JS_AUTO_BUFFER name = {0};
    for (const instantiation *each = js_map_get(&finder->instantiations, key); each; each = each->next) {
        js_buffer_truncate(&name, 0);
        if (!js_coreclr_type_name(finder->naming->clr, each->method_table, &name, NULL))
            continue;
        uint64_t named = hash_text(js_buffer_text(&name), key);
        js_clr_map_address(finder->naming, &finder->layouts, named,
                           js_map_get(&finder->layouts, named) ? AMBIGUOUS : each->method_table);
    }
    js_map_remove(&finder->instantiations, key);
    uint64_t found = (uintptr_t)js_map_get(&finder->layouts, hash_text(shared_name, key));
    return found == AMBIGUOUS ? 0 : found;
}
