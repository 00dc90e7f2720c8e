/* NativeAOT: a program or library into which all its managed code, and the runtime, were linked.
 *
 * Everything but the heap and the threads is read from the file, so a process and a file give the same names.
 * Each table is read when first needed. One that is corrupt leaves a note, and serves as far as it was read.
 */
#ifndef JS_RUNTIME_NATIVEAOT_NATIVEAOT_H
#define JS_RUNTIME_NATIVEAOT_NATIVEAOT_H

#include "format/aot_symbol.h"
#include "format/aot_tables.h"
#include "runtime/clr_heap.h"
#include "runtime/referents.h"
#include "support/range.h"
#include "target/module_image.h"

/* What differs between releases. */
typedef struct js_aot_version {
    unsigned dotnet, header; /* the major versions of .NET and of the image's header */
    unsigned gc_format, handle_kind_bits;
    uint32_t optional_fields_flag;       /* of a MethodTable that has one more pointer */
    bool marks_records;                  /* see js_aot_read_invoke_map */
    bool has_absolute_locations;         /* in DWARF's location lists */
    bool counts_packed_data;             /* its size follows its destination */
    bool has_static_thread_store;        /* rather than one that the runtime's instance points to */
    unsigned instance_code, next_thread; /* offsets in the runtime's instance and in a thread */
} js_aot_version;

typedef enum js_aot_section {
    JS_AOT_TYPE_MANAGER,
    JS_AOT_FROZEN_OBJECTS,
    JS_AOT_PACKED_DATA,
    JS_AOT_TYPE_MAP,
    JS_AOT_INVOKE_MAP,
    JS_AOT_FIXUPS,
    JS_AOT_METADATA,
    JS_AOT_STACK_TRACE_MAP,
    JS_AOT_LINES,
    JS_AOT_DOCUMENTS,
    JS_AOT_SECTION_COUNT,
} js_aot_section;

/* Of a hash table whose entries each begin with the fixup of some code or type. */
typedef struct js_aot_index {
    js_aot_section section;
    const char *what;
    js_map entries; /* by that address */
    bool is_built;
} js_aot_index;

typedef struct js_aot_symbol {
    uint64_t address, end;
    const char *name;
    bool is_function;
} js_aot_symbol;

typedef struct js_aot {
    js_runtime *runtime;
    js_target *target;
    const js_module *module;
    const js_aot_version *version;
    js_module_image image;
    bool is_relocated; /* the image was taken from memory, for want of the file */
    js_bytes relocations;
    struct {
        uint64_t start, size;
    } sections[JS_AOT_SECTION_COUNT];
    js_aot_metadata metadata;
    js_aot_demangler demangler;

    bool has_hydrated, has_symbols, has_type_symbols, has_names, has_frozen;
    bool has_dwarf, has_method_entries;
    uint64_t hydrated_start;
    js_buffer hydrated, assemblies;
    JS_VECTOR(js_aot_symbol) symbols; /* ascending; empty if the file has none for managed code */
    js_map type_symbols;              /* by the hash of the mangled type */
    js_aot_index types, lines;
    js_aot_named_codes names;           /* ascending */
    js_map method_entries;              /* in the DWARF, by their start there */
    JS_VECTOR(js_address_range) frozen; /* ascending */

    uint64_t thread_store, heap_tables;
    js_clr_heap heap;
    js_arena arena;
} js_aot;

static inline js_aot *js_aot_of(const js_runtime *runtime) {
    return runtime->state;
}

typedef bool js_aot_decoder(js_method *method, js_error *error);

/* image.c */

/* Sets the module and what its header says. JS_NOT_FOUND if the target has no NativeAOT module. */
bool js_aot_find_image(js_aot *aot, js_error *error);
js_aot_blob js_aot_section_blob(const js_aot *aot, js_aot_section section);
/* If there is an entry for the address, leaves the reader on the rest of it. */
bool js_aot_find_entry(js_aot *aot, js_aot_index *index, uint64_t address, js_native_reader *entry);
/* What the module has from `address` on once it has started, and before it has changed anything. */
js_bytes js_aot_initial_bytes(js_aot *aot, uint64_t address);
/* These read that, and the target's memory outside the module. What cannot be read is 0. */
uint32_t js_aot_u32(js_aot *aot, uint64_t address);
uint64_t js_aot_pointer(js_aot *aot, uint64_t address);
/* The first word among the module's variables that `is_sought`, or 0. */
uint64_t js_aot_find_variable(js_aot *aot, bool (*is_sought)(js_aot *aot, uint64_t address, uint64_t value));
void js_aot_note(js_aot *aot, const js_error *failure);

/* symbols.c */

bool js_aot_has_symbols(js_aot *aot);
/* The symbol that covers an address. Data has no sizes, so it runs to the next symbol. */
const js_aot_symbol *js_aot_symbol_at(js_aot *aot, uint64_t address);
const js_aot_demangler *js_aot_demangler_of(js_aot *aot);

/* types.c */

/* Where a MethodTable points to its base type, or to that of its elements. */
enum { JS_AOT_TABLE_RELATED_TYPE = 8 };

bool js_aot_is_type(js_aot *aot, uint64_t address);
/* The same for the objects that hold a type's static references. */
bool js_aot_is_statics_type(js_aot *aot, uint64_t address);
bool js_aot_is_string_type(js_aot *aot, uint64_t table);
/* The definition of a type or of its generic type. */
bool js_aot_type_handle(js_aot *aot, uint64_t table, js_aot_handle *handle);
/* Appends nothing if it fails. */
bool js_aot_name_table(js_aot *aot, uint64_t table, js_buffer *name);

/* functions.c */

bool js_aot_find(js_runtime *runtime, uint64_t address, js_code *code, js_error *error);
bool js_aot_list(js_runtime *runtime, bool precompiled, js_code_visitor *visit, void *context,
                 js_error *error);
js_aot_decoder js_aot_decode_rules, js_aot_decode_clauses, js_aot_decode_funclets, js_aot_decode_gc;

/* names.c, lines.c and variables.c */

/* A cheap first test: false only if METHOD cannot match the method that starts here. */
bool js_aot_may_match(js_aot *aot, uint64_t start, const char *pattern);
/* The DWARF unit that covers an address, whose own addresses are `bias` lower. */
bool js_aot_unit_at(js_aot *aot, uint64_t address, Dwarf_Die *unit, uint64_t *bias);
js_aot_decoder js_aot_decode_identity, js_aot_decode_lines, js_aot_decode_variables;

/* repair.c */

bool js_aot_repair(js_runtime *runtime, js_step *step);

extern const js_referent_ops js_aot_referents;
extern const js_object_ops js_aot_objects;

#endif
