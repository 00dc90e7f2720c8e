#include "format/metadata.h"

#include "format/pe.h"
#include "support/vector.h"

enum {
    ROOT_SIGNATURE = 0x424a5342, /* BSJB */
    ROOT_LIMIT = 1024,           /* the version string and the stream headers fit in this */
    TABLES_HEADER_LIMIT = 24 + 4 * 64 + 4,
    WIDE_STRINGS = 1,
    WIDE_GUIDS = 2,
    WIDE_BLOBS = 4,
    EXTRA_WORD = 0x40,
    NO_TABLE = 0xff,
};

/* What a column holds. INDEX + a table is a row of that table. */
enum {
    END,
    U16,
    U32,
    STRING,
    GUID,
    BLOB,
    TYPE_DEF_OR_REF,
    HAS_CONSTANT,
    HAS_ATTRIBUTE,
    HAS_MARSHAL,
    HAS_SECURITY,
    MEMBER_PARENT,
    HAS_SEMANTICS,
    METHOD_DEF_OR_REF,
    MEMBER_FORWARDED,
    IMPLEMENTATION,
    ATTRIBUTE_TYPE,
    RESOLUTION_SCOPE,
    TYPE_OR_METHOD_DEF,
    HAS_CUSTOM_DEBUG,
    INDEX,
};

#define T(name) JS_TABLE_##name
#define ATTRIBUTE_OWNERS                                                                                     \
    T(METHOD_DEF), T(FIELD), T(TYPE_REF), T(TYPE_DEF), T(PARAM), T(INTERFACE_IMPL), T(MEMBER_REF),           \
        T(MODULE), T(DECL_SECURITY), T(PROPERTY), T(EVENT), T(STANDALONE_SIG), T(MODULE_REF), T(TYPE_SPEC),  \
        T(ASSEMBLY), T(ASSEMBLY_REF), T(FILE), T(EXPORTED_TYPE), T(MANIFEST_RESOURCE), T(GENERIC_PARAM),     \
        T(GENERIC_PARAM_CONSTRAINT), T(METHOD_SPEC)

/* A coded index has a tag in its low bits that picks one of these tables (ECMA-335 II.24.2.6). */
static const struct coding {
    uint8_t tag_bits, count, tables[27];
} codings[INDEX] = {
    [TYPE_DEF_OR_REF] = {2, 3, {T(TYPE_DEF), T(TYPE_REF), T(TYPE_SPEC)}},
    [HAS_CONSTANT] = {2, 3, {T(FIELD), T(PARAM), T(PROPERTY)}},
    [HAS_ATTRIBUTE] = {5, 22, {ATTRIBUTE_OWNERS}},
    [HAS_MARSHAL] = {1, 2, {T(FIELD), T(PARAM)}},
    [HAS_SECURITY] = {2, 3, {T(TYPE_DEF), T(METHOD_DEF), T(ASSEMBLY)}},
    [MEMBER_PARENT] = {3, 5, {T(TYPE_DEF), T(TYPE_REF), T(MODULE_REF), T(METHOD_DEF), T(TYPE_SPEC)}},
    [HAS_SEMANTICS] = {1, 2, {T(EVENT), T(PROPERTY)}},
    [METHOD_DEF_OR_REF] = {1, 2, {T(METHOD_DEF), T(MEMBER_REF)}},
    [MEMBER_FORWARDED] = {1, 2, {T(FIELD), T(METHOD_DEF)}},
    [IMPLEMENTATION] = {2, 3, {T(FILE), T(ASSEMBLY_REF), T(EXPORTED_TYPE)}},
    [ATTRIBUTE_TYPE] = {3, 4, {NO_TABLE, NO_TABLE, T(METHOD_DEF), T(MEMBER_REF)}},
    [RESOLUTION_SCOPE] = {2, 4, {T(MODULE), T(MODULE_REF), T(ASSEMBLY_REF), T(TYPE_REF)}},
    [TYPE_OR_METHOD_DEF] = {1, 2, {T(TYPE_DEF), T(METHOD_DEF)}},
    [HAS_CUSTOM_DEBUG] = {5,
                          27,
                          {ATTRIBUTE_OWNERS, T(DOCUMENT), T(LOCAL_SCOPE), T(LOCAL_VARIABLE),
                           T(LOCAL_CONSTANT), T(IMPORT_SCOPE)}},
};

/* ECMA-335 II.22, and the portable PDB specification. */
static const uint8_t schema[JS_TABLE_COUNT][JS_COLUMN_LIMIT + 1] = {
    [T(MODULE)] = {U16, STRING, GUID, GUID, GUID},
    [T(TYPE_REF)] = {RESOLUTION_SCOPE, STRING, STRING},
    [T(TYPE_DEF)] = {U32, STRING, STRING, TYPE_DEF_OR_REF, INDEX + T(FIELD), INDEX + T(METHOD_DEF)},
    [T(FIELD_PTR)] = {INDEX + T(FIELD)},
    [T(FIELD)] = {U16, STRING, BLOB},
    [T(METHOD_PTR)] = {INDEX + T(METHOD_DEF)},
    [T(METHOD_DEF)] = {U32, U16, U16, STRING, BLOB, INDEX + T(PARAM)},
    [T(PARAM_PTR)] = {INDEX + T(PARAM)},
    [T(PARAM)] = {U16, U16, STRING},
    [T(INTERFACE_IMPL)] = {INDEX + T(TYPE_DEF), TYPE_DEF_OR_REF},
    [T(MEMBER_REF)] = {MEMBER_PARENT, STRING, BLOB},
    [T(CONSTANT)] = {U16, HAS_CONSTANT, BLOB},
    [T(CUSTOM_ATTRIBUTE)] = {HAS_ATTRIBUTE, ATTRIBUTE_TYPE, BLOB},
    [T(FIELD_MARSHAL)] = {HAS_MARSHAL, BLOB},
    [T(DECL_SECURITY)] = {U16, HAS_SECURITY, BLOB},
    [T(CLASS_LAYOUT)] = {U16, U32, INDEX + T(TYPE_DEF)},
    [T(FIELD_LAYOUT)] = {U32, INDEX + T(FIELD)},
    [T(STANDALONE_SIG)] = {BLOB},
    [T(EVENT_MAP)] = {INDEX + T(TYPE_DEF), INDEX + T(EVENT)},
    [T(EVENT_PTR)] = {INDEX + T(EVENT)},
    [T(EVENT)] = {U16, STRING, TYPE_DEF_OR_REF},
    [T(PROPERTY_MAP)] = {INDEX + T(TYPE_DEF), INDEX + T(PROPERTY)},
    [T(PROPERTY_PTR)] = {INDEX + T(PROPERTY)},
    [T(PROPERTY)] = {U16, STRING, BLOB},
    [T(METHOD_SEMANTICS)] = {U16, INDEX + T(METHOD_DEF), HAS_SEMANTICS},
    [T(METHOD_IMPL)] = {INDEX + T(TYPE_DEF), METHOD_DEF_OR_REF, METHOD_DEF_OR_REF},
    [T(MODULE_REF)] = {STRING},
    [T(TYPE_SPEC)] = {BLOB},
    [T(IMPL_MAP)] = {U16, MEMBER_FORWARDED, STRING, INDEX + T(MODULE_REF)},
    [T(FIELD_RVA)] = {U32, INDEX + T(FIELD)},
    [T(ENC_LOG)] = {U32, U32},
    [T(ENC_MAP)] = {U32},
    [T(ASSEMBLY)] = {U32, U16, U16, U16, U16, U32, BLOB, STRING, STRING},
    [T(ASSEMBLY_PROCESSOR)] = {U32},
    [T(ASSEMBLY_OS)] = {U32, U32, U32},
    [T(ASSEMBLY_REF)] = {U16, U16, U16, U16, U32, BLOB, STRING, STRING, BLOB},
    [T(ASSEMBLY_REF_PROCESSOR)] = {U32, INDEX + T(ASSEMBLY_REF)},
    [T(ASSEMBLY_REF_OS)] = {U32, U32, U32, INDEX + T(ASSEMBLY_REF)},
    [T(FILE)] = {U32, STRING, BLOB},
    [T(EXPORTED_TYPE)] = {U32, U32, STRING, STRING, IMPLEMENTATION},
    [T(MANIFEST_RESOURCE)] = {U32, U32, STRING, IMPLEMENTATION},
    [T(NESTED_CLASS)] = {INDEX + T(TYPE_DEF), INDEX + T(TYPE_DEF)},
    [T(GENERIC_PARAM)] = {U16, U16, TYPE_OR_METHOD_DEF, STRING},
    [T(METHOD_SPEC)] = {METHOD_DEF_OR_REF, BLOB},
    [T(GENERIC_PARAM_CONSTRAINT)] = {INDEX + T(GENERIC_PARAM), TYPE_DEF_OR_REF},
    [T(DOCUMENT)] = {BLOB, GUID, BLOB, GUID},
    [T(METHOD_DEBUG)] = {INDEX + T(DOCUMENT), BLOB},
    [T(LOCAL_SCOPE)] = {INDEX + T(METHOD_DEF), INDEX + T(IMPORT_SCOPE), INDEX + T(LOCAL_VARIABLE),
                        INDEX + T(LOCAL_CONSTANT), U32, U32},
    [T(LOCAL_VARIABLE)] = {U16, U16, STRING},
    [T(LOCAL_CONSTANT)] = {STRING, BLOB},
    [T(IMPORT_SCOPE)] = {INDEX + T(IMPORT_SCOPE), BLOB},
    [T(STATE_MACHINE_METHOD)] = {INDEX + T(METHOD_DEF), INDEX + T(METHOD_DEF)},
    [T(CUSTOM_DEBUG)] = {HAS_CUSTOM_DEBUG, GUID, BLOB},
};

bool js_metadata_has_magic(js_bytes bytes) {
    return bytes.size >= 4 && js_le32(bytes.data) == ROOT_SIGNATURE;
}

static js_bytes head(js_bytes bytes, size_t size) {
    return (js_bytes){bytes.data, JS_MIN(bytes.size, size)};
}

static js_bytes *stream_named(js_metadata *metadata, const char *name, js_bytes *tables) {
    const struct {
        const char *name;
        js_bytes *stream;
    } streams[] = {{"#~", tables},
                   {"#-", tables},
                   {"#Strings", &metadata->strings},
                   {"#US", &metadata->user_strings},
                   {"#Blob", &metadata->blobs},
                   {"#GUID", &metadata->guids},
                   {"#Pdb", &metadata->pdb_stream}};
    for (size_t i = 0; i < JS_COUNT(streams); i++)
        if (strcmp(name, streams[i].name) == 0)
            return streams[i].stream;
    return NULL;
}

static bool read_root(js_metadata *metadata, js_bytes bytes, js_bytes *tables, js_error *error) {
    js_cursor cursor = js_cursor_at(head(bytes, ROOT_LIMIT), 0);
    if (!js_lazy_fetch(metadata->lazy, cursor.bytes, error))
        return false;
    if (!js_metadata_has_magic(bytes))
        return js_fail(error, JS_CORRUPT, "the metadata lacks its signature");
    js_cursor_take(&cursor, 12); /* signature, version, reserved */
    js_cursor_take(&cursor, js_cursor_u32(&cursor));
    js_cursor_u16(&cursor); /* flags */
    for (unsigned count = js_cursor_u16(&cursor); count && !cursor.failed; count--) {
        uint32_t offset = js_cursor_u32(&cursor);
        uint32_t size = js_cursor_u32(&cursor);
        const char *name = js_cursor_string(&cursor);
        js_cursor_take(&cursor, -cursor.offset % 4);
        js_bytes *stream = stream_named(metadata, name, tables);
        if (stream && !js_bytes_slice(bytes, offset, size, stream))
            return js_fail(error, JS_CORRUPT, "the metadata is truncated: stream %s lies past its end", name);
    }
    return js_cursor_check(&cursor, "the metadata root", error) &&
           js_lazy_fetch(metadata->lazy, metadata->pdb_stream, error);
}

static bool read_row_counts(js_cursor *cursor, uint64_t present, uint32_t *counts, js_error *error) {
    for (; present; present &= present - 1) {
        unsigned table = __builtin_ctzll(present);
        if (table >= JS_TABLE_COUNT || schema[table][0] == END)
            return js_fail(error, JS_UNSUPPORTED, "the metadata has the unknown table %#x", table);
        counts[table] = js_cursor_u32(cursor);
        if (counts[table] > JS_ROW_MASK)
            return js_fail(error, JS_CORRUPT, "metadata table %#x claims %u rows", table, counts[table]);
    }
    return js_cursor_check(cursor, "the metadata table header", error);
}

static bool is_wide_index(const struct coding *coding, const uint32_t *counts) {
    for (unsigned i = 0; i < coding->count; i++)
        if (coding->tables[i] != NO_TABLE && counts[coding->tables[i]] > 0xffffU >> coding->tag_bits)
            return true;
    return false;
}

static void measure_columns(unsigned heap_flags, const uint32_t *counts, bool *is_wide) {
    is_wide[U32] = true;
    is_wide[STRING] = heap_flags & WIDE_STRINGS;
    is_wide[GUID] = heap_flags & WIDE_GUIDS;
    is_wide[BLOB] = heap_flags & WIDE_BLOBS;
    for (unsigned kind = TYPE_DEF_OR_REF; kind < INDEX; kind++)
        is_wide[kind] = is_wide_index(&codings[kind], counts);
    for (unsigned table = 0; table < JS_TABLE_COUNT; table++)
        is_wide[INDEX + table] = counts[table] > UINT16_MAX;
}

static bool read_tables(js_metadata *metadata, js_bytes stream, js_error *error) {
    if (!js_lazy_fetch(metadata->lazy, head(stream, TABLES_HEADER_LIMIT), error))
        return false;
    /* A PDB's columns are as wide as the tables of its assembly need. */
    uint32_t counts[JS_TABLE_COUNT] = {0};
    js_cursor pdb = js_cursor_at(metadata->pdb_stream, JS_PDB_ID_SIZE + 4);
    if (metadata->pdb_stream.size && !read_row_counts(&pdb, js_cursor_u64(&pdb), counts, error))
        return false;

    js_cursor cursor = js_cursor_at(stream, 6); /* past the version */
    unsigned heap_flags = js_cursor_u8(&cursor);
    js_cursor_u8(&cursor);
    uint64_t present = js_cursor_u64(&cursor);
    metadata->sorted = js_cursor_u64(&cursor);
    if (!read_row_counts(&cursor, present, counts, error))
        return false;
    js_cursor_take(&cursor, heap_flags & EXTRA_WORD ? 4 : 0);

    bool is_wide[INDEX + JS_TABLE_COUNT] = {0};
    measure_columns(heap_flags, counts, is_wide);
    for (; present; present &= present - 1) {
        unsigned number = __builtin_ctzll(present);
        js_metadata_table *table = &metadata->tables[number];
        for (unsigned column = 0; schema[number][column] != END; column++) {
            table->row_size += is_wide[schema[number][column]] ? 4 : 2;
            table->offsets[column + 1] = table->row_size;
        }
        table->rows = counts[number];
        table->data = js_cursor_take(&cursor, (uint64_t)table->rows * table->row_size).data;
    }
    return js_cursor_check(&cursor, "the metadata table stream", error);
}

bool js_metadata_open(js_metadata *metadata, js_bytes bytes, js_lazy_bytes *lazy, js_error *error) {
    *metadata = (js_metadata){.lazy = lazy};
    js_bytes tables = {0};
    if (read_root(metadata, bytes, &tables, error) && read_tables(metadata, tables, error))
        return true;
    *metadata = (js_metadata){0};
    return false;
}

unsigned js_metadata_column_count(js_table table) {
    unsigned count = 0;
    while (schema[table][count] != END)
        count++;
    return count;
}

bool js_metadata_check(js_metadata *metadata, js_error *error) {
    if (metadata->failure.status == JS_OK)
        return true;
    js_fail_as(error, &metadata->failure);
    metadata->failure.status = JS_OK;
    return false;
}

static js_error *first_failure(js_metadata *metadata) {
    return metadata->failure.status == JS_OK ? &metadata->failure : NULL;
}

static void fail(js_metadata *metadata, const char *what, uint32_t number) {
    js_error_set(first_failure(metadata), JS_CORRUPT, "the metadata has no %s %#x", what, number);
}

static inline bool fetch(js_metadata *metadata, js_bytes slice) {
    return !metadata->lazy || js_lazy_fetch(metadata->lazy, slice, first_failure(metadata));
}

static inline uint32_t read_known_cell(js_metadata *metadata, const js_metadata_table *table, size_t index,
                                       unsigned column) {
    js_bytes cell = {table->data + index * table->row_size + table->offsets[column],
                     table->offsets[column + 1] - table->offsets[column]};
    if (!fetch(metadata, cell))
        return 0;
    return cell.size == 2 ? js_le16(cell.data) : js_le32(cell.data);
}

static uint32_t read_cell(js_metadata *metadata, uint32_t token, unsigned column) {
    js_table number = js_token_table(token);
    uint32_t index = js_token_row(token) - 1;
    if (number >= JS_TABLE_COUNT || index >= metadata->tables[number].rows || schema[number][column] == END) {
        fail(metadata, "token", token);
        return 0;
    }
    return read_known_cell(metadata, &metadata->tables[number], index, column);
}

uint32_t js_metadata_get(js_metadata *metadata, uint32_t token, unsigned column) {
    uint32_t value = read_cell(metadata, token, column);
    unsigned kind = js_token_table(token) < JS_TABLE_COUNT ? schema[js_token_table(token)][column] : END;
    if (kind < TYPE_DEF_OR_REF)
        return value;
    if (kind >= INDEX)
        return js_token(kind - INDEX, value);
    const struct coding *coding = &codings[kind];
    unsigned tag = value & ((1U << coding->tag_bits) - 1);
    if (tag < coding->count)
        return js_token(coding->tables[tag], value >> coding->tag_bits);
    fail(metadata, "coded index", value);
    return 0;
}

const char *js_metadata_string(js_metadata *metadata, uint32_t token, unsigned column) {
    enum { STEP = 128, LENGTH_LIMIT = 16384 };
    uint32_t index = read_cell(metadata, token, column);
    js_bytes heap = metadata->strings;
    for (size_t offset = index; offset < heap.size && offset - index < LENGTH_LIMIT; offset += STEP) {
        js_bytes part = {heap.data + offset, JS_MIN(STEP, heap.size - offset)};
        if (!fetch(metadata, part))
            break;
        if (memchr(part.data, 0, part.size))
            return (const char *)heap.data + index;
    }
    if ((size_t)index + LENGTH_LIMIT < heap.size)
        js_error_set(first_failure(metadata), JS_LIMIT, "an identifier is longer than %d bytes",
                     LENGTH_LIMIT - 1);
    else if (index)
        fail(metadata, "string", index);
    return "";
}

static js_bytes counted_bytes(js_metadata *metadata, js_bytes heap, uint32_t index) {
    js_cursor cursor = js_cursor_at(heap, index);
    if (!index)
        return (js_bytes){0};
    if (!cursor.failed && fetch(metadata, head((js_bytes){heap.data + index, heap.size - index}, 4))) {
        js_bytes blob = js_cursor_take(&cursor, js_cursor_packed(&cursor));
        if (!cursor.failed && fetch(metadata, blob))
            return blob;
    }
    fail(metadata, "blob", index);
    return (js_bytes){0};
}

js_bytes js_metadata_blob_at(js_metadata *metadata, uint32_t index) {
    return counted_bytes(metadata, metadata->blobs, index);
}

js_bytes js_metadata_blob(js_metadata *metadata, uint32_t token, unsigned column) {
    return js_metadata_blob_at(metadata, read_cell(metadata, token, column));
}

js_bytes js_metadata_user_string(js_metadata *metadata, uint32_t token) {
    js_bytes string = counted_bytes(metadata, metadata->user_strings, js_token_row(token));
    string.size -= string.size % 2; /* a flag byte follows the units */
    return string;
}

const uint8_t *js_metadata_guid(js_metadata *metadata, uint32_t token, unsigned column) {
    static const uint8_t none[JS_GUID_SIZE];
    uint64_t index = read_cell(metadata, token, column);
    js_bytes guid;
    if (!index)
        return none;
    if (js_bytes_slice(metadata->guids, (index - 1) * JS_GUID_SIZE, JS_GUID_SIZE, &guid) &&
        fetch(metadata, guid))
        return guid.data;
    fail(metadata, "GUID", index);
    return none;
}

/* The first row whose cell is at least `value`, or the one after the last. */
static uint32_t lower_bound(js_metadata *metadata, js_table table, unsigned column, uint32_t value) {
    uint32_t low = 1, high = js_metadata_rows(metadata, table) + 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (read_known_cell(metadata, &metadata->tables[table], middle - 1, column) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t first_equal(js_metadata *metadata, js_table table, unsigned column, uint32_t value) {
    uint32_t row = 1, count = js_metadata_rows(metadata, table);
    while (row <= count && read_cell(metadata, js_token(table, row), column) != value)
        row++;
    return row;
}

uint32_t js_metadata_find_cost(const js_metadata *metadata, js_table table) {
    return metadata->sorted >> table & 1 ? 0 : js_metadata_rows(metadata, table);
}

static uint32_t encode(unsigned kind, uint32_t token) {
    if (kind >= INDEX)
        return js_token_row(token);
    unsigned tag = 0;
    while (tag < codings[kind].count && codings[kind].tables[tag] != js_token_table(token))
        tag++;
    return tag < codings[kind].count ? js_token_row(token) << codings[kind].tag_bits | tag : UINT32_MAX;
}

js_rows js_metadata_find(js_metadata *metadata, js_table table, unsigned column, uint32_t key) {
    uint32_t value = encode(schema[table][column], key), count = js_metadata_rows(metadata, table);
    bool is_sorted = metadata->sorted >> table & 1;
    uint32_t first = (is_sorted ? lower_bound : first_equal)(metadata, table, column, value), end = first;
    while (end <= count && read_cell(metadata, js_token(table, end), column) == value)
        end++;
    return (js_rows){first, end};
}

/* Metadata that was emitted out of order reaches fields, methods and parameters through a table of
 * pointers, whose number is one less. */
static bool has_pointers(const js_metadata *metadata, js_table table) {
    return (table == JS_TABLE_FIELD || table == JS_TABLE_METHOD_DEF || table == JS_TABLE_PARAM) &&
           js_metadata_rows(metadata, table - 1);
}

js_rows js_metadata_list(js_metadata *metadata, uint32_t token, unsigned column) {
    uint32_t first = js_metadata_get(metadata, token, column);
    if (!js_token_row(first))
        return (js_rows){0};
    uint32_t end = js_metadata_rows(metadata, js_token_table(first)) + 1;
    if (js_token_row(token) < js_metadata_rows(metadata, js_token_table(token))) {
        uint32_t next = read_cell(metadata, token + 1, column);
        end = JS_MIN(end, next);
    }
    return (js_rows){JS_MIN(js_token_row(first), end), end};
}

uint32_t js_metadata_list_item(js_metadata *metadata, js_table table, uint32_t position) {
    return has_pointers(metadata, table) ? js_metadata_get(metadata, js_token(table - 1, position), 0)
                                         : js_token(table, position);
}

uint32_t js_metadata_owner(js_metadata *metadata, uint32_t member) {
    js_table table = js_token_table(member);
    uint32_t position = js_token_row(member);
    if (has_pointers(metadata, table))
        position = first_equal(metadata, table - 1, 0, position);
    unsigned column = table == JS_TABLE_FIELD ? JS_TYPE_DEF_FIELDS : JS_TYPE_DEF_METHODS;
    return js_token(JS_TABLE_TYPE_DEF, lower_bound(metadata, JS_TABLE_TYPE_DEF, column, position + 1) - 1);
}

uint32_t js_cursor_packed(js_cursor *cursor) {
    uint32_t value = js_cursor_u8(cursor);
    if (value < 0x80)
        return value;
    if (value >= 0xe0)
        cursor->failed = true;
    unsigned more = value < 0xc0 ? 1 : 3;
    for (value &= 0x3f; more; more--)
        value = value << 8 | js_cursor_u8(cursor);
    return cursor->failed ? 0 : value;
}

int32_t js_cursor_packed_signed(js_cursor *cursor) {
    size_t start = cursor->offset;
    uint32_t value = js_cursor_packed(cursor);
    /* The sign was rotated into the lowest bit, so its weight depends on the length. */
    size_t length = cursor->offset - start;
    unsigned sign_bit = length == 1 ? 6 : length == 2 ? 13 : 28;
    return (int32_t)(value >> 1) - (int32_t)((value & 1) << sign_bit);
}

uint32_t js_cursor_type_token(js_cursor *cursor) {
    uint32_t coded = js_cursor_packed(cursor);
    const struct coding *coding = &codings[TYPE_DEF_OR_REF];
    return js_token(coding->tables[coded % (1U << coding->tag_bits)], coded >> coding->tag_bits);
}
