/* The CoreCLR reader's own interface, shared by the files of this folder. It reads the runtime's structures
 * from memory and never loads the DAC. */
#ifndef JS_RUNTIME_CORECLR_CORECLR_H
#define JS_RUNTIME_CORECLR_CORECLR_H

#include "runtime/clr_body.h"
#include "runtime/coreclr/gc_heap.h"
#include "runtime/coreclr/layout.h"

typedef struct js_coreclr {
    js_runtime *runtime;
    js_target *target;
    const js_module *library; /* libcoreclr.so, or the program that it is linked into */
    const struct js_coreclr_cpu *cpu;
    js_coreclr_layout layout;

    js_map modules;    /* by the runtime's Module */
    js_map images;     /* ReadyToRun images, by base */
    js_map type_names; /* by handle; for one epoch, since types can be unloaded */
    uint64_t type_names_epoch;
    JS_VECTOR(js_assembly *) assemblies;
    JS_VECTOR(struct js_precompiled *) opened_images;
    js_clr_heap heap;
    js_arena arena;
} js_coreclr;

static inline js_coreclr *js_coreclr_of(const js_runtime *runtime) {
    return runtime->state;
}

/* code_map.c: the ranges of memory that hold code */

enum { JS_SECTION_COLLECTIBLE = 1, JS_SECTION_CODE_HEAP = 2, JS_SECTION_STUBS = 4 };

typedef struct js_coreclr_section {
    uint64_t begin, end;
    unsigned flags;        /* with neither CODE_HEAP nor STUBS, this is a ReadyToRun image at `begin` */
    uint64_t module, heap; /* for an image and for a code heap */
} js_coreclr_section;

typedef JS_VECTOR(js_coreclr_section) js_coreclr_sections;

/* The word before a block in a code heap is one of these, or else points to a method's code header. */
typedef enum js_coreclr_stub_kind {
    JS_STUB_JUMP = 1,
    JS_STUB_PRECODE,
    JS_STUB_DYNAMIC_HELPER,
    JS_STUB_STUB_PRECODE,
    JS_STUB_FIXUP_PRECODE,
    JS_STUB_DISPATCH,
    JS_STUB_RESOLVE,
    JS_STUB_LOOKUP,
    JS_STUB_VTABLE,
    JS_STUB_CALL_COUNTING,
    JS_STUB_KIND_LIMIT = 16,
} js_coreclr_stub_kind;

/* JS_NOT_FOUND for any other address. */
bool js_coreclr_section_at(js_coreclr *clr, uint64_t address, js_coreclr_section *section, js_error *error);
bool js_coreclr_list_sections(js_coreclr *clr, js_coreclr_sections *sections, js_error *error);

/* In a code heap: the start of the last block at or before `address`, and of every block. */
typedef JS_VECTOR(uint64_t) js_coreclr_blocks;
bool js_coreclr_block_at(js_coreclr *clr, const js_coreclr_section *section, uint64_t address,
                         uint64_t *start, js_error *error);
bool js_coreclr_list_blocks(js_coreclr *clr, const js_coreclr_section *section, js_coreclr_blocks *blocks,
                            js_error *error);

/* method_desc.c: the runtime's record of a method */

typedef enum js_coreclr_method_class {
    JS_METHOD_PINVOKE = 2,
    JS_METHOD_ARRAY = 4,
    JS_METHOD_INSTANTIATED = 5,
    JS_METHOD_DYNAMIC = 7, /* made at run time, like the runtime's own IL stubs */
} js_coreclr_method_class;

typedef struct js_coreclr_method_desc {
    uint64_t address, method_table, module;
    uint32_t token;
    uint16_t slot;
    js_coreclr_method_class classification;
    bool is_tiered, is_unboxing_stub;
} js_coreclr_method_desc;

/* Fails unless `address` really is a MethodDesc, so it also serves to test one. */
bool js_coreclr_read_method_desc(js_coreclr *clr, uint64_t address, js_coreclr_method_desc *desc,
                                 js_error *error);
/* Appends the name to `name`, and "(int, string)" to `signature`, which may be the same buffer or NULL. A
 * dynamic method has no signature. */
bool js_coreclr_method_name(js_coreclr *clr, const js_coreclr_method_desc *desc, js_buffer *name,
                            js_buffer *signature, js_error *error);

/* types.c */

bool js_coreclr_is_method_table(js_coreclr *clr, uint64_t address);
/* The module whose metadata defines the type. */
uint64_t js_coreclr_type_module(js_coreclr *clr, js_peek *peek, uint64_t method_table);
/* Appends the name of any type handle as C# spells it. */
bool js_coreclr_type_name(js_coreclr *clr, uint64_t handle, js_buffer *name, js_error *error);
/* Spell generic arguments into `arena`: those at `handles`, and those of a MethodTable. */
bool js_coreclr_spell_types(js_coreclr *clr, uint64_t handles, size_t count, js_arena *arena,
                            js_type_arguments *arguments, js_error *error);
bool js_coreclr_type_arguments(js_coreclr *clr, uint64_t method_table, js_arena *arena,
                               js_type_arguments *arguments, js_error *error);

/* modules.c */

typedef JS_VECTOR(uint64_t) js_coreclr_modules;
bool js_coreclr_list_modules(js_coreclr *clr, js_coreclr_modules *modules, js_error *error);
/* It stays open until the program next runs. */
js_assembly *js_coreclr_assembly(js_coreclr *clr, uint64_t module, js_error *error);
/* Tells a module from an unloaded one that had its address. */
uint64_t js_coreclr_module_fingerprint(js_coreclr *clr, uint64_t module);

/* watch.c */

extern const struct js_watch_ops js_coreclr_watch;

/* tiers.c */

const char *js_coreclr_tier(js_method *method, const js_coreclr_method_desc *desc, const js_clr_body *body);

/* threads.c */

/* Appends the address of each Thread object. */
typedef JS_VECTOR(uint64_t) js_coreclr_threads;
bool js_coreclr_list_threads(js_coreclr *clr, js_coreclr_threads *threads, js_error *error);
/* 0 if the runtime does not know the thread. */
uint64_t js_coreclr_thread(js_coreclr *clr, int64_t tid);

/* repair.c */

bool js_coreclr_correct_rule(js_runtime *runtime, uint64_t pc, js_rule *rule);
bool js_coreclr_repair(js_runtime *runtime, js_step *step);

#endif
