/* Mono's types, classes, vtables, methods and objects, and telling whether an arbitrary address holds one. */
#ifndef JS_RUNTIME_MONO_RECORDS_H
#define JS_RUNTIME_MONO_RECORDS_H

#include "runtime/mono/mono.h"

/* The embedding interface fixes these. */
enum {
    JS_MONO_OBJECT_HEADER = 16,
    JS_MONO_STRING_LENGTH = 16,
    JS_MONO_STRING_TEXT = 20,
    JS_MONO_ARRAY_LENGTH = 24,
    JS_MONO_ARRAY_ITEMS = 32,
};

/* These small structures are the same in every release. */
enum {
    JS_MONO_GENERIC_CLASS_DEFINITION = 0,
    JS_MONO_GENERIC_CLASS_ARGUMENTS = 8,
    JS_MONO_GENERIC_CLASS_CLASS = 32,
    JS_MONO_CONTEXT_METHOD_ARGUMENTS = 8,
    JS_MONO_ARGUMENTS_COUNT_BIT = 32,
    JS_MONO_ARGUMENTS_COUNT_WIDTH = 22,
    JS_MONO_ARGUMENTS_TYPES = 8,
    JS_MONO_ARRAY_ELEMENT = 0,
    JS_MONO_ARRAY_RANK = 8,
    JS_MONO_PARAMETER_NUMBER = 8,
    JS_MONO_PARAMETER_CONSTRAINT = 16,
    JS_MONO_PARAMETER_NAME = 32,
};

unsigned js_mono_type_element(const js_mono *mono, uint64_t type);
bool js_mono_type_is_by_reference(const js_mono *mono, uint64_t type);

enum { JS_MONO_FIELD_STATIC = 0x10, JS_MONO_FIELD_READ_ONLY = 0x20, JS_MONO_FIELD_LITERAL = 0x40 };
uint32_t js_mono_field_attributes(const js_mono *mono, uint64_t field);

/* Where a domain's pointers to its vtables begin. The count is unchecked. */
uint64_t js_mono_domain_vtables(const js_mono *mono, uint64_t domain, uint32_t *count);

/* Those that look for a domain or a vtable need the list of domains to be up to date. */
bool js_mono_is_domain(const js_mono *mono, uint64_t address);
bool js_mono_is_image(const js_mono *mono, uint64_t address);
bool js_mono_is_class(const js_mono *mono, uint64_t address);
bool js_mono_is_method(const js_mono *mono, uint64_t address);
/* 0 if no vtable is there. */
uint64_t js_mono_class_of_vtable(const js_mono *mono, uint64_t address);

typedef struct js_mono_object {
    uint64_t start, size, class;
    bool is_string, is_array;
    uint64_t length;
} js_mono_object;

/* Whether what is at `address` begins like an object. That alone does not put it in the heap. */
bool js_mono_read_object(const js_mono *mono, uint64_t address, js_mono_object *object);

#endif
