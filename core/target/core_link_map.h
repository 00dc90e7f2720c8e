/* Kernels before 3.7 list no mapped files in a core, and most Itanium machines ran those. Nor does qemu. The
 * program's own headers and the dynamic loader's link map say where the files were. */
#ifndef JS_TARGET_CORE_LINK_MAP_H
#define JS_TARGET_CORE_LINK_MAP_H

#include "target/core_notes.h"

/* Fills in notes->files. `ops` and `source` read the core, and must take the path `*name` for `executable`
 * as soon as that is set. The paths are in `arena`. */
bool js_core_files_from_link_map(js_core_notes *notes, const char *executable, const char **name,
                                 const js_target_ops *ops, void *source, js_arena *arena, js_error *error);

#endif
