/* What the files that name CoreCLR's addresses share.
 *
 * Code holds no mark of what an address is, so each `js_clr_name_` function tests whether it is one kind of
 * thing, against the runtime's own links. It appends the name and gives its kind, or gives
 * JS_REFERENT_UNKNOWN. */
#ifndef JS_RUNTIME_CORECLR_NAMING_NAMING_H
#define JS_RUNTIME_CORECLR_NAMING_NAMING_H

#include "runtime/coreclr/method_table.h"
#include "runtime/precompiled.h"

#define JS_HELPER_PREFIX "CORINFO_HELP_"

enum { JS_CLR_WORD = 8 };

/* Offsets that only naming needs; 0 where a version has no such field. */
typedef struct js_clr_naming_layout {
    uint16_t domain_interface_ids, domain_thread_static_ids, domain_gc_thread_static_ids;
    uint16_t module_types, module_instantiations, module_statics;
} js_clr_naming_layout;

typedef enum js_clr_place_kind {
    JS_CLR_FIELD,
    JS_CLR_BOX,       /* holds a static structure */
    JS_CLR_BOX_SLOT,  /* points to that box */
    JS_CLR_HELD,      /* the object that a static field refers to */
    JS_CLR_INIT_FLAG, /* says whether the class constructor has run */
    JS_CLR_BASES,     /* the record of where a type's statics are */
    JS_CLR_THREAD_BASES,
} js_clr_place_kind;

/* Memory that belongs to a type's statics. */
typedef struct js_clr_place {
    uint64_t address, type;
    uint32_t size; /* 0 for an object, which is measured when it matters */
    uint32_t field;
    js_clr_place_kind kind;
} js_clr_place;

/* A number that the runtime draws for each run, as code may hold it. */
typedef struct js_clr_seed {
    int64_t value;
    const char *name;
} js_clr_seed;

/* Each table is read when it is first needed. */
typedef struct js_clr_naming {
    js_namer *namer;
    js_coreclr *clr;
    js_clr_naming_layout layout;
    uint64_t domain;

    js_coreclr_modules modules;
    js_map helpers;                 /* names, by entry point, by cell, and for managed ones by MethodDesc */
    js_map internal_calls;          /* names, by entry point */
    js_map interfaces;              /* MethodTables, by the number in a dispatch token */
    JS_VECTOR(js_clr_place) places; /* ascending */
    js_map numbered_types;          /* MethodTables, by scope and number */
    JS_VECTOR(js_clr_seed) seeds;

    bool has_modules, has_helpers, has_internal_calls, has_interfaces, has_thread_indexes, has_seeds;
    unsigned statics_stage;
} js_clr_naming;

/* 0 if it cannot be read. */
static inline uint64_t js_clr_word(const js_clr_naming *self, uint64_t address) {
    return js_peek_u64(&(js_peek){.target = self->namer->target}, address);
}

/* js_map holds pointers, and an address of the target's fits in one. */
static inline void js_clr_map_address(js_clr_naming *self, js_map *map, uint64_t key, uint64_t address) {
    self->namer->failed |=
        !js_map_put(map, key, (void *)(uintptr_t)address); // NOLINT(performance-no-int-to-ptr)
}

/* Functions that the linker merged take the first of their names. */
static inline void js_clr_add_name(js_clr_naming *self, js_map *names, uint64_t address, const char *name) {
    if (address && name && !js_map_get(names, address))
        self->namer->failed |= !js_map_put(names, address, (void *)name);
}

/* loaded.c: what the runtime has loaded */

typedef void js_clr_type_visitor(js_clr_naming *self, uint64_t module, uint64_t type);

void js_clr_read_modules(js_clr_naming *self);
bool js_clr_is_module(js_clr_naming *self, uint64_t address);
/* The types that each module defines, or else the instantiations that were loaded into it. */
void js_clr_visit_types(js_clr_naming *self, bool instantiations, js_clr_type_visitor *visit);
/* 0 if it is not loaded. */
uint64_t js_clr_type_of_row(js_clr_naming *self, uint64_t module, uint32_t row);
/* Adds the types of one of the domain's tables of numbered types, under `tag` plus their numbers. */
void js_clr_read_type_ids(js_clr_naming *self, uint16_t table, uint64_t tag, js_map *types);
/* NULL if it cannot be read. */
js_metadata *js_clr_metadata_of_type(js_clr_naming *self, uint64_t type, uint32_t *token);
uint64_t js_clr_class_of(const js_clr_naming *self, uint64_t type);

/* handles.c */

js_referent_kind js_clr_name_type(js_clr_naming *self, uint64_t handle, js_buffer *name);
bool js_clr_is_method(js_clr_naming *self, uint64_t address, js_coreclr_method_desc *desc);
/* A MethodDesc, as what a call goes to. `code`, if it is that method's, saves spelling the name twice. */
js_referent_kind js_clr_name_callee(js_clr_naming *self, uint64_t address, js_method *code, js_buffer *name);
/* Appends Type.field. */
bool js_clr_put_field(js_clr_naming *self, uint64_t type, uint32_t field, js_buffer *name);
/* A type, MethodDesc, FieldDesc or module. */
js_referent_kind js_clr_name_handle(js_clr_naming *self, uint64_t address, js_buffer *name);
/* The word in a MethodTable that points to a run of its virtual methods. */
js_referent_kind js_clr_name_vtable(js_clr_naming *self, uint64_t address, js_buffer *name);
/* A string or a System.Type. */
js_referent_kind js_clr_name_literal(js_clr_naming *self, uint64_t object, js_buffer *name);
/* A place among a string's characters. */
js_referent_kind js_clr_name_characters(js_clr_naming *self, uint64_t address, js_buffer *name);

/* calls.c */

/* The MethodDesc of the precode at `address`, or 0. */
uint64_t js_clr_precode_method(js_clr_naming *self, uint64_t address);
js_referent_kind js_clr_name_code(js_clr_naming *self, uint64_t address, js_buffer *name);
js_referent_kind js_clr_name_precode_cell(js_clr_naming *self, uint64_t cell, js_buffer *name);
js_referent_kind js_clr_name_dispatch_cell(js_clr_naming *self, uint64_t cell, js_buffer *name);
/* The stub that moves a delegate's arguments up, for a method that takes no `this`. */
js_referent_kind js_clr_name_shuffle(js_clr_naming *self, uint64_t address, js_buffer *name);
/* A P/Invoke's MethodDesc, as the native function that it is bound to on its first call. */
js_referent_kind js_clr_name_import(js_clr_naming *self, uint64_t address, js_buffer *name);
/* Any other word that points to code. */
js_referent_kind js_clr_name_slot(js_clr_naming *self, uint64_t slot, js_buffer *name);
/* Appends the name and parameters of the virtual method in an interface's slot. Without `arguments`, the
 * interface has its own. */
bool js_clr_put_slot(js_clr_naming *self, uint64_t interface, uint32_t slot, js_type_arguments arguments,
                     js_buffer *name);

/* helpers.c and internal_calls.c; both give NULL for anything else */

const char *js_clr_helper(js_clr_naming *self, uint64_t address);
const char *js_clr_internal_call(js_clr_naming *self, uint64_t address);

/* images.c */

/* The ReadyToRun image that holds the address, or NULL. */
js_precompiled *js_clr_image_at(js_clr_naming *self, uint64_t address);
/* An import cell, or a static field's data within its assembly. */
js_referent_kind js_clr_name_image_data(js_clr_naming *self, uint64_t address, js_buffer *name);

/* statics.c */

js_referent_kind js_clr_name_static(js_clr_naming *self, uint64_t address, js_buffer *name);
/* Where a static field of CoreLib that holds a number is, or 0. */
uint64_t js_clr_corelib_static(js_clr_naming *self, const char *type_namespace, const char *type,
                               const char *field);

/* What a number given to a helper counts. On .NET 8, a module's block of statics is a scope too. */
enum { JS_CLR_THREAD_STATICS = 1, JS_CLR_GC_THREAD_STATICS };
/* The type that has this number in the scope, or 0. */
uint64_t js_clr_numbered_type(js_clr_naming *self, uint64_t scope, uint32_t number);
/* On .NET 8, the module that has its statics in this block, or 0. */
uint64_t js_clr_module_of_statics(js_clr_naming *self, uint64_t block);

/* lookups.c */

/* What shared generic code asks for with the signature at `address`. */
js_referent js_clr_name_lookup(js_clr_naming *naming, uint64_t address, bool is_for_class);

/* seeds.c */

/* The static field that this is the value of, or NULL. */
const char *js_clr_seed_name(js_clr_naming *self, int64_t value);

/* idioms.c */

void js_clr_refine(js_namer *namer, js_named_code *code);

#endif
