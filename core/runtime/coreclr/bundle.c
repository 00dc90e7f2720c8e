#include "runtime/coreclr/bundle.h"

#include "runtime/steady_file.h"

#include <zlib.h>

/* The format has been the same since .NET 6. */
enum { FORMAT = 6, MANIFEST_LIMIT = 16 << 20, FILE_LIMIT = 256 << 20 };
enum { LOCATIONS_AND_FLAGS = 40 };

/* In the program's data, this follows the file offset of the manifest. */
static const uint8_t signature[] = {0x8b, 0x12, 0x02, 0xb9, 0x6a, 0x61, 0x20, 0x38,
                                    0x72, 0x7b, 0x93, 0x02, 0x14, 0xd7, 0xa0, 0x32};

typedef struct bundled_file {
    uint64_t offset, size, compressed_size;
} bundled_file;

static bool skip_string_and_compare(js_cursor *cursor, const char *text) {
    js_bytes found = js_cursor_take(cursor, js_cursor_uleb(cursor));
    return found.size && found.size == strlen(text) && memcmp(found.data, text, found.size) == 0;
}

static bool find_file(js_bytes manifest, const char *name, bundled_file *file, js_error *error) {
    js_cursor cursor = js_cursor_at(manifest, 0);
    if (js_cursor_u32(&cursor) != FORMAT)
        return js_fail(error, JS_UNSUPPORTED, "the bundle has an unknown format");
    js_cursor_u32(&cursor); /* the minor version */
    uint32_t count = js_cursor_u32(&cursor);
    skip_string_and_compare(&cursor, ""); /* the bundle's id */
    js_cursor_take(&cursor, LOCATIONS_AND_FLAGS);
    for (; count && js_cursor_check(&cursor, "the bundle's manifest", error); count--) {
        file->offset = js_cursor_u64(&cursor);
        file->size = js_cursor_u64(&cursor);
        file->compressed_size = js_cursor_u64(&cursor);
        js_cursor_u8(&cursor); /* its kind */
        if (skip_string_and_compare(&cursor, name))
            return true;
    }
    return !count && js_fail(error, JS_NOT_FOUND, "the bundle has no %s", name);
}

static bool inflate_file(js_steady_file *bundle, const bundled_file *file, uint8_t *contents,
                         js_error *error) {
    JS_AUTO_FREE uint8_t *packed = malloc(file->compressed_size);
    if (!packed)
        return js_fail_memory(error);
    if (!js_steady_read(bundle, file->offset, packed, file->compressed_size, error))
        return false;
    z_stream stream = {.next_in = packed, .avail_in = file->compressed_size, .avail_out = file->size};
    stream.next_out = contents;
    bool is_whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END &&
                    stream.avail_out == 0;
    inflateEnd(&stream);
    return is_whole || js_fail(error, JS_CORRUPT, "a file in the bundle does not decompress");
}

bool js_bundle_read(js_target *target, const js_module *program, const char *name, js_arena *arena,
                    js_bytes *contents, js_error *error) {
    uint64_t address, offset, bias;
    if (!js_module_find_data(target, program, (js_bytes){signature, sizeof signature}, &address, error) ||
        !js_target_read_u64(target, address - sizeof offset, &offset, error))
        return false;
    if (!offset || !js_module_file(target, program, &bias))
        return js_fail(error, JS_NOT_FOUND, "%s is no bundle, or is not at hand", program->path);
    JS_CLEANUP(js_steady_close) js_steady_file bundle;
    if (!js_steady_open(&bundle, target, program->path, error))
        return false;
    size_t size = offset < bundle.size ? JS_MIN(bundle.size - offset, (uint64_t)MANIFEST_LIMIT) : 0;
    JS_AUTO_FREE uint8_t *manifest = malloc(size + 1);
    if (!manifest)
        return js_fail_memory(error);
    bundled_file file;
    if (!js_steady_read(&bundle, offset, manifest, size, error) ||
        !find_file((js_bytes){manifest, size}, name, &file, error))
        return false;
    if (file.size > FILE_LIMIT || file.compressed_size > FILE_LIMIT)
        return js_fail(error, JS_LIMIT, "%s is larger than %d MB", name, FILE_LIMIT >> 20);
    uint8_t *bytes = js_arena_alloc(arena, file.size, 1);
    if (!bytes)
        return js_fail_memory(error);
    *contents = (js_bytes){bytes, file.size};
    return file.compressed_size ? inflate_file(&bundle, &file, bytes, error)
                                : js_steady_read(&bundle, file.offset, bytes, file.size, error);
}
