/* The assembly behind a MonoImage, for its metadata and its symbol file. */
#ifndef JS_RUNTIME_MONO_ASSEMBLIES_H
#define JS_RUNTIME_MONO_ASSEMBLIES_H

#include "runtime/mono/mono.h"
#include "runtime/watch.h"

/* Appends the path that the image was loaded from, or the name of one that has no file. */
bool js_mono_image_path(js_mono *mono, uint64_t image, js_buffer *path, js_error *error);
uint64_t js_mono_image_of_method(const js_mono *mono, uint64_t method);

/* `mono` owns the result. An image that was emitted at run time is JS_NOT_FOUND. */
js_assembly *js_mono_assembly(js_mono *mono, uint64_t image, js_error *error);
/* Visits those of every domain, with the MonoImage for a handle. Quick while none was loaded or unloaded. */
bool js_mono_visit_assemblies(js_runtime *runtime, js_assembly_visitor *visit, void *context,
                              js_error *error);
void js_mono_close_assemblies(js_mono *mono);

#endif
