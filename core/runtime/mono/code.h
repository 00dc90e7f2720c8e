/* From an entry of a domain's table to the code that it stands for. */
#ifndef JS_RUNTIME_MONO_CODE_H
#define JS_RUNTIME_MONO_CODE_H

#include "runtime/mono/jit_table.h"

/* False for the entries of AOT methods and of stubs that are known by their bytes: both are better described
 * without the table. */
bool js_mono_is_own_code(js_mono *mono, const js_mono_entry *entry);
js_code js_mono_code_of(js_mono *mono, const js_mono_entry *entry, uint64_t domain);

#endif
