/* A ReadyToRun image in a target, as a source of methods. It needs nothing from the runtime, so it serves
 * code that the runtime has not prepared yet, and a file that no process has loaded. */
#ifndef JS_RUNTIME_PRECOMPILED_H
#define JS_RUNTIME_PRECOMPILED_H

#include "format/r2r.h"
#include "format/r2r_signature.h"
#include "runtime/assembly.h"
#include "runtime/referents.h"

typedef struct js_precompiled {
    js_target *target;
    uint64_t base;
    const char *path; /* as the target knows it, or NULL */
    js_pe pe;
    js_r2r r2r;
    /* Set by a runtime: opens the assembly that it loaded from `path`, which may be no file, or gives NULL.
     */
    js_assembly *(*open_loaded)(void *context, const char *path);
    void *context;

    /* The rest is read on first use. */
    js_r2r_entry *entries; /* by function */
    js_error entries_failure;
    js_map modules; /* by index */
    js_metadata manifest;
    bool has_manifest;

    js_bytes file; /* borrowed; empty for an image in memory */
    js_arena arena;
} js_precompiled;

/* The image that is mapped at `base`. JS_NOT_FOUND if it has no ReadyToRun code. Other assemblies that its
 * signatures refer to are sought beside `path` and among the target's files. */
js_precompiled *js_precompiled_open(js_target *target, uint64_t base, const char *path, js_error *error);
/* A file's contents, which must outlive the result, at their preferred base. The caller then sets `target`.
 */
js_precompiled *js_precompiled_open_file(const char *path, js_bytes file, js_error *error);
/* Accepts NULL. */
void js_precompiled_close(js_precompiled *image);

/* These two set only the start and the size of a js_code. */
bool js_precompiled_find(js_precompiled *image, uint64_t address, js_code *code, js_error *error);
/* With a METHOD `pattern`, it may leave out methods that cannot match. */
bool js_precompiled_list(js_precompiled *image, const char *pattern, js_code_visitor *visit, void *context,
                         js_error *error);

/* Decodes any part of a method of the image. The first identity, lines or variables cost a pass over the
 * image's entry points. */
bool js_precompiled_decode(js_precompiled *image, js_method *method, js_method_part part, js_error *error);

/* What an import cell or the initial data of a static field stands for, or JS_REFERENT_UNKNOWN. */
js_referent_kind js_precompiled_name(js_precompiled *image, uint64_t address, js_buffer *name);
/* Whether the address is among the constants and jump tables of the image's methods. */
bool js_precompiled_is_constant(js_precompiled *image, uint64_t address);

/* The assembly that signatures refer to by `index`. A failure is noted on the target. */
js_assembly *js_precompiled_assembly(js_precompiled *image, uint32_t index, js_error *error);
/* Starts a speller for the signature at `rva`. On success the caller finishes it. */
bool js_precompiled_spell(js_precompiled *image, uint32_t rva, js_speller *speller, js_cursor *signature,
                          js_buffer *out, js_error *error);
/* For js_precompiled_close. */
void js_precompiled_drop_assemblies(js_precompiled *image);

#endif
