/* The marked block that loads a plugin from the user's own init files. */
#ifndef JS_COMMAND_INIT_FILES_H
#define JS_COMMAND_INIT_FILES_H

#include "command/output.h"

/* Both say which files they changed. Installing again replaces the block, and uninstalling leaves each
 * file byte for byte as it was. */
bool js_init_files_install(js_output *out, js_error *error);
bool js_init_files_uninstall(js_output *out, js_error *error);

#endif
