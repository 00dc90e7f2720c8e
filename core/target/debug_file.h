/* Finding a module's debug file, and the file of DWARF that dwz made it share with others. */
#ifndef JS_TARGET_DEBUG_FILE_H
#define JS_TARGET_DEBUG_FILE_H

#include "target/native.h"

/* libdw's `find_debuginfo`, for a module whose user data is its js_module_state. libdw's standard search
 * would also go to the network. */
int js_find_debug_file(Dwfl_Module *module, void **userdata, const char *name, Dwarf_Addr base,
                       const char *file_name, const char *link, GElf_Word crc, char **found_name);

#endif
