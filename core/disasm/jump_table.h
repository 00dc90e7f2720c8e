/* Recognising the table behind an indirect jump. */
#ifndef JS_DISASM_JUMP_TABLE_H
#define JS_DISASM_JUMP_TABLE_H

#include "disasm/flow.h"

/* Adds the table to the walk, and its targets as entries. False if the jump has no table that is understood.
 */
bool js_find_jump_table(js_flow_walk *walk, const js_instruction *jump);
/* Ends each table where the next begins, which one without a range check may have overrun. */
void js_separate_jump_tables(js_flow_walk *walk);
/* NULL if no table begins there. */
const js_jump_table *js_jump_table_at(const js_flow_walk *walk, uint64_t address);

#endif
