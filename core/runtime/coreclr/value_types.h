/* CoreCLR's types, for variables. Their shape comes from the metadata, since the runtime keeps no types for
 * locals and fields. Only sizes and offsets come from the runtime. */
#ifndef JS_RUNTIME_CORECLR_VALUE_TYPES_H
#define JS_RUNTIME_CORECLR_VALUE_TYPES_H

#include "runtime/coreclr/naming/naming.h"
#include "runtime/signatures.h"

#define JS_CLR_SHARED_TYPE "System.__Canon"

typedef struct js_clr_finder {
    js_namer namer; /* comes first, so that a visitor of types can get here from it */
    js_clr_naming *naming;
    js_map instantiations; /* lists of MethodTables, by definition */
    js_map layouts;        /* MethodTables, by definition and name */
    bool has_instantiations;
} js_clr_finder;

/* value_finder.c */

bool js_clr_finder_init(js_clr_finder *finder, js_runtime *runtime);
void js_clr_finder_deinit(js_clr_finder *finder);

js_definition js_clr_definition_of(js_clr_finder *finder, uint64_t method_table);
/* The MethodTable that an instantiation shares its layout with, or 0 if it is not loaded. In `shared_name`,
 * each argument that is an object is JS_CLR_SHARED_TYPE. */
uint64_t js_clr_find_layout(js_clr_finder *finder, js_definition definition, const char *shared_name);

/* value_types.c */

extern const js_value_ops js_coreclr_values;

#endif
