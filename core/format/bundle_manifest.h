/* The list of the files in a single-file .NET program. */
#ifndef JS_FORMAT_BUNDLE_MANIFEST_H
#define JS_FORMAT_BUNDLE_MANIFEST_H

#include "support/cursor.h"

enum { JS_BUNDLE_MANIFEST_LIMIT = 16 << 20, JS_BUNDLED_FILE_LIMIT = 256 << 20 };

typedef struct js_bundled_file {
    uint64_t offset, size;
    uint64_t compressed_size; /* 0 if it is stored as it is */
} js_bundled_file;

/* `manifest` may reach past its end. JS_NOT_FOUND if it has no file of that name. */
bool js_bundle_manifest_find(js_bytes manifest, const char *name, js_bundled_file *file, js_error *error);

#endif
