/* Whole files in and out. */
#ifndef JS_SUPPORT_FILE_H
#define JS_SUPPORT_FILE_H

#include "support/cursor.h"

/* Opens a regular file for reading; -1 on failure. A path from a target may name a pipe or a device,
 * which is refused without being opened. A missing file is JS_NOT_FOUND. */
int js_file_open(const char *path, js_error *error);

bool js_file_map(const char *path, js_bytes *contents, js_error *error);
/* Accepts a zeroed range. */
void js_file_unmap(js_bytes *contents);

bool js_file_write_all(int descriptor, js_bytes contents);
/* Replaces the file atomically, through a symbolic link and keeping its mode and owner. It forks. */
bool js_file_replace(const char *path, js_bytes contents, js_error *error);

#endif
