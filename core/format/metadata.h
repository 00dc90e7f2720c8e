/* ECMA-335 metadata: the tables and heaps of an assembly or a portable PDB. Opening reads only the headers.
 *
 * Failure is sticky, as with a cursor: a bad token or index gives zero or an empty string. Call
 * js_metadata_check before using what was read. */
#ifndef JS_FORMAT_METADATA_H
#define JS_FORMAT_METADATA_H

#include "format/lazy_bytes.h"

typedef enum js_table {
    JS_TABLE_MODULE,
    JS_TABLE_TYPE_REF,
    JS_TABLE_TYPE_DEF,
    JS_TABLE_FIELD_PTR,
    JS_TABLE_FIELD,
    JS_TABLE_METHOD_PTR,
    JS_TABLE_METHOD_DEF,
    JS_TABLE_PARAM_PTR,
    JS_TABLE_PARAM,
    JS_TABLE_INTERFACE_IMPL,
    JS_TABLE_MEMBER_REF,
    JS_TABLE_CONSTANT,
    JS_TABLE_CUSTOM_ATTRIBUTE,
    JS_TABLE_FIELD_MARSHAL,
    JS_TABLE_DECL_SECURITY,
    JS_TABLE_CLASS_LAYOUT,
    JS_TABLE_FIELD_LAYOUT,
    JS_TABLE_STANDALONE_SIG,
    JS_TABLE_EVENT_MAP,
    JS_TABLE_EVENT_PTR,
    JS_TABLE_EVENT,
    JS_TABLE_PROPERTY_MAP,
    JS_TABLE_PROPERTY_PTR,
    JS_TABLE_PROPERTY,
    JS_TABLE_METHOD_SEMANTICS,
    JS_TABLE_METHOD_IMPL,
    JS_TABLE_MODULE_REF,
    JS_TABLE_TYPE_SPEC,
    JS_TABLE_IMPL_MAP,
    JS_TABLE_FIELD_RVA,
    JS_TABLE_ENC_LOG,
    JS_TABLE_ENC_MAP,
    JS_TABLE_ASSEMBLY,
    JS_TABLE_ASSEMBLY_PROCESSOR,
    JS_TABLE_ASSEMBLY_OS,
    JS_TABLE_ASSEMBLY_REF,
    JS_TABLE_ASSEMBLY_REF_PROCESSOR,
    JS_TABLE_ASSEMBLY_REF_OS,
    JS_TABLE_FILE,
    JS_TABLE_EXPORTED_TYPE,
    JS_TABLE_MANIFEST_RESOURCE,
    JS_TABLE_NESTED_CLASS,
    JS_TABLE_GENERIC_PARAM,
    JS_TABLE_METHOD_SPEC,
    JS_TABLE_GENERIC_PARAM_CONSTRAINT,

    JS_TABLE_DOCUMENT = 0x30,
    JS_TABLE_METHOD_DEBUG,
    JS_TABLE_LOCAL_SCOPE,
    JS_TABLE_LOCAL_VARIABLE,
    JS_TABLE_LOCAL_CONSTANT,
    JS_TABLE_IMPORT_SCOPE,
    JS_TABLE_STATE_MACHINE_METHOD,
    JS_TABLE_CUSTOM_DEBUG,
    JS_TABLE_COUNT,

    JS_TABLE_USER_STRING = 0x70, /* the tokens of the #US heap */
} js_table;

/* The columns that are read, by table. */
enum { JS_MODULE_NAME = 1, JS_MODULE_MVID };
enum { JS_TYPE_REF_SCOPE, JS_TYPE_NAME, JS_TYPE_NAMESPACE }; /* the last two in TypeDef too */
enum { JS_TYPE_DEF_FLAGS, JS_TYPE_DEF_EXTENDS = 3, JS_TYPE_DEF_FIELDS, JS_TYPE_DEF_METHODS };
enum { JS_FIELD_FLAGS, JS_FIELD_NAME, JS_FIELD_SIGNATURE };
enum {
    JS_METHOD_RVA,
    JS_METHOD_IMPL_FLAGS,
    JS_METHOD_FLAGS,
    JS_METHOD_NAME,
    JS_METHOD_SIGNATURE,
    JS_METHOD_PARAMS
};
enum { JS_PARAM_SEQUENCE = 1, JS_PARAM_NAME };
enum { JS_MEMBER_REF_PARENT, JS_MEMBER_REF_NAME, JS_MEMBER_REF_SIGNATURE };
enum { JS_ASSEMBLY_NAME = 7, JS_ASSEMBLY_REF_NAME = 6 };
enum { JS_RESOURCE_OFFSET, JS_RESOURCE_NAME = 2, JS_RESOURCE_IMPLEMENTATION };
enum { JS_NESTED_CLASS, JS_NESTED_ENCLOSING };
enum { JS_GENERIC_PARAM_OWNER = 2, JS_GENERIC_PARAM_NAME };
enum { JS_METHOD_SPEC_METHOD, JS_METHOD_SPEC_ARGUMENTS };

enum { JS_ROW_BITS = 24, JS_ROW_MASK = (1 << JS_ROW_BITS) - 1, JS_COLUMN_LIMIT = 9 };

static inline uint32_t js_token(js_table table, uint32_t row) {
    return (uint32_t)table << JS_ROW_BITS | (row & JS_ROW_MASK);
}

static inline js_table js_token_table(uint32_t token) {
    return token >> JS_ROW_BITS;
}

static inline uint32_t js_token_row(uint32_t token) {
    return token & JS_ROW_MASK;
}

typedef struct js_metadata_table {
    const uint8_t *data;
    uint32_t rows;
    uint8_t row_size;
    uint8_t offsets[JS_COLUMN_LIMIT + 1];
} js_metadata_table;

typedef struct js_metadata {
    js_lazy_bytes *lazy;
    js_bytes strings, user_strings, blobs, guids;
    js_bytes pdb_stream; /* fetched; empty unless this is a portable PDB */
    uint64_t sorted;     /* one bit a table */
    js_metadata_table tables[JS_TABLE_COUNT];
    js_error failure; /* the first since the last check */
} js_metadata;

bool js_metadata_has_magic(js_bytes bytes);
/* `lazy` is what `bytes` are fetched from, or NULL. Both must outlive the result, which owns nothing. */
bool js_metadata_open(js_metadata *metadata, js_bytes bytes, js_lazy_bytes *lazy, js_error *error);

/* For those who fill in a js_metadata themselves. */
unsigned js_metadata_column_count(js_table table);

/* Reports the first failure since the last check, and forgets it. */
bool js_metadata_check(js_metadata *metadata, js_error *error);

static inline uint32_t js_metadata_rows(const js_metadata *metadata, js_table table) {
    return metadata->tables[table].rows;
}

/* A column that refers to a row gives its token, whose row is 0 for none. */
uint32_t js_metadata_get(js_metadata *metadata, uint32_t token, unsigned column);
const char *js_metadata_string(js_metadata *metadata, uint32_t token, unsigned column);
js_bytes js_metadata_blob(js_metadata *metadata, uint32_t token, unsigned column);
/* 16 bytes, all zero for none. */
const uint8_t *js_metadata_guid(js_metadata *metadata, uint32_t token, unsigned column);

js_bytes js_metadata_blob_at(js_metadata *metadata, uint32_t index);
/* UTF-16 units. */
js_bytes js_metadata_user_string(js_metadata *metadata, uint32_t token);

/* Rows from `first` to before `end`. */
typedef struct js_rows {
    uint32_t first, end;
} js_rows;

/* The run of rows whose `column`, the key of their table, refers to the token `key`. */
js_rows js_metadata_find(js_metadata *metadata, js_table table, unsigned column, uint32_t key);
/* How many rows js_metadata_find may have to scan: none unless the table is unsorted. */
uint32_t js_metadata_find_cost(const js_metadata *metadata, js_table table);
/* The run that a list column starts. Pass each position in it to js_metadata_list_item for the token. */
js_rows js_metadata_list(js_metadata *metadata, uint32_t token, unsigned column);
uint32_t js_metadata_list_item(js_metadata *metadata, js_table table, uint32_t position);
/* The TypeDef that declares a MethodDef or a Field. */
uint32_t js_metadata_owner(js_metadata *metadata, uint32_t member);

/* The compressed numbers of signatures and other blobs. */
uint32_t js_cursor_packed(js_cursor *cursor);
int32_t js_cursor_packed_signed(js_cursor *cursor);
uint32_t js_cursor_type_token(js_cursor *cursor);

#endif
