/* Finding the symbol file that belongs to an assembly. */
#include "runtime/assembly.h"

#include "support/text.h"

enum { SYMBOL_FILE_LIMIT = 1 << 30 };
static const char resource_name[] = "MonoSymbolFile";

void js_assembly_drop_symbols(js_assembly *assembly) {
    js_symbols_close(assembly->symbols);
    free((void *)assembly->symbols_contents.data);
    assembly->symbols = NULL;
    assembly->symbols_contents = (js_bytes){0};
}

static bool check_identity(const js_assembly *assembly, const js_symbols *symbols, const js_pe_debug *debug,
                           js_error *error) {
    bool is_pdb = symbols->format == JS_PORTABLE_PDB;
    if (is_pdb && !debug->pdb_path)
        return js_fail(error, JS_MISMATCH, "%s was built without one", assembly->file_name);
    if (!symbols->id.size)
        return js_fail(error, JS_MISMATCH, "it has format 32, which can be trusted only inside its assembly");
    /* Only an entry that is marked as portable has the rest of the id in its time stamp. */
    size_t size = is_pdb && debug->is_portable ? JS_PDB_ID_SIZE : JS_GUID_SIZE;
    if (memcmp(symbols->id.data, is_pdb ? debug->pdb_id : assembly->mvid, size) == 0)
        return true;
    return js_fail(error, JS_MISMATCH, "it does not match %s (it is stale, or from another build)",
                   assembly->file_name);
}

bool js_assembly_check_symbols(const js_assembly *assembly, const js_symbols *symbols, js_error *error) {
    js_pe_debug debug;
    return js_pe_read_debug(&assembly->pe, &debug, error) && check_identity(assembly, symbols, &debug, error);
}

/* Keeps the symbols that were just opened, or the first reason that a file was of no use. */
static bool settle(js_assembly *assembly, const char *path, bool is_good, js_error *cause) {
    assembly->symbols_path = is_good ? js_arena_string(&assembly->arena, path) : NULL;
    if (assembly->symbols_path)
        return true;
    if (is_good)
        (void)js_fail_memory(cause);
    js_assembly_drop_symbols(assembly);
    if (cause->status != JS_NOT_FOUND && assembly->symbols_failure.status == JS_NOT_FOUND)
        js_error_set(&assembly->symbols_failure, cause->status, "cannot use the symbols in %s: %s", path,
                     cause->message);
    return false;
}

static bool parse(js_assembly *assembly, js_bytes bytes, js_error *error) {
    assembly->symbols = js_symbols_open(bytes, error);
    return assembly->symbols;
}

/* All at once, so that a rebuild cannot take the lines from a program that is still running. */
static bool read_file(js_assembly *assembly, const char *path, js_error *error) {
    JS_CLEANUP(js_steady_close) js_steady_file file;
    if (!js_steady_open(&file, assembly->target, path, error))
        return false;
    if (file.size > SYMBOL_FILE_LIMIT)
        return js_fail(error, JS_LIMIT, "it is larger than %d MB", SYMBOL_FILE_LIMIT >> 20);
    uint8_t *contents = malloc(file.size + 1);
    assembly->symbols_contents = (js_bytes){contents, file.size};
    return contents ? js_steady_read(&file, 0, contents, file.size, error) : js_fail_memory(error);
}

static bool try_file(js_assembly *assembly, const js_pe_debug *debug, const char *path) {
    js_error cause;
    bool is_good = read_file(assembly, path, &cause) && parse(assembly, assembly->symbols_contents, &cause) &&
                   check_identity(assembly, assembly->symbols, debug, &cause);
    return settle(assembly, path, is_good, &cause);
}

/* Tries the first `length` bytes of the assembly's path, followed by `ending`. */
static bool try_beside(js_assembly *assembly, const js_pe_debug *debug, size_t length, const char *ending) {
    JS_AUTO_BUFFER path = {0};
    js_buffer_printf(&path, "%.*s%s", (int)length, assembly->path, ending);
    return js_buffer_check(&path, &assembly->symbols_failure) && try_file(assembly, debug, path.data);
}

static const char *own_path(const js_assembly *assembly) {
    return assembly->path ? assembly->path : assembly->file_name;
}

static bool try_embedded_pdb(js_assembly *assembly, const js_pe_debug *debug) {
    js_error cause;
    if (!debug->embedded_pdb.size)
        return false;
    bool is_good =
        js_pe_embedded_pdb(&assembly->pe, debug->embedded_pdb, &assembly->symbols_contents, &cause) &&
        parse(assembly, assembly->symbols_contents, &cause) &&
        (!debug->pdb_path || check_identity(assembly, assembly->symbols, debug, &cause));
    return settle(assembly, own_path(assembly), is_good, &cause);
}

static bool try_resource(js_assembly *assembly) {
    js_metadata *metadata = &assembly->metadata;
    uint32_t found = 0, count = js_metadata_rows(metadata, JS_TABLE_MANIFEST_RESOURCE);
    for (uint32_t row = 1; row <= count && !found; row++) {
        uint32_t token = js_token(JS_TABLE_MANIFEST_RESOURCE, row);
        if (strcmp(js_metadata_string(metadata, token, JS_RESOURCE_NAME), resource_name) == 0 &&
            !js_token_row(js_metadata_get(metadata, token, JS_RESOURCE_IMPLEMENTATION)))
            found = token;
    }
    uint32_t offset = found ? js_metadata_get(metadata, found, JS_RESOURCE_OFFSET) : 0;
    if (!js_metadata_check(metadata, NULL) || !found || !assembly->pe.resources.size)
        return false;
    js_error cause;
    js_bytes bytes;
    bool is_good = js_pe_resource(&assembly->pe, offset, &bytes, &cause) && parse(assembly, bytes, &cause);
    return settle(assembly, own_path(assembly), is_good, &cause);
}

static bool try_neighbours(js_assembly *assembly, const js_pe_debug *debug) {
    const char *path = assembly->path, *extension = strrchr(assembly->file_name, '.');
    size_t length = strlen(path), stem = extension ? (size_t)(extension - path) : length;
    /* A PDB can be checked only against the debug directory, which bare metadata lacks. */
    if ((!assembly->bare_metadata && try_beside(assembly, debug, stem, ".pdb")) ||
        try_beside(assembly, debug, length, ".mdb"))
        return true;
    if (!debug->pdb_path)
        return false;
    const char *name = js_any_path_base(debug->pdb_path);
    return *name && try_beside(assembly, debug, assembly->file_name - path, name);
}

/* The build may have been on another machine, or repeated since, so what is there now is no complaint. */
static void try_recorded_path(js_assembly *assembly, const js_pe_debug *debug) {
    js_error before = assembly->symbols_failure;
    if (debug->pdb_path && debug->pdb_path[0] == '/')
        try_file(assembly, debug, debug->pdb_path);
    assembly->symbols_failure = before;
}

static void seek_symbols(js_assembly *assembly) {
    js_error_set(&assembly->symbols_failure, JS_NOT_FOUND, "%s has no symbol file", own_path(assembly));
    js_pe_debug debug;
    js_error cause;
    if (!js_pe_read_debug(&assembly->pe, &debug, &cause)) {
        settle(assembly, own_path(assembly), false, &cause);
        debug = (js_pe_debug){0};
    }
    if (!try_embedded_pdb(assembly, &debug) && !(assembly->path && try_neighbours(assembly, &debug)) &&
        !try_resource(assembly))
        try_recorded_path(assembly, &debug);
}

js_symbols *js_assembly_symbols(js_assembly *assembly, js_error *error) {
    if (assembly->symbols_failure.status == JS_OK)
        seek_symbols(assembly);
    if (!assembly->symbols)
        js_fail_as(error, &assembly->symbols_failure);
    return assembly->symbols;
}
