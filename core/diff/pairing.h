/* Deciding which body of one snapshot to compare with which of another. */
#ifndef JS_DIFF_PAIRING_H
#define JS_DIFF_PAIRING_H

#include "diff/compare.h"

/* Sets `partners[i]`, for each body of `a`, to a body of `b` or to NULL. No body is given twice. The comparer
 * serves to tell bodies of one name apart, and learns whether generated names were renumbered. */
bool js_pair_bodies(js_comparer *comparer, const js_snapshot *a, const js_snapshot *b,
                    const js_body **partners, js_error *error);

/* Higher for the tier that a program is likelier to spend its time in. */
unsigned js_tier_rank(const char *tier);

#endif
