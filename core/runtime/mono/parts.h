/* The decoders for the parts of a method record. */
#ifndef JS_RUNTIME_MONO_PARTS_H
#define JS_RUNTIME_MONO_PARTS_H

#include "runtime/mono/mono.h"

js_mono_part_decoder js_mono_decode_identity, js_mono_decode_rules, js_mono_decode_clauses,
    js_mono_decode_lines, js_mono_decode_variables;

/* Sets the method's rules. */
bool js_mono_run_unwind_program(js_method *method, js_bytes bytes, uint32_t epilog_size, js_error *error);

/* What --debug keeps for a method that the JIT compiled. Leaves the map empty if there is no record. */
bool js_mono_read_debug_record(const js_method *method, js_mono_map *map, js_error *error);

/* The method's MonoMethod. In an AOT image, only generic instances and wrappers have one to be found. */
uint64_t js_mono_method_handle(const js_method *method);

/* The assembly that defines a method, and its MethodDef there. A wrapper is JS_NOT_FOUND. */
js_assembly *js_mono_method_definition(const js_method *method, uint32_t *token, js_error *error);

#endif
