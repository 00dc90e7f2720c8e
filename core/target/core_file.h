/* A Linux core file as a target. Pages that the core left out come from the files that were mapped. */
#ifndef JS_TARGET_CORE_FILE_H
#define JS_TARGET_CORE_FILE_H

#include "target/target.h"

/* `executable` stands in for the program that the core names, and `sysroot` goes before every other
 * path. Either may be NULL. */
js_target *js_core_file_open(const char *path, const char *executable, const char *sysroot, js_error *error);
/* The auxiliary vector of such a target. */
js_bytes js_core_file_auxv(const js_target *target);

#endif
