/* What a module's sections tell where its symbols do not: its imports and its functions' bounds. */
#ifndef JS_TARGET_IMPORTS_H
#define JS_TARGET_IMPORTS_H

#include "target/native.h"

/* Whether the address is in a procedure linkage table. */
bool js_is_import_stub(js_target *target, const js_module *module, uint64_t address);
/* Appends the symbol that the loader puts in this cell of the global offset table, if it is one. */
bool js_name_import(js_target *target, const js_module *module, uint64_t cell, js_buffer *name);

/* Appends a symbol, demangled. */
void js_put_symbol(js_buffer *name, const char *symbol);
/* The module's first section of that name, with `sh_addr` as in the target. */
bool js_module_section(js_target *target, const js_module *module, const char *name, GElf_Shdr *header);

/* The function around an address, stripped or not, by the table that exceptions use to unwind it. */
bool js_module_function_bounds(js_target *target, const js_module *module, uint64_t address, uint64_t *start,
                               uint64_t *size);

#endif
