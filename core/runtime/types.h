/* The types of managed variables, in terms that every runtime shares.
 *
 * A js_types serves one job while the target stands still. It makes a type when a variable or a field needs
 * it, and reads a type's members only when asked, so the caller decides how much of the graph to visit. What
 * cannot be read becomes JS_TYPE_UNKNOWN or a type without members: no function here gives NULL. */
#ifndef JS_RUNTIME_TYPES_H
#define JS_RUNTIME_TYPES_H

#include "runtime/assembly.h"
#include "runtime/runtime.h"

typedef enum js_type_kind {
    JS_TYPE_UNKNOWN,
    JS_TYPE_BOOL,
    JS_TYPE_CHAR,
    JS_TYPE_SIGNED,
    JS_TYPE_UNSIGNED,
    JS_TYPE_FLOAT,
    JS_TYPE_ENUM,
    JS_TYPE_STRUCT,
    JS_TYPE_POINTER,
    JS_TYPE_BY_REFERENCE,
    /* A value of one of these is an object's address. */
    JS_TYPE_CLASS,
    JS_TYPE_STRING,
    JS_TYPE_ARRAY,
} js_type_kind;

typedef struct js_type js_type;

/* A row of an assembly's metadata. */
typedef struct js_definition {
    uint64_t module; /* the runtime's handle for the assembly */
    js_metadata *metadata;
    uint32_t token;
} js_definition;

/* A field, or a constant of an enum. */
typedef struct js_member {
    const char *name; /* as in the metadata */
    js_type *type;
    uint64_t value; /* a field's offset from the start of its object or struct */
} js_member;

struct js_type {
    js_type_kind kind;
    const char *name;
    uint32_t size;   /* of a variable */
    js_type *target; /* what is pointed to (NULL for void), an element, or an enum's number */
    uint32_t length_offset, items_offset; /* in a string or an array */
    unsigned rank; /* of an array; 0 for the usual kind, which has one dimension that starts at 0 */

    const js_member *members; /* a base class's come first */
    size_t member_count;
    bool was_asked, has_members;

    js_definition origin; /* of a class that is not generic and has source; else zero */
    uint32_t index;       /* counts the types of one js_types */
    uint64_t handle;
    const void *source; /* these two are the runtime's */
};

typedef JS_VECTOR(js_member) js_members;
typedef JS_VECTOR(js_type *) js_type_list;

typedef struct js_type_span {
    js_type **items;
    size_t count;
} js_type_span;

enum { JS_TYPE_LIMIT = 1 << 14, JS_TYPE_NAME_LIMIT = 1 << 10, JS_MEMBER_LIMIT = 1 << 12 };
enum { JS_TYPE_DEPTH_LIMIT = 32, JS_REFERENCE_SIZE = 8 };

typedef struct js_types {
    js_runtime *runtime;
    void *state; /* the runtime's */
    js_arena arena;
    js_map known; /* by a key of the maker's choosing */
    js_type unknown;
    uint32_t count;
    bool failed; /* memory ran out */

    js_map modules; /* definitions, by the name of their assembly */
    js_map names;   /* tokens, by module and name */
    bool has_modules;
    unsigned depth;
    size_t work;
} js_types;

/* What a method declares. */
typedef struct js_declarations {
    js_assembly *assembly;
    uint32_t token;
    js_type_list arguments, locals; /* the arguments include `this` */
    js_type *result;                /* may be NULL */
    bool splits_structs;            /* a struct's fields may be in registers while its memory is stale */
    bool starts_midway;             /* the code takes over a running frame, so it gets no arguments */
} js_declarations;

typedef struct js_value_ops {
    /* These two may be NULL. `close` runs even if `open` set types->failed. */
    void (*open)(js_types *types);
    void (*close)(js_types *types);
    /* For a method that has variables. False if it has no definition to read. */
    bool (*declare)(js_types *types, js_method *method, js_declarations *declarations);
    /* For a signature. `definition` is a TypeDef, or a TypeRef that leads to none. */
    js_type *(*defined)(js_types *types, js_definition definition, js_type_span arguments, bool is_value);
    /* Of a class, a struct or an enum. False if the runtime has not laid the type out. */
    bool (*members)(js_types *types, const js_type *type, js_members *members);
    /* Fills in where a string or an array keeps its length and its contents. */
    void (*place_items)(js_type *type);
    const char *core_library; /* that the assemblies named System.* forward to, or NULL */
} js_value_ops;

/* `runtime` must have value ops. */
void js_types_init(js_types *types, js_runtime *runtime);
void js_types_deinit(js_types *types);

/* Fills in type->members, once; false if they are not known. */
bool js_type_read_members(js_types *types, js_type *type);

static inline bool js_type_is_object(const js_type *type) {
    return type->kind >= JS_TYPE_CLASS;
}

/* Classes that were described without fields, since the runtime had not laid them out yet. */
enum { JS_AWAITED_LIMIT = 16 };

typedef struct js_awaited {
    js_runtime *runtime;
    js_definition classes[JS_AWAITED_LIMIT];
    size_t count;
} js_awaited;

/* Adds the class if it has an origin and there is room. */
void js_awaited_add(js_awaited *awaited, const js_types *types, const js_type *type);
/* Whether the fields of any are known by now. */
bool js_awaited_has_arrived(const js_awaited *awaited);

/* The rest is for runtimes. Elements are numbered as in ECMA-335's signatures. */

/* Keeps a copy of `type` and of its name. */
js_type *js_types_add(js_types *types, uint64_t key, js_type type);
/* For an element that has a keyword. */
js_type *js_types_primitive(js_types *types, unsigned element);
/* `kind` is JS_TYPE_POINTER or JS_TYPE_BY_REFERENCE. */
js_type *js_types_pointer(js_types *types, js_type_kind kind, js_type *target);
js_type *js_types_array(js_types *types, js_type *element, unsigned rank);

/* What js_type.origin is for the TypeDef `token` of a class that is not generic. */
js_definition js_type_origin(uint64_t module, js_assembly *assembly, uint32_t token);

/* Keeps a copy of the name. False past JS_MEMBER_LIMIT. */
bool js_types_add_member(js_types *types, js_members *members, js_member member);
/* The constants of the enum that is the TypeDef `token`. */
bool js_types_add_constants(js_types *types, js_metadata *metadata, uint32_t token, js_members *members);

#endif
