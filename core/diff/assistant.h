/* A second thread that captures a long list of methods from its end, while the caller works from its start.
 *
 * The two share nothing but a count: the assistant has a target, a runtime and a capturer of its own. */
#ifndef JS_DIFF_ASSISTANT_H
#define JS_DIFF_ASSISTANT_H

#include "disasm/capture.h"

typedef struct js_assistant js_assistant;

/* NULL where one would not help or cannot be had. The other functions accept that. */
js_assistant *js_assistant_start(js_runtime *runtime, const js_methods *methods);
void js_assistant_destroy(js_assistant *assistant);

/* To be asked for each method in turn. NULL if the caller is to capture it, as it also is after a failure.
 * The body lasts as long as the assistant. */
const js_body *js_assistant_body(js_assistant *assistant, size_t index);

#endif
