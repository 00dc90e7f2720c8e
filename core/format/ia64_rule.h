/* What a procedure's descriptors amount to at one instruction. */
#ifndef JS_FORMAT_IA64_RULE_H
#define JS_FORMAT_IA64_RULE_H

#include "format/ia64_descriptor.h"
#include "support/map.h"
#include "support/vector.h"

enum { JS_IA64_DESCRIPTORS_LIMIT = 256 * 1024, JS_IA64_NESTING_LIMIT = 1024 };

typedef struct js_ia64_rule {
    js_ia64_items saved;
    js_ia64_where where[JS_IA64_ITEM_COUNT]; /* set for the saved items only */
    uint64_t consulted;                      /* the predicates that the rule depends on, true or false */
    uint16_t return_link;                    /* holds rp until it is saved */
    bool uses_static_registers;              /* something is saved in a register other than r32 to r127 */
    js_ia64_abi marker;
} js_ia64_rule;

/* Memory that is reused from one procedure to the next. A zeroed one is ready. */
typedef struct js_ia64_workspace {
    JS_VECTOR(struct js_ia64_event) events;
    JS_VECTOR(struct js_ia64_state) states;
    js_map labels;
} js_ia64_workspace;

void js_ia64_workspace_deinit(js_ia64_workspace *workspace);

/* The rule of a procedure that saves nothing. */
void js_ia64_leaf_rule(js_ia64_rule *rule);

/* The rule just before slot `time` of the procedure runs. `predicates` has a bit for each, as the code
 * names them. */
bool js_ia64_rule_at(js_ia64_workspace *workspace, js_bytes descriptors, uint64_t time, uint64_t predicates,
                     js_ia64_rule *rule, js_error *error);

#endif
