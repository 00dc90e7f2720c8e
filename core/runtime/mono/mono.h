/* Mono, read from its memory alone.
 *
 * Each AppDomain has a sorted table of the code that the JIT made, trampolines included. The root domain has
 * a second table with the AOT images, which describe their own methods. A few stubs are in no table and are
 * known by their bytes. */
#ifndef JS_RUNTIME_MONO_MONO_H
#define JS_RUNTIME_MONO_MONO_H

#include "format/mono_aot.h"
#include "isa/instruction.h"
#include "runtime/assembly.h"
#include "runtime/mono/layout.h"
#include "runtime/runtime.h"

enum { JS_MONO_WORD = 8, JS_MONO_CODE_LIMIT = 1 << 28 };

/* A static variable without a symbol, which is sought when first needed. */
typedef struct js_mono_static {
    uint64_t address; /* 0 until found */
    uint64_t sought_epoch;
} js_mono_static;

typedef JS_VECTOR(uint64_t) js_mono_addresses;

typedef struct js_mono_loaded {
    uint64_t image;
    js_assembly *assembly;
} js_mono_loaded;

typedef struct js_mono {
    js_target *target;
    const js_module *module;
    const struct js_mono_cpu *cpu;
    js_decoder *decoder;
    js_mono_layout layout;

    /* The addresses of variables, whose values change as the program runs. */
    uint64_t root_domain, domain_list, domain_count, unwind_cache;
    bool has_inline_unwind_cache;
    js_mono_static debug_tables, thread_list, nursery_start;
    uint64_t nursery_bits, boehm_tables;

    uint64_t epoch; /* of the next two */
    js_mono_addresses domains;
    JS_VECTOR(struct js_mono_aot_image *) aot_images;

    js_map known_aot_images; /* by start of code */
    js_map assemblies;       /* by a hash of path and GUID */
    uint64_t loaded_digest;  /* of what the next was made from */
    JS_VECTOR(js_mono_loaded) loaded;
    struct js_mono_threads *threads;
} js_mono;

/* What js_code.private holds. For a method that the JIT compiled, js_code.handle is its MonoMethod. */
enum { JS_MONO_KIND, JS_MONO_RECORD, JS_MONO_CONTEXT };

typedef enum js_mono_kind {
    JS_MONO_JIT_METHOD, /* the record is its table entry, and the context its domain */
    JS_MONO_TRAMPOLINE, /* the same */
    JS_MONO_AOT_METHOD, /* the record is its index, and the context the start of its image's code */
    JS_MONO_LAZY_STUB,
    JS_MONO_CALL_FILTER,
    JS_MONO_RESTORE_CONTEXT,
    /* On x86-64 the rest are trampolines. */
    JS_MONO_THUNK,
    JS_MONO_THROW,
    JS_MONO_RETHROW,
    JS_MONO_RETHROW_PRESERVE,
    JS_MONO_THROW_CORLIB,
} js_mono_kind;

/* The bits above the kind tell apart the dynamic methods that reuse one place. */
enum { JS_MONO_KIND_BITS = 8 };

static inline js_mono_kind js_mono_kind_of(const js_code *code) {
    return code->private[JS_MONO_KIND] % (1 << JS_MONO_KIND_BITS);
}

static inline js_mono *js_mono_of(const js_method *method) {
    return method->runtime->state;
}

typedef bool js_mono_part_decoder(js_method *method, js_error *error);

/* Fills in everything that js_mono needs from the start. */
bool js_mono_discover(js_mono *mono, char *description, size_t description_size, js_error *error);
/* Brings the lists of domains and AOT images up to date. */
bool js_mono_refresh(js_mono *mono, js_error *error);

extern const struct js_runtime_traits js_mono_traits;
extern const struct js_watch_ops js_mono_watch;
extern const struct js_object_ops js_mono_objects;
extern const struct js_referent_ops js_mono_referents;
extern const struct js_value_ops js_mono_values;

#endif
