/* From a type in the metadata to the MethodTable that the runtime loaded for it, and back. */
#include "runtime/coreclr/value_types.h"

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
    js_map_deinit(&finder->instantiations);
    js_map_deinit(&finder->layouts);
    js_namer_deinit(&finder->namer);
}

js_definition js_clr_definition_of(js_clr_finder *finder, uint64_t method_table) {
    js_definition found = {0};
    js_peek peek = {.target = finder->namer.target};
    found.metadata = js_clr_metadata_of_type(finder->naming, method_table, &found.token);
    found.module = found.metadata ? js_coreclr_type_module(finder->naming->clr, &peek, method_table) : 0;
    return found;
}

/* Only the instantiations that have an EEClass of their own matter. */
static void add_instantiation(js_clr_naming *naming, uint64_t module, uint64_t type) {
    (void)module;
    js_clr_finder *finder = (js_clr_finder *)naming->namer;
    if (js_clr_word(naming, type + JS_CLR_TABLE_CLASS) & JS_CLR_CANONICAL_TAG)
        return;
    uint64_t key = js_definition_key(js_clr_definition_of(finder, type));
    instantiation entry = {type, js_map_get(&finder->instantiations, key)};
    instantiation *kept = js_arena_copy(&finder->namer.arena, &entry, 1, sizeof entry);
    finder->namer.failed |= !kept || !js_map_put(&finder->instantiations, key, kept);
}

uint64_t js_clr_find_layout(js_clr_finder *finder, js_definition definition, const char *shared_name) {
    enum { AMBIGUOUS = 1 };
    if (!finder->has_instantiations)
        js_clr_visit_types(finder->naming, true, add_instantiation);
    finder->has_instantiations = true;
    uint64_t key = js_definition_key(definition);
    JS_AUTO_BUFFER name = {0};
    for (const instantiation *each = js_map_get(&finder->instantiations, key); each; each = each->next) {
        js_buffer_truncate(&name, 0);
        if (!js_coreclr_type_name(finder->naming->clr, each->method_table, &name, NULL))
            continue;
        uint64_t named = js_hash_text(js_buffer_text(&name), key);
        js_clr_map_address(finder->naming, &finder->layouts, named,
                           js_map_get(&finder->layouts, named) ? AMBIGUOUS : each->method_table);
    }
    js_map_remove(&finder->instantiations, key);
    uint64_t found = (uintptr_t)js_map_get(&finder->layouts, js_hash_text(shared_name, key));
    return found == AMBIGUOUS ? 0 : found;
}
