/* Format 32 of Mono's symbol files, which was a resource inside the assembly. Every number is a u32.
 * Offsets count from the start of the resource, and numbers of table entries from 1. */
#include "format/symbol_formats.h"

enum { OFFSET_TABLE = 12, WORD = 4 };
enum { INDEX_ENTRY_OFFSET, INDEX_FULL_NAME, INDEX_TOKEN, INDEX_WORDS };
enum {
    SOURCE_INDEX,
    SOURCE_METHOD_COUNT,
    SOURCE_NAMESPACE_COUNT,
    SOURCE_NAME,
    SOURCE_METHODS,
    SOURCE_NAMESPACES,
    SOURCE_WORDS,
};
enum {
    METHOD_SOURCE,
    METHOD_TOKEN,
    METHOD_FIRST_LINE,
    METHOD_LAST_LINE,
    METHOD_CLASS_TYPE,
    METHOD_PARAMETER_COUNT,
    METHOD_LOCAL_COUNT,
    METHOD_LINE_COUNT,
    METHOD_NAME,
    METHOD_FULL_NAME,
    METHOD_TYPES,
    METHOD_LOCALS,
    METHOD_LINES,
    METHOD_NAMESPACE,
    METHOD_WORDS,
};

typedef struct indexed_method {
    uint32_t token, offset;
} indexed_method;

typedef struct mdb {
    js_bytes sources;
    indexed_method *methods; /* by token, which the file's own table need not be */
} mdb;

static uint32_t word_at(js_bytes table, size_t index) {
    return js_le32(table.data + index * WORD);
}

static const char *read_text(js_arena *arena, js_cursor *cursor, js_error *error) {
    return js_symbols_copy_text(arena, cursor, js_cursor_u32(cursor), error);
}

static void skip_counted(js_cursor *cursor) {
    js_cursor_take(cursor, js_cursor_u32(cursor));
}

static int compare_tokens(const void *a, const void *b) {
    return JS_COMPARE(((const indexed_method *)a)->token, ((const indexed_method *)b)->token);
}

static bool open_mdb(js_symbols *symbols, js_error *error) {
    mdb *file = symbols->state;
    js_cursor header = js_cursor_at(symbols->bytes, OFFSET_TABLE);
    if (!js_symbols_check_length(symbols, &header, error))
        return false;
    js_bytes index = {0};
    js_cursor_take(&header, 8); /* the data section */
    js_symbols_table(&header, (size_t)SOURCE_WORDS * WORD, &file->sources, &symbols->document_count);
    js_symbols_table(&header, (size_t)INDEX_WORDS * WORD, &index, &symbols->method_count);
    js_cursor_u32(&header); /* the type count */
    if (header.failed)
        return js_cursor_check(&header, "the offset table", error);

    file->methods = js_arena_alloc(&symbols->arena, symbols->method_count, sizeof *file->methods);
    if (!file->methods)
        return js_fail_memory(error);
    for (size_t i = 0; i < index.size / WORD / INDEX_WORDS; i++)
        file->methods[i] = (indexed_method){word_at(index, i * INDEX_WORDS + INDEX_TOKEN),
                                            word_at(index, i * INDEX_WORDS + INDEX_ENTRY_OFFSET)};
    qsort(file->methods, symbols->method_count, sizeof *file->methods, compare_tokens);
    return true;
}

static uint32_t token_at(js_symbols *symbols, uint32_t index) {
    const mdb *file = symbols->state;
    return file->methods[index].token;
}

static uint32_t source_field(const js_symbols *symbols, uint32_t index, unsigned field) {
    const mdb *file = symbols->state;
    return word_at(file->sources, (size_t)index * SOURCE_WORDS + field);
}

static bool read_document(js_symbols *symbols, uint32_t index, js_document *document, js_error *error) {
    js_cursor name = js_cursor_at(symbols->bytes, source_field(symbols, index, SOURCE_NAME));
    document->path = read_text(&symbols->arena, &name, error);
    return document->path;
}

static bool read_method_entry(js_symbols *symbols, uint32_t index, js_bytes *entry, js_error *error) {
    const mdb *file = symbols->state;
    if (js_bytes_slice(symbols->bytes, file->methods[index].offset, (size_t)METHOD_WORDS * WORD, entry) &&
        word_at(*entry, METHOD_TOKEN) == file->methods[index].token)
        return true;
    return js_fail(error, JS_CORRUPT, "the method table does not point at the method's entry");
}

static bool read_points(js_symbols *symbols, uint32_t index, js_sequence_points *points, js_error *error) {
    js_bytes entry;
    if (!read_method_entry(symbols, index, &entry, error))
        return false;
    js_cursor table = js_cursor_at(symbols->bytes, word_at(entry, METHOD_LINES));
    for (uint32_t count = word_at(entry, METHOD_LINE_COUNT); count && !table.failed; count--) {
        js_sequence_point point = {.file = js_symbols_path(symbols, word_at(entry, METHOD_SOURCE), error)};
        if (!point.file)
            return false;
        point.line = js_cursor_u32(&table);
        point.il_offset = js_cursor_u32(&table);
        if (!js_symbols_add_point(points, point, error))
            return false;
    }
    return js_cursor_check(&table, "the line table", error);
}

static bool read_namespace(const js_symbols *symbols, js_bytes entry, js_method_details *details,
                           js_error *error) {
    uint32_t source = word_at(entry, METHOD_SOURCE) - 1, wanted = word_at(entry, METHOD_NAMESPACE);
    if (!wanted || source >= symbols->document_count)
        return true;
    js_cursor table = js_cursor_at(symbols->bytes, source_field(symbols, source, SOURCE_NAMESPACES));
    for (uint32_t count = source_field(symbols, source, SOURCE_NAMESPACE_COUNT); count && !table.failed;
         count--) {
        js_cursor name = table;
        skip_counted(&table);
        if (js_cursor_u32(&table) == wanted) {
            details->name_space = read_text(&details->arena, &name, error);
            return details->name_space;
        }
        js_cursor_u32(&table); /* the parent */
        for (uint32_t usings = js_cursor_u32(&table); usings && !table.failed; usings--)
            skip_counted(&table);
    }
    return js_cursor_check(&table, "the namespace table", error);
}

static bool read_locals(const js_symbols *symbols, js_bytes entry, js_method_details *details,
                        js_error *error) {
    js_cursor table = js_cursor_at(symbols->bytes, word_at(entry, METHOD_LOCALS));
    for (uint32_t slot = 0; slot < word_at(entry, METHOD_LOCAL_COUNT); slot++) {
        js_local local = {read_text(&details->arena, &table, error), slot, 0, JS_WHOLE_METHOD, false};
        if (!local.name)
            return false;
        js_cursor_u32(&table); /* attributes */
        skip_counted(&table);  /* the signature */
        if (!js_vector_push(&details->locals, local))
            return js_fail_memory(error);
    }
    return js_cursor_check(&table, "the table of locals", error);
}

static bool read_details(js_symbols *symbols, uint32_t index, js_method_details *details, js_error *error) {
    js_bytes entry;
    if (!read_method_entry(symbols, index, &entry, error))
        return false;
    js_cursor name = js_cursor_at(symbols->bytes, word_at(entry, METHOD_FULL_NAME));
    if (name.offset) {
        details->name = read_text(&details->arena, &name, error);
        if (!details->name)
            return false;
    }
    return read_namespace(symbols, entry, details, error) && read_locals(symbols, entry, details, error);
}

const js_symbols_ops js_mdb_32_ops = {
    .name = "mdb 32",
    .state_size = sizeof(mdb),
    .open = open_mdb,
    .token_at = token_at,
    .document = read_document,
    .points = read_points,
    .details = read_details,
};
