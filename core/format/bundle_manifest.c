#include "format/bundle_manifest.h"

/* The format has been the same since .NET 6. */
enum { FORMAT = 6, LOCATIONS_AND_FLAGS = 40 };

static js_bytes take_string(js_cursor *cursor) {
    return js_cursor_take(cursor, js_cursor_uleb(cursor));
}

bool js_bundle_manifest_find(js_bytes manifest, const char *name, js_bundled_file *file, js_error *error) {
    js_cursor cursor = js_cursor_at(manifest, 0);
    if (js_cursor_u32(&cursor) != FORMAT)
        return js_fail(error, JS_UNSUPPORTED, "the bundle has an unknown format");
    js_cursor_u32(&cursor); /* the minor version */
    uint32_t count = js_cursor_u32(&cursor);
    take_string(&cursor); /* the bundle's id */
    js_cursor_take(&cursor, LOCATIONS_AND_FLAGS);
    for (; count && !cursor.failed; count--) {
        file->offset = js_cursor_u64(&cursor);
        file->size = js_cursor_u64(&cursor);
        file->compressed_size = js_cursor_u64(&cursor);
        js_cursor_u8(&cursor); /* its kind */
        js_bytes path = take_string(&cursor);
        if (path.size && path.size == strlen(name) && memcmp(path.data, name, path.size) == 0)
            return (file->size <= JS_BUNDLED_FILE_LIMIT && file->compressed_size <= JS_BUNDLED_FILE_LIMIT) ||
                   js_fail(error, JS_LIMIT, "%s is larger than %d MiB", name, JS_BUNDLED_FILE_LIMIT >> 20);
    }
    return js_cursor_check(&cursor, "the bundle's manifest", error) &&
           js_fail(error, JS_NOT_FOUND, "the bundle has no %s", name);
}
