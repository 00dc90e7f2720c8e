/* IA-64 descriptors and rules in words and as JSON. */
#ifndef JS_COMMAND_UNWINDINFO_IA64_WORDS_H
#define JS_COMMAND_UNWINDINFO_IA64_WORDS_H

#include "command/output.h"
#include "format/ia64_rule.h"

void js_ia64_descriptor_text(js_buffer *out, const js_ia64_descriptor *descriptor);
json_t *js_ia64_descriptor_json(const js_ia64_descriptor *descriptor);

void js_ia64_rule_text(js_buffer *out, const js_ia64_rule *rule);
json_t *js_ia64_rule_json(const js_ia64_rule *rule);

#endif
