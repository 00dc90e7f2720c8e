/* Ruling out code by the words of a METHOD pattern, which costs far less than spelling each method's name.
 * Both are true whenever they cannot tell, and for a NULL pattern. */
#ifndef JS_RUNTIME_CORECLR_NAME_FILTER_H
#define JS_RUNTIME_CORECLR_NAME_FILTER_H

#include "runtime/coreclr/coreclr.h"

/* An image that was compiled together with others may also hold generic code that only they name. */
bool js_coreclr_image_may_match(js_coreclr *clr, const js_coreclr_section *section, const char *pattern);
bool js_coreclr_method_may_match(js_coreclr *clr, uint64_t method_desc, const char *pattern);

#endif
