/* NativeAOT's own metadata, which it keeps for reflection and for stack traces, spelled as C# does. Its
 * records refer to each other by their offsets in one blob. */
#ifndef JS_FORMAT_AOT_METADATA_H
#define JS_FORMAT_AOT_METADATA_H

#include "format/names.h"

typedef struct js_aot_metadata {
    js_bytes bytes;
    unsigned kind_bits; /* of a handle's 32; the rest are its offset */
} js_aot_metadata;

typedef struct js_aot_handle {
    uint32_t kind, offset; /* offset 0 is no record */
} js_aot_handle;

/* A handle as the other tables store it. */
js_aot_handle js_aot_handle_of_token(const js_aot_metadata *metadata, uint32_t token);

/* A method's definition. But for the owner, these are offsets of records. */
typedef struct js_aot_method {
    js_aot_handle owner;
    uint32_t name, signature;
    /* The names of its generic parameters come from one of these, if it has any. */
    uint32_t parameter_names, record;
} js_aot_method;

/* Fills in the rest but the owner from `method->record`. */
bool js_aot_read_method(const js_aot_metadata *metadata, js_aot_method *method, js_error *error);
/* Empty if there is none at that offset. */
js_bytes js_aot_string(const js_aot_metadata *metadata, uint32_t offset);

/* These append to `out`, and leave it as it was if they fail. */

/* The name that a type's definition has, such as Shop.Ledger`1.Page, or its assembly's. */
bool js_aot_raw_name(const js_aot_metadata *metadata, js_aot_handle type, js_buffer *out, js_error *error);
bool js_aot_assembly_name(const js_aot_metadata *metadata, js_aot_handle type, js_buffer *out,
                          js_error *error);
/* The name, which ends at `name_end`, and then the parameters. Arguments that `generics` lacks, or has the
 * wrong number of, are left as the names of the parameters, and `is_open` says so. */
bool js_aot_name_method(const js_aot_metadata *metadata, const js_aot_method *method, js_generics generics,
                        js_buffer *out, size_t *name_end, bool *is_open, js_error *error);
/* The names of the assemblies that have definitions here, each followed by a NUL. */
bool js_aot_list_assemblies(const js_aot_metadata *metadata, js_buffer *out, js_error *error);

#endif
