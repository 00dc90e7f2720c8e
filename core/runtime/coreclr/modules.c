/* From the runtime's Module to its assembly. */
#include "runtime/coreclr/modules.h"

#include "runtime/coreclr/bundle.h"
#include "runtime/coreclr/coreclr.h"
#include "runtime/coreclr/importer.h"
#include "support/text.h"
#include "support/utf8.h"

enum { PE_ASSEMBLY_IMAGE = 8, PE_ASSEMBLY_IMPORTER = 24 };
enum { LAYOUT_MAPPED = 1 };
enum { STRING_SIZE = 0, STRING_FLAGS = 8, STRING_TEXT = 16, STRING_ENCODING = 7, STRING_UTF16 = 4 };
enum { PATH_LIMIT = 1 << 14, PE_HEADERS = 512, MODULE_LIMIT = 1 << 16 };

/* Where a module's metadata comes from. */
typedef struct module_source {
    uint64_t pe_assembly, image, importer;
    uint64_t base; /* of the PE image, or of bare metadata if there is no `image` */
    uint32_t metadata_size;
    js_pe_layout layout;
} module_source;

typedef struct known_module {
    uint64_t fingerprint, checked_epoch;
    js_assembly *assembly;
    const js_error *failure;
} known_module;

bool js_coreclr_list_modules(js_coreclr *clr, js_coreclr_modules *modules, js_error *error) {
    enum { FIRST_BLOCK = 8, BLOCK_SIZE = 8, BLOCK_ITEMS = 16 };
    js_peek peek = {.target = clr->target};
    uint64_t list = js_peek_u64(&peek, clr->layout.app_domain) + clr->layout.domain_assemblies;
    uint32_t left = js_peek_u32(&peek, list);
    if (left > MODULE_LIMIT)
        return js_fail(error, JS_CORRUPT, "the runtime claims %u assemblies", left);
    for (uint64_t block = list + FIRST_BLOCK; block && left; block = js_peek_u64(&peek, block)) {
        uint32_t size = js_peek_u32(&peek, block + BLOCK_SIZE);
        left = size ? left : 0;
        for (uint64_t i = 0; i < size && left; i++, left--) {
            uint64_t entry = js_peek_u64(&peek, block + BLOCK_ITEMS + sizeof(uint64_t) * i);
            /* .NET 10 lists records that point to the assemblies. */
            uint64_t assembly = entry && clr->layout.major == 10 ? js_peek_u64(&peek, entry) : entry;
            uint64_t module = assembly ? js_peek_u64(&peek, assembly + clr->layout.assembly_module) : 0;
            if (module && !js_vector_push(modules, module))
                return js_fail_memory(error);
        }
    }
    return js_peek_check(&peek, "the runtime's list of assemblies", error);
}

static module_source read_source(js_coreclr *clr, js_peek *peek, uint64_t module) {
    module_source source = {.pe_assembly = js_peek_u64(peek, module + clr->layout.module_pe_assembly)};
    source.image = js_peek_u64(peek, source.pe_assembly + PE_ASSEMBLY_IMAGE);
    js_target_read_u64(clr->target, source.pe_assembly + PE_ASSEMBLY_IMPORTER, &source.importer, NULL);
    if (source.image) {
        uint64_t layout = js_peek_u64(peek, source.image + clr->layout.image_loaded_layout);
        source.base = js_peek_u64(peek, layout + clr->layout.image_layout_base);
        source.layout = js_peek_u32(peek, layout + clr->layout.image_layout_flags) & LAYOUT_MAPPED
                            ? JS_PE_MAPPED
                            : JS_PE_FLAT;
    } else if (clr->layout.module_dynamic_metadata) {
        uint64_t saved = js_peek_u64(peek, module + clr->layout.module_dynamic_metadata);
        source.metadata_size = saved ? js_peek_u32(peek, saved) : 0;
        source.base = saved ? saved + sizeof source.metadata_size : 0;
    }
    return source;
}

static bool is_in_importer(const js_coreclr *clr, const module_source *source) {
    return !source->image && !clr->layout.module_dynamic_metadata;
}

static uint64_t fingerprint_of(js_coreclr *clr, const module_source *source) {
    if (is_in_importer(clr, source))
        return js_clr_importer_emitted_stamp(clr->target, source->importer);
    /* The headers hold a time stamp or a hash of the contents. */
    uint8_t headers[PE_HEADERS];
    size_t size = js_target_read_some(clr->target, source->base, headers, sizeof headers);
    return js_hash(headers, size, source->base + source->metadata_size);
}

uint64_t js_coreclr_module_fingerprint(js_coreclr *clr, uint64_t module) {
    js_peek peek = {.target = clr->target};
    module_source source = read_source(clr, &peek, module);
    /* A dynamic module's metadata grows while its code stays. */
    return source.image ? fingerprint_of(clr, &source) : source.pe_assembly;
}

/* An assembly that was loaded from bytes has no path. */
static void read_path(js_coreclr *clr, uint64_t image, js_buffer *path) {
    js_peek peek = {.target = clr->target};
    uint32_t size = js_peek_u32(&peek, image + STRING_SIZE);
    bool is_utf16 = (js_peek_u32(&peek, image + STRING_FLAGS) & STRING_ENCODING) == STRING_UTF16;
    uint64_t address = js_peek_u64(&peek, image + STRING_TEXT);
    JS_AUTO_FREE char *text = peek.failed || size > PATH_LIMIT ? NULL : malloc(size + 1);
    if (!text || !js_target_read(clr->target, address, text, size, NULL))
        return;
    if (is_utf16)
        js_text_from_utf16(path, text, size / 2);
    else
        js_buffer_append(path, text, size);
}

static js_assembly *open_assembly(js_coreclr *clr, const module_source *source, js_error *error) {
    if (is_in_importer(clr, source))
        return js_clr_importer_open_emitted(clr->target, source->importer, error);
    if (!source->base) {
        js_error_set(error, JS_UNSUPPORTED, ".NET %s keeps no readable metadata for a dynamic assembly",
                     clr->layout.version);
        return NULL;
    }
    if (!source->image)
        return js_assembly_open_metadata(clr->target, source->base, source->metadata_size, NULL, error);
    JS_AUTO_BUFFER path = {0};
    read_path(clr, source->image, &path);
    const char *known_path = *js_buffer_text(&path) ? path.data : NULL;
    js_assembly *assembly =
        js_assembly_open_image(clr->target, source->base, source->layout, known_path, error);
    if (!assembly || js_clr_importer_agrees(clr->target, source->importer, assembly))
        return assembly;
    js_error_set(error, JS_MISMATCH, "%s is not the build that the program loaded",
                 known_path ? known_path : assembly->file_name);
    js_assembly_close(assembly);
    return NULL;
}

static js_assembly *open_bundled(js_coreclr *clr, const char *path) {
    js_bytes contents;
    js_error ignored;
    const js_module *module;
    for (size_t i = 0; (module = js_module_by_index(clr->target, i)); i++)
        if (module->path[0] == '/' && !strstr(js_path_base(module->path), ".so") &&
            js_bundle_read(clr->target, module, js_path_base(path), &clr->arena, &contents, &ignored))
            return js_assembly_open_bytes(clr->target, contents, path, &ignored);
    return NULL;
}

js_assembly *js_coreclr_open_loaded(void *coreclr, const char *path) {
    js_coreclr *clr = coreclr;
    JS_AUTO_FREE js_coreclr_modules modules = {0};
    js_coreclr_list_modules(clr, &modules, NULL);
    module_source namesake = {0};
    size_t namesakes = 0;
    js_error ignored;
    for (size_t i = 0; i < modules.count; i++) {
        js_peek peek = {.target = clr->target};
        module_source source = read_source(clr, &peek, modules.items[i]);
        JS_AUTO_BUFFER loaded = {0};
        if (source.image)
            read_path(clr, source.image, &loaded);
        if (strcmp(js_buffer_text(&loaded), path) == 0)
            return open_assembly(clr, &source, &ignored);
        if (strcmp(js_path_base(js_buffer_text(&loaded)), js_path_base(path)) == 0) {
            namesake = source;
            namesakes++;
        }
    }
    return namesakes == 1 ? open_assembly(clr, &namesake, &ignored) : open_bundled(clr, path);
}

static void close_known(js_coreclr *clr, known_module *known) {
    for (size_t i = 0; known->assembly && i < clr->assemblies.count; i++)
        if (clr->assemblies.items[i] == known->assembly)
            clr->assemblies.items[i] = clr->assemblies.items[--clr->assemblies.count];
    js_assembly_close(known->assembly);
    *known = (known_module){0};
}

/* Nothing uses an assembly past the epoch in which it was given out. */
static void close_unloaded(js_coreclr *clr) {
    JS_AUTO_FREE js_coreclr_modules modules = {0};
    JS_CLEANUP(js_map_deinit) js_map loaded = {0};
    bool is_listed = js_coreclr_list_modules(clr, &modules, NULL);
    for (size_t i = 0; is_listed && i < modules.count; i++)
        is_listed = js_map_put(&loaded, modules.items[i], clr);
    for (size_t i = 0; is_listed && i < clr->modules.capacity; i++) {
        known_module *known = clr->modules.slots[i].value;
        if (known && known->checked_epoch != js_target_epoch(clr->target) &&
            !js_map_get(&loaded, clr->modules.slots[i].key))
            close_known(clr, known);
    }
}

static bool reopen(js_coreclr *clr, const module_source *source, known_module *known, js_error *error) {
    enum { FEW = 8 };
    close_known(clr, known);
    size_t count = clr->assemblies.count;
    bool has_doubled = count >= FEW && !(count & (count - 1));
    if (has_doubled)
        close_unloaded(clr);
    if (!js_vector_reserve(&clr->assemblies, clr->assemblies.count + 1))
        return js_fail_memory(error);
    js_error failure;
    known->assembly = open_assembly(clr, source, &failure);
    if (known->assembly)
        return js_vector_push(&clr->assemblies, known->assembly);
    known->failure = js_arena_copy(&clr->arena, &failure, 1, sizeof failure);
    return known->failure || js_fail_memory(error);
}

js_assembly *js_coreclr_assembly(js_coreclr *clr, uint64_t module, js_error *error) {
    known_module *known = js_map_get(&clr->modules, module);
    if (!known || known->checked_epoch != js_target_epoch(clr->target)) {
        js_peek peek = {.target = clr->target};
        module_source source = read_source(clr, &peek, module);
        if (!js_peek_check(&peek, "a module", error))
            return NULL;
        if (!known && (!(known = js_arena_alloc(&clr->arena, 1, sizeof *known)) ||
                       !js_map_put(&clr->modules, module, known))) {
            js_fail_memory(error);
            return NULL;
        }
        uint64_t fingerprint = fingerprint_of(clr, &source);
        if (fingerprint != known->fingerprint && !reopen(clr, &source, known, error))
            return NULL;
        known->fingerprint = fingerprint;
        known->checked_epoch = js_target_epoch(clr->target);
    }
    if (!known->assembly)
        js_fail_as(error, known->failure);
    return known->assembly;
}
