#include "runtime/coreclr/bundle.h"

#include "format/bundle_manifest.h"
#include "runtime/steady_file.h"
#include "support/inflate.h"

/* In the program's data, this follows the file offset of the manifest. */
static const uint8_t signature[] = {0x8b, 0x12, 0x02, 0xb9, 0x6a, 0x61, 0x20, 0x38,
                                    0x72, 0x7b, 0x93, 0x02, 0x14, 0xd7, 0xa0, 0x32};

static bool inflate_file(js_steady_file *bundle, const js_bundled_file *file, uint8_t *contents,
                         js_error *error) {
    JS_AUTO_FREE uint8_t *packed = malloc(file->compressed_size);
    if (!packed)
        return js_fail_memory(error);
    return js_steady_read(bundle, file->offset, packed, file->compressed_size, error) &&
           js_inflate((js_bytes){packed, file->compressed_size}, contents, file->size, "a file in the bundle",
                      error);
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
    size_t size = offset < bundle.size ? JS_MIN(bundle.size - offset, (uint64_t)JS_BUNDLE_MANIFEST_LIMIT) : 0;
    JS_AUTO_FREE uint8_t *manifest = malloc(size + 1);
    if (!manifest)
        return js_fail_memory(error);
    js_bundled_file file;
    if (!js_steady_read(&bundle, offset, manifest, size, error) ||
        !js_bundle_manifest_find((js_bytes){manifest, size}, name, &file, error))
        return false;
    uint64_t stored = file.compressed_size ? file.compressed_size : file.size;
    if (file.offset > bundle.size || stored > bundle.size - file.offset)
        return js_fail(error, JS_CORRUPT, "the bundle is truncated: %s lies past its end", name);
    uint8_t *bytes = js_arena_alloc(arena, file.size, 1);
    if (!bytes)
        return js_fail_memory(error);
    *contents = (js_bytes){bytes, file.size};
    return file.compressed_size ? inflate_file(&bundle, &file, bytes, error)
                                : js_steady_read(&bundle, file.offset, bytes, file.size, error);
}
