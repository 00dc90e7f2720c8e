/* A row of DWARF CFI, as libdw gives it, turned into a rule. */
#ifndef JS_TARGET_CFI_RULE_H
#define JS_TARGET_CFI_RULE_H

#include "isa/rule.h"

#include <elfutils/libdw.h>

/* False if the CFA or the return address needs more than a rule can say. */
bool js_rule_from_cfi(Dwarf_Frame *frame, const js_cpu *cpu, uint64_t pc, js_rule *rule);

#endif
