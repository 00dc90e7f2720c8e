#include "runtime/assembly.h"

#include "support/text.h"

enum { METHOD_IS_STATIC = 0x10 };

static js_assembly *create(js_target *target, const char *path, js_error *error) {
    js_assembly *assembly = calloc(1, sizeof *assembly);
    if (assembly) {
        assembly->target = target;
        assembly->file.descriptor = -1;
        assembly->path = path && *path ? js_arena_string(&assembly->arena, path) : NULL;
        if (assembly->path || !path || !*path)
            return assembly;
    }
    free(assembly);
    (void)js_fail_memory(error);
    return NULL;
}

static bool read_module(js_assembly *assembly, js_error *error) {
    js_metadata *metadata = &assembly->metadata;
    uint32_t module = js_token(JS_TABLE_MODULE, 1);
    assembly->mvid = js_metadata_guid(metadata, module, JS_MODULE_MVID);
    assembly->file_name =
        assembly->path ? js_path_base(assembly->path) : js_metadata_string(metadata, module, JS_MODULE_NAME);
    return js_metadata_check(metadata, error);
}

static bool read_image(js_assembly *assembly, js_error *error) {
    js_bytes bytes;
    if (!assembly->pe.metadata.size)
        return js_fail(error, JS_UNSUPPORTED, "not a managed assembly");
    return js_pe_view(&assembly->pe, assembly->pe.metadata, "the metadata", &bytes, error) &&
           js_metadata_open(&assembly->metadata, bytes, assembly->pe.lazy, error) &&
           read_module(assembly, error);
}

static js_assembly *abandon(js_assembly *assembly, uint64_t address, js_error *error) {
    if (assembly->path)
        js_error_prefix(error, "%s", assembly->path);
    else
        js_error_prefix(error, "the assembly at %#" PRIx64, address);
    js_assembly_close(assembly);
    return NULL;
}

js_assembly *js_assembly_open_bytes(js_target *target, js_bytes contents, const char *path, js_error *error) {
    js_assembly *assembly = create(target, path, error);
    if (!assembly)
        return NULL;
    if (js_pe_open(&assembly->pe, contents, JS_PE_FLAT, error) && read_image(assembly, error))
        return assembly;
    return abandon(assembly, 0, error);
}

js_assembly *js_assembly_open_file(js_target *target, const char *path, js_error *error) {
    js_assembly *assembly = create(target, path, error);
    if (!assembly || !js_steady_open(&assembly->file, target, path, error)) {
        js_assembly_close(assembly);
        return NULL;
    }
    js_byte_source source = {js_steady_read, &assembly->file, 0};
    if (js_pe_open_source(&assembly->pe, source, JS_PE_FLAT, error) &&
        (assembly->pe.bytes.size <= assembly->file.size || js_fail(error, JS_CORRUPT, "it is truncated")) &&
        read_image(assembly, error))
        return assembly;
    return abandon(assembly, 0, error);
}

static bool read_target(void *target, uint64_t address, void *buffer, size_t size, js_error *error) {
    return js_target_read(target, address, buffer, size, error);
}

js_byte_source js_target_byte_source(js_target *target, uint64_t address) {
    return (js_byte_source){read_target, target, address};
}

js_assembly *js_assembly_open_image(js_target *target, uint64_t address, js_pe_layout layout,
                                    const char *path, js_error *error) {
    js_assembly *assembly = create(target, path, error);
    if (!assembly)
        return NULL;
    assembly->address = address;
    if (js_pe_open_source(&assembly->pe, js_target_byte_source(target, address), layout, error) &&
        read_image(assembly, error))
        return assembly;
    return abandon(assembly, address, error);
}

js_assembly *js_assembly_open_metadata(js_target *target, uint64_t address, uint32_t size, const char *path,
                                       js_error *error) {
    js_assembly *assembly = create(target, path, error);
    if (!assembly)
        return NULL;
    js_bytes bytes;
    assembly->bare_metadata = js_lazy_create(js_target_byte_source(target, address), size, &bytes, error);
    if (assembly->bare_metadata &&
        js_metadata_open(&assembly->metadata, bytes, assembly->bare_metadata, error) &&
        read_module(assembly, error))
        return assembly;
    return abandon(assembly, address, error);
}

js_assembly *js_assembly_adopt(js_target *target, const js_metadata *metadata, js_arena memory,
                               js_error *error) {
    js_assembly *assembly = create(target, NULL, error);
    if (!assembly) {
        js_arena_deinit(&memory);
        return NULL;
    }
    assembly->arena = memory;
    assembly->metadata = *metadata;
    if (read_module(assembly, error))
        return assembly;
    js_assembly_close(assembly);
    return NULL;
}

void js_assembly_close(js_assembly *assembly) {
    if (!assembly)
        return;
    js_assembly_drop_symbols(assembly);
    js_pe_close(&assembly->pe);
    js_lazy_destroy(assembly->bare_metadata);
    js_steady_close(&assembly->file);
    free(assembly->data_fields.items);
    js_arena_deinit(&assembly->arena);
    free(assembly);
}

bool js_assembly_identify(js_assembly *assembly, uint32_t token, const js_generics *generics,
                          js_method *method, js_error *error) {
    JS_AUTO_BUFFER text = {0};
    js_identity *identity = &method->identity;
    size_t name_end;
    /* A name is of use without its signature, whose page a small core may lack. */
    if (js_name_method(&assembly->metadata, token, generics, &text, &name_end, NULL)) {
        identity->signature = js_arena_string(&method->arena, js_buffer_text(&text) + name_end);
        js_buffer_truncate(&text, name_end);
    } else if (!js_name_member(&assembly->metadata, token, generics, &text, error)) {
        return js_fail_within(error, "%s", assembly->file_name);
    }
    identity->name = js_arena_string(&method->arena, js_buffer_text(&text));
    identity->assembly = js_arena_string(&method->arena, assembly->file_name);
    return (identity->name && identity->assembly) || js_fail_memory(error);
}

static const char *parameter_name(js_metadata *metadata, uint32_t method, uint32_t sequence) {
    js_rows rows = js_metadata_list(metadata, method, JS_METHOD_PARAMS);
    /* Rows are in order, and only the result's, numbered 0, can come before the first parameter's. */
    for (uint32_t row = rows.first; row < rows.end && row - rows.first <= sequence; row++) {
        uint32_t parameter = js_metadata_list_item(metadata, JS_TABLE_PARAM, row);
        if (js_metadata_get(metadata, parameter, JS_PARAM_SEQUENCE) == sequence)
            return js_metadata_string(metadata, parameter, JS_PARAM_NAME);
    }
    return "";
}

const char *js_assembly_argument_name(js_assembly *assembly, uint32_t token, uint32_t index) {
    js_metadata *metadata = &assembly->metadata;
    if (js_token_table(token) != JS_TABLE_METHOD_DEF)
        return NULL;
    bool is_static = js_metadata_get(metadata, token, JS_METHOD_FLAGS) & METHOD_IS_STATIC;
    uint32_t sequence = index + is_static;
    const char *name = sequence ? parameter_name(metadata, token, sequence) : "this";
    return js_metadata_check(metadata, NULL) && *name ? name : NULL;
}

/* Two locals can share a slot, and then it has neither's name. */
static const char *local_name(const js_method_details *details, uint32_t slot) {
    const char *name = NULL;
    for (size_t i = 0; i < details->locals.count; i++) {
        const js_local *local = &details->locals.items[i];
        if (local->slot != slot || local->is_hidden || !*local->name)
            continue;
        if (name && strcmp(name, local->name) != 0)
            return NULL;
        name = local->name;
    }
    return name;
}

bool js_assembly_name_variables(js_assembly *assembly, uint32_t token, js_variable *variables, size_t count,
                                js_arena *arena, js_error *error) {
    JS_CLEANUP(js_method_details_deinit) js_method_details details = {0};
    js_symbols *symbols = js_assembly_symbols(assembly, NULL);
    if (symbols)
        js_symbols_details(symbols, token, &details, NULL);
    for (js_variable *variable = variables; count; variable++, count--) {
        const char *name = variable->is_argument ? js_assembly_argument_name(assembly, token, variable->index)
                                                 : local_name(&details, variable->index);
        if (!name)
            continue;
        variable->name = js_arena_string(arena, name);
        if (!variable->name)
            return js_fail_memory(error);
    }
    return true;
}
