#include "format/symbol_formats.h"

#include "format/metadata.h"

#define MONO_MAGIC UINT64_C(0x45e82623fd7fa614)
static const char windows_pdb_magic[] = "Microsoft C/C++ ";

static bool is_mono(js_bytes bytes) {
    return bytes.size >= sizeof(uint64_t) && js_le64(bytes.data) == MONO_MAGIC;
}

static bool is_windows_pdb(js_bytes bytes) {
    size_t length = strlen(windows_pdb_magic);
    return bytes.size >= length && memcmp(bytes.data, windows_pdb_magic, length) == 0;
}

bool js_symbols_have_magic(js_bytes bytes) {
    return js_metadata_has_magic(bytes) || is_mono(bytes) || is_windows_pdb(bytes);
}

static bool recognize(js_bytes bytes, js_symbols_format *format, js_error *error) {
    *format = JS_PORTABLE_PDB;
    if (js_metadata_has_magic(bytes))
        return true;
    if (is_windows_pdb(bytes))
        return js_fail(error, JS_UNSUPPORTED, "it is a Windows PDB; build with DebugType=portable");
    if (!is_mono(bytes))
        return js_fail(error, JS_CORRUPT, bytes.size ? "it is not a symbol file" : "it is empty");
    js_cursor cursor = js_cursor_at(bytes, sizeof(uint64_t));
    uint32_t version = js_cursor_u32(&cursor);
    if (!js_cursor_check(&cursor, "the header", error))
        return false;
    *format = version == 32 ? JS_MDB_32 : JS_MDB_50;
    return version == 32 || version == 50 ||
           js_fail(error, JS_UNSUPPORTED, "it has Mono's format %u, and only 32 and 50 are known", version);
}

static bool open_format(js_symbols *symbols, js_error *error) {
    static const js_symbols_ops *const formats[] = {
        [JS_PORTABLE_PDB] = &js_portable_pdb_ops, [JS_MDB_50] = &js_mdb_50_ops, [JS_MDB_32] = &js_mdb_32_ops};
    if (!recognize(symbols->bytes, &symbols->format, error))
        return false;
    symbols->ops = formats[symbols->format];
    symbols->format_name = symbols->ops->name;
    symbols->state = js_arena_alloc(&symbols->arena, 1, symbols->ops->state_size);
    if (!symbols->state)
        return js_fail_memory(error);
    if (!symbols->ops->open(symbols, error))
        return false;
    symbols->documents = calloc(symbols->document_count + 1, sizeof *symbols->documents);
    return symbols->documents || js_fail_memory(error);
}

js_symbols *js_symbols_open(js_bytes bytes, js_error *error) {
    js_symbols *symbols = calloc(1, sizeof *symbols);
    if (!symbols) {
        (void)js_fail_memory(error);
        return NULL;
    }
    symbols->bytes = bytes;
    if (open_format(symbols, error))
        return symbols;
    js_symbols_close(symbols);
    return NULL;
}

void js_symbols_close(js_symbols *symbols) {
    if (!symbols)
        return;
    js_arena_deinit(&symbols->arena);
    free(symbols->documents);
    free(symbols);
}

uint32_t js_symbols_token_at(js_symbols *symbols, uint32_t index) {
    return symbols->ops->token_at(symbols, index);
}

const js_document *js_symbols_document(js_symbols *symbols, uint32_t index, js_error *error) {
    js_document *document = &symbols->documents[index];
    if (document->path)
        return document;
    if (symbols->path_bytes > JS_ALL_PATHS_LIMIT) {
        js_error_set(error, JS_LIMIT, "the paths take more than %d MiB", JS_ALL_PATHS_LIMIT >> 20);
    } else {
        bool is_sound = symbols->ops->document(symbols, index, document, error);
        symbols->path_bytes += document->path ? strlen(document->path) : 0;
        if (is_sound)
            return document;
    }
    document->path = NULL;
    js_error_prefix(error, "source file %u", index + 1);
    return NULL;
}

const char *js_symbols_path(js_symbols *symbols, uint32_t number, js_error *error) {
    if (number - 1 >= symbols->document_count) {
        js_error_set(error, JS_CORRUPT, "there is no source file %u", number);
        return NULL;
    }
    const js_document *document = js_symbols_document(symbols, number - 1, error);
    return document ? document->path : NULL;
}

static bool find_method(js_symbols *symbols, uint32_t token, uint32_t *index) {
    uint32_t low = 0, high = symbols->method_count;
    while (low < high) {
        *index = low + (high - low) / 2;
        uint32_t found = js_symbols_token_at(symbols, *index);
        if (found == token)
            return true;
        if (found < token)
            low = *index + 1;
        else
            high = *index;
    }
    return false;
}

bool js_symbols_points(js_symbols *symbols, uint32_t token, js_sequence_points *points, js_error *error) {
    uint32_t index;
    points->count = 0;
    if (!find_method(symbols, token, &index) || symbols->ops->points(symbols, index, points, error))
        return true;
    points->count = 0;
    return js_fail_within(error, "the lines of method %#010x", token);
}

void js_method_details_deinit(js_method_details *details) {
    free(details->locals.items);
    free(details->scopes.items);
    free(details->captures.items);
    js_arena_deinit(&details->arena);
    *details = (js_method_details){0};
}

bool js_symbols_details(js_symbols *symbols, uint32_t token, js_method_details *details, js_error *error) {
    uint32_t index;
    js_method_details_deinit(details);
    if (!find_method(symbols, token, &index) || symbols->ops->details(symbols, index, details, error))
        return true;
    js_method_details_deinit(details);
    return js_fail_within(error, "the locals of method %#010x", token);
}

bool js_symbols_add_point(js_sequence_points *points, js_sequence_point point, js_error *error) {
    if (points->count == JS_POINT_LIMIT)
        return js_fail(error, JS_LIMIT, "there are more than %d", JS_POINT_LIMIT);
    return js_vector_push(points, point) || js_fail_memory(error);
}

bool js_symbols_check_text_length(size_t length, js_error *error) {
    return length <= JS_PATH_LIMIT ||
           js_fail(error, JS_LIMIT, "a name is longer than %d bytes", JS_PATH_LIMIT);
}

const char *js_symbols_copy_text(js_arena *arena, js_cursor *cursor, uint32_t length, js_error *error) {
    js_bytes bytes = js_cursor_take(cursor, length);
    if (!js_cursor_check(cursor, "a name", error) || !js_symbols_check_text_length(length, error))
        return NULL;
    size_t size = bytes.size ? strnlen((const char *)bytes.data, bytes.size) : 0;
    char *text = js_arena_alloc(arena, size + 1, 1);
    if (!text)
        (void)js_fail_memory(error);
    else if (size)
        memcpy(text, bytes.data, size);
    return text;
}

void js_symbols_table(js_cursor *header, size_t entry_size, js_bytes *table, uint32_t *count) {
    *count = js_cursor_u32(header);
    uint32_t offset = js_cursor_u32(header);
    js_cursor_u32(header); /* the size */
    header->failed |= !js_bytes_slice(header->bytes, offset, (uint64_t)*count * entry_size, table);
}

bool js_symbols_check_length(const js_symbols *symbols, js_cursor *header, js_error *error) {
    uint32_t length = js_cursor_u32(header);
    return js_cursor_check(header, "the header", error) &&
           (length <= symbols->bytes.size ||
            js_fail(error, JS_CORRUPT, "it is truncated to %zu of %u bytes", symbols->bytes.size, length));
}
