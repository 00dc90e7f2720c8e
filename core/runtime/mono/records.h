/* Telling whether an arbitrary address holds one of Mono's classes, vtables, methods or objects. */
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
