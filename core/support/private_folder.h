/* A temporary folder that only the user can enter. */
#ifndef JS_SUPPORT_PRIVATE_FOLDER_H
#define JS_SUPPORT_PRIVATE_FOLDER_H

#include "support/arena.h"

/* Gives its path, which is absolute and can stand between double quotes in a debugger's command. The caller
 * removes it. */
const char *js_private_folder_create(js_arena *arena, js_error *error);

#endif
