/* The heaps of Mono's two collectors, SGen and Boehm. */
#ifndef JS_RUNTIME_MONO_HEAP_H
#define JS_RUNTIME_MONO_HEAP_H

#include "runtime/mono/records.h"
#include "runtime/objects.h"

/* Finds the object that `address` is in. The list of domains must be up to date. */
js_object_verdict js_mono_heap_find(js_mono *mono, uint64_t address, js_mono_object *object);

/* Where SGen puts new objects; false for Boehm. */
bool js_mono_nursery(js_mono *mono, uint64_t *start, unsigned *size_bits);

#endif
