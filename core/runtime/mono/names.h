/* Spelling Mono's methods and types as format/names.h does, but from the runtime's own structures. So code
 * that has no file, or whose file is gone, has a name too. */
#ifndef JS_RUNTIME_MONO_NAMES_H
#define JS_RUNTIME_MONO_NAMES_H

#include "runtime/mono/mono.h"

/* These append to `out`. A wrapper's name begins with its kind: "[managed-to-native] Probe.Stop". */
bool js_mono_name_method(js_mono *mono, uint64_t method, js_buffer *out, js_error *error);
bool js_mono_name_parameters(js_mono *mono, uint64_t method, js_buffer *out, js_error *error);
bool js_mono_name_class(js_mono *mono, uint64_t class, js_buffer *out, js_error *error);
bool js_mono_name_type(js_mono *mono, uint64_t type, js_buffer *out, js_error *error);

/* "<int, string>", for the MonoGenericInst that `pointer` points to. */
bool js_mono_name_arguments(js_mono *mono, uint64_t pointer, js_buffer *out, js_error *error);

/* A wrapper is code whose IL the runtime generated, so its IL offsets are in no symbol file. The kind is 0
 * for any other method. */
enum { JS_MONO_DYNAMIC_METHOD = 15 };
unsigned js_mono_wrapper_kind(const js_mono *mono, uint64_t method);
/* Every wrapper is a stub except a DynamicMethod, which is the program's own. */
bool js_mono_is_stub_wrapper(const js_mono *mono, uint64_t method);

#endif
