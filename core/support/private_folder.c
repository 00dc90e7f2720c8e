#include "support/private_folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *js_private_folder_create(js_arena *arena, js_error *error) {
    const char *parent = secure_getenv("TMPDIR");
    if (!parent || *parent != '/' || strpbrk(parent, "\"\\`\r\n"))
        parent = P_tmpdir;
    char *folder = js_arena_format(arena, "%s/jitscope-XXXXXX", parent);
    if (folder && mkdtemp(folder))
        return folder;
    js_error_set_errno(error, "cannot make a folder in %s", parent);
    return NULL;
}
