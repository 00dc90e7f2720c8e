#include "format/metadata.h"
#include "format/pe.h"
#include "format/symbol_formats.h"
#include "support/buffer.h"

enum { DOCUMENT_NAME, DOCUMENT_HASH = 2 };
enum { METHOD_DOCUMENT, METHOD_POINTS };
enum { SCOPE_METHOD, SCOPE_VARIABLES = 2, SCOPE_START = 4, SCOPE_LENGTH };
enum { VARIABLE_FLAGS, VARIABLE_SLOT, VARIABLE_NAME };
enum { VARIABLE_IS_HIDDEN = 1, LINE_LIMIT = 0x20000000 };

static bool open_pdb(js_symbols *symbols, js_error *error) {
    js_metadata *metadata = symbols->state;
    if (!js_metadata_open(metadata, symbols->bytes, NULL, error))
        return false;
    if (!js_bytes_slice(metadata->pdb_stream, 0, JS_PDB_ID_SIZE, &symbols->id))
        return js_fail(error, JS_CORRUPT, "it is metadata but not a portable PDB");
    symbols->method_count = js_metadata_rows(metadata, JS_TABLE_METHOD_DEBUG);
    symbols->document_count = js_metadata_rows(metadata, JS_TABLE_DOCUMENT);
    return true;
}

static uint32_t token_at(js_symbols *symbols, uint32_t index) {
    (void)symbols;
    return js_token(JS_TABLE_METHOD_DEF, index + 1);
}

static bool read_document(js_symbols *symbols, uint32_t index, js_document *document, js_error *error) {
    js_metadata *metadata = symbols->state;
    uint32_t token = js_token(JS_TABLE_DOCUMENT, index + 1);
    document->checksum = js_metadata_blob(metadata, token, DOCUMENT_HASH);
    js_cursor parts = js_cursor_at(js_metadata_blob(metadata, token, DOCUMENT_NAME), 0);
    uint8_t separator = js_cursor_u8(&parts);
    JS_AUTO_BUFFER path = {0};
    for (size_t count = 0; js_cursor_remaining(&parts); count++) {
        js_bytes part = js_metadata_blob_at(metadata, js_cursor_packed(&parts));
        if (!js_symbols_check_text_length(JS_MAX(count, path.size + part.size), error)) {
            js_metadata_check(metadata, error);
            return false;
        }
        if (count && separator)
            js_buffer_byte(&path, separator);
        if (part.size)
            js_buffer_append(&path, part.data, part.size);
    }
    if (!js_metadata_check(metadata, error) || !js_cursor_check(&parts, "its name", error) ||
        !js_buffer_check(&path, error))
        return false;
    document->path = js_arena_string(&symbols->arena, js_buffer_text(&path));
    return document->path || js_fail_memory(error);
}

/* Reads a record after its IL offset. `last` is the previous point that was not hidden. */
static void read_position(js_cursor *blob, js_sequence_point *point, js_sequence_point *last) {
    uint32_t lines = js_cursor_packed(blob);
    uint32_t columns = lines ? (uint32_t)js_cursor_packed_signed(blob) : js_cursor_packed(blob);
    point->is_hidden = !lines && !columns;
    if (point->is_hidden)
        return;
    point->line = last->file ? last->line + js_cursor_packed_signed(blob) : js_cursor_packed(blob);
    point->column = last->file ? last->column + js_cursor_packed_signed(blob) : js_cursor_packed(blob);
    point->end_line = point->line + lines;
    point->end_column = point->column + columns;
    blob->failed |= point->line >= LINE_LIMIT || point->column > UINT16_MAX;
    *last = *point;
}

static bool read_points(js_symbols *symbols, uint32_t index, js_sequence_points *points, js_error *error) {
    js_metadata *metadata = symbols->state;
    uint32_t token = js_token(JS_TABLE_METHOD_DEBUG, index + 1);
    uint32_t document = js_token_row(js_metadata_get(metadata, token, METHOD_DOCUMENT));
    js_cursor blob = js_cursor_at(js_metadata_blob(metadata, token, METHOD_POINTS), 0);
    if (!js_metadata_check(metadata, error))
        return false;
    if (!blob.bytes.size)
        return true;
    js_cursor_packed(&blob); /* the signature of the locals */
    if (!document && js_cursor_remaining(&blob))
        document = js_cursor_packed(&blob);

    js_sequence_point last = {0};
    for (uint32_t il_offset = 0; js_cursor_remaining(&blob);) {
        uint32_t step = js_cursor_packed(&blob);
        if (!step && points->count) {
            document = js_cursor_packed(&blob);
            continue;
        }
        blob.failed |= __builtin_add_overflow(il_offset, step, &il_offset);
        js_sequence_point point = {.il_offset = il_offset, .file = js_symbols_path(symbols, document, error)};
        if (!point.file)
            return false;
        read_position(&blob, &point, &last);
        if (!js_symbols_add_point(points, point, error))
            return false;
    }
    return js_cursor_check(&blob, "the blob", error);
}

/* Scopes are sorted with each before those inside it. */
static int32_t enclosing_scope(const js_method_details *details, uint32_t il_end) {
    int32_t index = (int32_t)details->scopes.count - 1;
    while (index >= 0 && details->scopes.items[index].il_end < il_end)
        index = details->scopes.items[index].parent;
    return index;
}

static bool read_scope(js_metadata *metadata, uint32_t token, js_method_details *details) {
    uint32_t start = js_metadata_get(metadata, token, SCOPE_START);
    uint32_t end = start + js_metadata_get(metadata, token, SCOPE_LENGTH);
    js_scope scope = {"lexical", enclosing_scope(details, end), start, end};
    if (!js_vector_push(&details->scopes, scope))
        return false;
    js_rows rows = js_metadata_list(metadata, token, SCOPE_VARIABLES);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        uint32_t variable = js_token(JS_TABLE_LOCAL_VARIABLE, row);
        js_local local = {js_metadata_string(metadata, variable, VARIABLE_NAME),
                          js_metadata_get(metadata, variable, VARIABLE_SLOT), start, end,
                          js_metadata_get(metadata, variable, VARIABLE_FLAGS) & VARIABLE_IS_HIDDEN};
        if (!js_vector_push(&details->locals, local))
            return false;
    }
    return true;
}

static bool read_details(js_symbols *symbols, uint32_t index, js_method_details *details, js_error *error) {
    js_metadata *metadata = symbols->state;
    js_rows rows = js_metadata_find(metadata, JS_TABLE_LOCAL_SCOPE, SCOPE_METHOD, token_at(symbols, index));
    for (uint32_t row = rows.first; row < rows.end; row++) {
        if (!read_scope(metadata, js_token(JS_TABLE_LOCAL_SCOPE, row), details))
            return js_metadata_check(metadata, error) && js_fail_memory(error);
        if (details->locals.count > js_metadata_rows(metadata, JS_TABLE_LOCAL_VARIABLE))
            return js_metadata_check(metadata, error) &&
                   js_fail(error, JS_CORRUPT, "scopes share their variables");
    }
    return js_metadata_check(metadata, error);
}

const js_symbols_ops js_portable_pdb_ops = {
    .name = "portable PDB",
    .state_size = sizeof(js_metadata),
    .open = open_pdb,
    .token_at = token_at,
    .document = read_document,
    .points = read_points,
    .details = read_details,
};
