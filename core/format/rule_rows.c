#include "format/rule_rows.h"

bool js_rule_rows_add(js_rule_rows *rows, uint32_t offset, const js_rule *rule, js_error *error) {
    while (rows->count && rows->items[rows->count - 1].offset >= offset)
        rows->count--;
    return js_vector_push(rows, (js_rule_row){offset, *rule}) || js_fail_memory(error);
}
