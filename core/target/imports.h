/* The functions that a module imports, which have no symbols of their own in it. */
#ifndef JS_TARGET_IMPORTS_H
#define JS_TARGET_IMPORTS_H

#include "target/native.h"

/* Whether the address is in a procedure linkage table. */
bool js_is_import_stub(js_target *target, const js_module *module, uint64_t address);
/* Appends the symbol that the loader puts in this cell of the global offset table, if it is one. */
bool js_name_import(js_target *target, const js_module *module, uint64_t cell, js_buffer *name);

#endif
