/* A MethodTable, its EEClass and its FieldDescs: the parts that .NET 8 to 11 lay out alike. */
#ifndef JS_RUNTIME_CORECLR_METHOD_TABLE_H
#define JS_RUNTIME_CORECLR_METHOD_TABLE_H

#include "runtime/coreclr/coreclr.h"

enum {
    JS_CLR_TABLE_FLAGS = 0,
    JS_CLR_TABLE_BASE_SIZE = 4,
    JS_CLR_TABLE_FLAGS2 = 8,
    JS_CLR_TABLE_VIRTUAL_COUNT = 12,
    JS_CLR_TABLE_PARENT = 16,
    JS_CLR_TABLE_MODULE = 24,
    JS_CLR_TABLE_CLASS = 40,
    JS_CLR_TABLE_ELEMENT = 48, /* of an array */
    JS_CLR_TABLE_SIZE = 64,

    JS_CLR_CLASS_TABLE = 16,
    JS_CLR_CLASS_FIELDS = 24,

    JS_CLR_FIELD_TOKEN = 8,
    JS_CLR_FIELD_OFFSET = 12,
    JS_CLR_FIELD_SIZE = 16,
};

/* In a MethodTable's flags. With a component size, the low 16 bits hold that size instead of flags. */
enum {
    JS_CLR_CATEGORY_MASK = 0xc0000,
    JS_CLR_CATEGORY_VALUE_TYPE = 0x40000,
    JS_CLR_CATEGORY_ARRAY = 0x80000,
    JS_CLR_IS_VECTOR = 0x20000,
    JS_CLR_HAS_COMPONENT_SIZE_BIT = 31,
};

/* A FieldDesc has flags above its token, and an element type above its offset. */
enum { JS_CLR_FIELD_IS_STATIC = 1 << 24, JS_CLR_FIELD_OFFSET_BITS = 27 };

enum { JS_CLR_OBJECT_HEADER = 8 }; /* an object's fields follow the address of its MethodTable */

enum {
    JS_CLR_CANONICAL_TAG = 1, /* in place of an EEClass, the MethodTable that has it */
    JS_CLR_TYPE_DESC_TAG = 2, /* a type handle that is no MethodTable */
};

/* types.c */

/* The type's TypeDef, in the module that js_coreclr_type_module gives. */
uint32_t js_coreclr_type_token(const js_coreclr *clr, js_peek *peek, uint64_t table);
/* Where the handles of the type's generic arguments are. `count` is 0 if it has none. */
uint64_t js_coreclr_argument_handles(js_peek *peek, uint64_t table, size_t *count);
/* Of an array that is not a vector. */
uint32_t js_coreclr_array_rank(js_peek *peek, uint64_t table);
/* How many pointers to runs of virtual methods follow the MethodTable. */
uint64_t js_coreclr_vtable_runs(js_peek *peek, uint64_t table);

#endif
