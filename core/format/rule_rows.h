/* The rows of a rule table, while an unwind format is being decoded. */
#ifndef JS_FORMAT_RULE_ROWS_H
#define JS_FORMAT_RULE_ROWS_H

#include "isa/rule.h"
#include "support/vector.h"

typedef JS_VECTOR(js_rule_row) js_rule_rows;

/* Replaces any rows at or past `offset`. */
bool js_rule_rows_add(js_rule_rows *rows, uint32_t offset, const js_rule *rule, js_error *error);

#endif
