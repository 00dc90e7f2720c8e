/* Where the members of Mono's own structures are. Offsets count bytes, except that a name which ends in
 * `_bit` or `_bits` counts bits. */
#ifndef JS_RUNTIME_MONO_LAYOUT_H
#define JS_RUNTIME_MONO_LAYOUT_H

#include "target/native.h"

typedef uint16_t js_mono_offset;

enum { JS_MONO_ABSENT = UINT16_MAX }; /* this build has no such member */

typedef struct js_mono_layout {
    struct {
        js_mono_offset jit_table, aot_table, jit_state, debug_table, vtables, assemblies;
    } domain;
    struct {
        js_mono_offset image;
    } assembly;
    struct {
        js_mono_offset sequence_points;
    } jit_state;
    struct {
        js_mono_offset chunk_count, chunks;
    } table;
    struct {
        js_mono_offset count, code_end, entries;
    } chunk;
    struct {
        js_mono_offset owner, code, unwind_index, code_size, clauses;
        js_mono_offset clause_count_bits, generic_bit, holes_bit, epilog_bit, aot_bit, trampoline_bit;
    } entry;
    struct {
        js_mono_offset size, kind, try_start, try_end, handler_start, detail;
    } clause;
    struct {
        js_mono_offset size;
    } generic_info;
    struct {
        js_mono_offset code, name;
    } trampoline;
    struct {
        js_mono_offset token, class, signature, name, wrapper_bits, inflated_bit, context;
    } method;
    struct {
        js_mono_offset count, parameters;
    } signature;
    struct {
        js_mono_offset enclosing, parent, token, image, name, name_space, type;
        js_mono_offset instance_size, element_size, fields, vtable_size;
    } class;
    struct {
        js_mono_offset class, domain, type_object, has_statics_bit, slots;
    } vtable;
    struct {
        js_mono_offset size, type, name, class, offset;
    } field;
    struct {
        js_mono_offset element_bits, by_reference_bit;
    } type;
    struct {
        js_mono_offset path, guid, classes, contents;
    } image;
    struct {
        js_mono_offset code_start, code_end, methods, blob, records, extras, plt, plt_end, unwind,
            method_count;
    } aot_header;
    struct {
        js_mono_offset extra_methods, images, image_count, code_start;
    } aot_module;
    struct {
        js_mono_offset stack_start, stack_end, jit_data;
    } thread;
    struct {
        js_mono_offset pending_context, original_context;
    } jit_data;

    /* Before 5.0 there is one more kind of wrapper, which shifts the numbers of those after it. */
    bool has_isinst_wrapper;
} js_mono_layout;

typedef enum js_mono_family { JS_MONO_4, JS_MONO_5, JS_MONO_6, JS_MONO_6_ARM64 } js_mono_family;

void js_mono_layout_of_family(js_mono_family family, js_mono_layout *layout);
/* JS_NOT_FOUND if the module has no debug information. */
bool js_mono_layout_from_dwarf(js_target *target, const js_module *module, js_mono_layout *layout,
                               js_error *error);

#endif
