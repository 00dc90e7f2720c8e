/* The assemblies that a ReadyToRun image refers to by index: 0 is its own, then come its assembly
 * references, its manifest (metadata that the compiler wrote), and the manifest's references. */
#include "runtime/precompiled.h"

#include "support/text.h"

typedef struct module {
    js_assembly *assembly;
    js_error failure;
} module;

static const char system_module[] = "System.Private.CoreLib";

void js_precompiled_drop_assemblies(js_precompiled *image) {
    for (size_t i = 0; i < image->modules.capacity; i++) {
        const module *known = image->modules.slots[i].value;
        js_assembly_close(known ? known->assembly : NULL);
    }
    js_map_deinit(&image->modules);
}

static js_metadata *open_manifest(js_precompiled *image, js_error *error) {
    js_bytes bytes;
    if (!image->has_manifest)
        image->has_manifest = js_pe_view(&image->pe, js_r2r_section(&image->r2r, JS_R2R_MANIFEST),
                                         "the manifest", &bytes, error) &&
                              js_metadata_open(&image->manifest, bytes, image->pe.lazy, error);
    return image->has_manifest ? &image->manifest : NULL;
}

static bool count_own_references(js_precompiled *image, uint32_t *count, js_error *error) {
    const js_assembly *own = image->r2r.is_composite ? NULL : js_precompiled_assembly(image, 0, error);
    *count = own ? js_metadata_rows(&own->metadata, JS_TABLE_ASSEMBLY_REF) : 0;
    return own || image->r2r.is_composite;
}

static const char *path_in_target(js_target *target, const char *file_name) {
    const js_mappings *mappings = js_target_mappings(target, NULL);
    for (size_t i = 0; mappings && i < mappings->count; i++)
        if (strcmp(js_path_base(mappings->items[i].path), file_name) == 0)
            return mappings->items[i].path;
    return NULL;
}

static js_assembly *open_named(const js_precompiled *image, const char *name, js_error *error) {
    JS_AUTO_BUFFER beside = {0};
    const char *own = image->path ? image->path : "";
    js_buffer_printf(&beside, "%.*s%s.dll", (int)(js_path_base(own) - own), own, name);
    if (!js_buffer_check(&beside, error))
        return NULL;
    if (strchr(name, '/')) {
        js_error_set(error, JS_CORRUPT, "an assembly is called %s", name);
        return NULL;
    }
    js_assembly *assembly = image->open_loaded ? image->open_loaded(image->context, beside.data) : NULL;
    if (assembly)
        return assembly;
    const char *loaded = path_in_target(image->target, js_path_base(beside.data));
    assembly = js_assembly_open_file(image->target, beside.data, error);
    return assembly || !loaded ? assembly : js_assembly_open_file(image->target, loaded, error);
}

static js_assembly *open_reference(const js_precompiled *image, js_metadata *metadata, uint32_t row,
                                   js_error *error) {
    const char *name =
        js_metadata_string(metadata, js_token(JS_TABLE_ASSEMBLY_REF, row), JS_ASSEMBLY_REF_NAME);
    return js_metadata_check(metadata, error) ? open_named(image, name, error) : NULL;
}

/* Tokens mean something only in the very build that the code was compiled against. */
static bool check_build(const js_precompiled *image, uint32_t row, const js_assembly *assembly,
                        js_error *error) {
    static const uint8_t unrecorded[JS_GUID_SIZE];
    js_bytes table, mvid;
    if (!js_pe_read(&image->pe, js_r2r_section(&image->r2r, JS_R2R_MANIFEST_MVIDS), "the MVIDs", &table,
                    error))
        return false;
    return !js_bytes_slice(table, (uint64_t)(row - 1) * JS_GUID_SIZE, JS_GUID_SIZE, &mvid) ||
           memcmp(mvid.data, unrecorded, JS_GUID_SIZE) == 0 ||
           memcmp(mvid.data, assembly->mvid, JS_GUID_SIZE) == 0 ||
           js_fail(error, JS_MISMATCH, "%s is not the build that it was compiled with", assembly->path);
}

static js_assembly *open_module(js_precompiled *image, uint32_t index, js_error *error) {
    if (index == 0)
        return image->file.size
                   ? js_assembly_open_bytes(image->target, image->file, image->path, error)
                   : js_assembly_open_image(image->target, image->base, JS_PE_MAPPED, image->path, error);
    uint32_t own_count;
    if (!count_own_references(image, &own_count, error))
        return NULL;
    if (index == JS_R2R_SYSTEM_MODULE)
        return open_named(image, system_module, error);
    if (index <= own_count)
        return open_reference(image, &js_precompiled_assembly(image, 0, NULL)->metadata, index, error);
    uint32_t row = index - own_count - 1;
    js_metadata *manifest = open_manifest(image, error);
    js_assembly *assembly = manifest ? open_reference(image, manifest, row, error) : NULL;
    if (!assembly || check_build(image, row, assembly, error))
        return assembly;
    js_assembly_close(assembly);
    return NULL;
}

/* The one assembly without references is the system module itself. */
static uint32_t canonical_index(js_precompiled *image, uint32_t index) {
    uint32_t count;
    bool is_own = index == JS_R2R_SYSTEM_MODULE && !image->r2r.is_composite &&
                  count_own_references(image, &count, NULL) && count == 0;
    return is_own ? 0 : index;
}

js_assembly *js_precompiled_assembly(js_precompiled *image, uint32_t index, js_error *error) {
    index = canonical_index(image, index);
    module *known = js_map_get(&image->modules, index);
    if (!known) {
        known = js_arena_alloc(&image->arena, 1, sizeof *known);
        if (!known || !js_map_put(&image->modules, index, known)) {
            js_fail_memory(error);
            return NULL;
        }
        known->assembly = open_module(image, index, &known->failure);
        if (!known->assembly) {
            js_error_prefix(&known->failure, "%s takes names from an assembly that cannot be used",
                            image->path ? js_path_base(image->path) : "an image");
            js_target_note(image->target, "%s", known->failure.message);
        }
    }
    if (!known->assembly)
        js_fail_as(error, &known->failure);
    return known->assembly;
}

static js_metadata *resolve(void *context, uint32_t index, js_error *error) {
    js_precompiled *image = context;
    uint32_t own_count;
    if (!count_own_references(image, &own_count, error))
        return NULL;
    /* A composite image has no module of its own, so its signatures name theirs before any token. */
    if (index == own_count + 1 || (index == 0 && image->r2r.is_composite))
        return open_manifest(image, error);
    js_assembly *assembly = js_precompiled_assembly(image, index, error);
    return assembly ? &assembly->metadata : NULL;
}

bool js_precompiled_spell(js_precompiled *image, uint32_t rva, js_speller *speller, js_cursor *signature,
                          js_buffer *out, js_error *error) {
    *signature = (js_cursor){0};
    js_pe_range range = {rva, JS_R2R_SIGNATURE_LIMIT};
    js_metadata *metadata = resolve(image, 0, error);
    if (!metadata || !js_pe_read_some(&image->pe, range, "a signature", &signature->bytes, error))
        return false;
    js_speller_init(speller, metadata, out);
    speller->resolve = resolve;
    speller->resolver_context = image;
    return true;
}
