/* From the raw name of a type's definition, such as Shop.Ledger`1.Page, to C#'s. NativeAOT has such names in
 * its metadata and, mangled, in its symbols. */
#ifndef JS_FORMAT_AOT_SPELLING_H
#define JS_FORMAT_AOT_SPELLING_H

#include "format/names.h"

/* The number of generic parameters that a raw name says its type has. */
size_t js_aot_arity(const char *raw_name);
/* Shop.Ledger<int>.Page. An owner, which a member will follow, is never a keyword. */
void js_aot_put_type(js_buffer *out, const char *raw_name, js_type_arguments arguments, bool is_owner);
/* <A, B>, or nothing. */
void js_aot_put_arguments(js_buffer *out, js_type_arguments arguments);

#endif
