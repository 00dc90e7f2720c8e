/* The runtime's own readers of metadata, which it calls importers. */
#ifndef JS_RUNTIME_CORECLR_IMPORTER_H
#define JS_RUNTIME_CORECLR_IMPORTER_H

#include "runtime/assembly.h"

/* A core does not hold an assembly's pages, so they come from whatever file has its path now. The importer
 * remembers where each table and heap was, which tells most other builds from the one that was loaded. True
 * if it cannot tell. */
bool js_clr_importer_agrees(js_target *target, uint64_t importer, const js_assembly *assembly);

/* .NET 8 has the metadata of an AssemblyBuilder only inside its importer, where it keeps growing. */
js_assembly *js_clr_importer_open_emitted(js_target *target, uint64_t importer, js_error *error);
/* Changes when it grows. */
uint64_t js_clr_importer_emitted_stamp(js_target *target, uint64_t importer);

#endif
