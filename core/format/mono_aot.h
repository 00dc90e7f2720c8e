/* The tables in which a Mono AOT image describes its methods.
 *
 * None stores its own length, so the bytes given to a decoder may run on past what it reads. */
#ifndef JS_FORMAT_MONO_AOT_H
#define JS_FORMAT_MONO_AOT_H

#include "format/mono_maps.h"
#include "isa/registers.h"

/* The packed integer that everything here is made of. */
uint32_t js_mono_aot_value(js_cursor *cursor);
/* A packed length, and that many bytes. */
js_bytes js_mono_aot_bytes(js_cursor *cursor);

/* The method table has a call instruction for each method. This gives its target relative to the table. */
unsigned js_mono_aot_call_size(const js_cpu *cpu);
bool js_mono_aot_method_offset(const js_cpu *cpu, js_bytes table, uint32_t index, int64_t *offset,
                               js_error *error);

/* An entry of a table of offsets into the image's blob. */
bool js_mono_aot_blob_offset(js_bytes table, uint32_t index, uint32_t *offset, js_error *error);

/* The methods that come after the assembly's own are listed as pairs of an index and an offset in the blob,
 * ascending and after their count. JS_NOT_FOUND if `index` is not among them. */
bool js_mono_aot_extra_offset(js_bytes table, uint32_t index, uint32_t *offset, js_error *error);

typedef enum js_mono_reference_kind {
    JS_MONO_REFERENCE_OTHER,
    JS_MONO_REFERENCE_TOKEN,     /* the MethodDef that it instantiates, or a MethodSpec or MemberRef */
    JS_MONO_REFERENCE_WRAPPER,   /* the value is its kind */
    JS_MONO_REFERENCE_ELSEWHERE, /* the value is the offset in the blob of the real reference */
} js_mono_reference_kind;

/* What is at that offset, without the type arguments, whose encoding differs from release to release. */
typedef struct js_mono_reference {
    js_mono_reference_kind kind;
    uint32_t value;
    uint32_t image; /* the token's, as an index among those that the AOT image refers to */
} js_mono_reference;

enum { JS_MONO_AOT_REFERENCE_LIMIT = 32 }; /* bytes */
js_mono_reference js_mono_aot_reference(js_bytes bytes);

/* The numbers are ECMA-335's. */
enum { JS_MONO_CATCH = 0, JS_MONO_FILTER = 1, JS_MONO_FINALLY = 2, JS_MONO_FAULT = 4 };

typedef struct js_mono_clause {
    uint32_t kind, try_start, try_end, handler_start;
    uint32_t detail; /* a filter's start, or the end of a finally block */
} js_mono_clause;

typedef JS_VECTOR(js_mono_clause) js_mono_clauses;

typedef struct js_mono_aot_method {
    uint32_t unwind_offset;
    uint32_t code_size;   /* 0 if not recorded */
    uint32_t epilog_size; /* from the epilog's start to the end of the code */
    js_mono_sequence_points sequence_points;
    js_bytes debug_record;
} js_mono_aot_method;

/* Only `code_size`, from the first JS_MONO_AOT_HEAD_LIMIT bytes at most. */
enum { JS_MONO_AOT_HEAD_LIMIT = 20 };
uint32_t js_mono_aot_code_size(js_bytes record);
/* Decodes a method's record in the blob, appending to `clauses`. Code from LLVM is JS_UNSUPPORTED. */
bool js_mono_aot_decode_method(js_bytes record, js_mono_aot_method *method, js_mono_clauses *clauses,
                               js_error *error);

#endif
