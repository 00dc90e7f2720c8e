/* The heap of .NET's collector, which CoreCLR and NativeAOT share: which object, if any, is at an address.
 *
 * A stale reference often leads to bytes that still look like an object, so an address counts only if
 * walking its region from the start, object by object, arrives there. */
#ifndef JS_RUNTIME_CLR_HEAP_H
#define JS_RUNTIME_CLR_HEAP_H

#include "runtime/objects.h"

/* What a MethodTable says about its objects. */
typedef struct js_clr_shape {
    uint64_t method_table;
    uint32_t base_size, component_size;
    bool is_string, is_free;
    const char *name; /* once it has been asked for */
} js_clr_shape;

/* What differs between the runtimes. */
typedef struct js_clr_heap_ops {
    /* `shape` arrives with its table and sizes. False if that is no MethodTable. */
    bool (*read_shape)(js_runtime *runtime, uint32_t flags, js_clr_shape *shape);
    bool (*name_type)(js_runtime *runtime, uint64_t table, js_buffer *name);
    /* The address of the collector's table for debuggers, or 0. */
    uint64_t (*find_tables)(js_runtime *runtime);
    /* May be NULL. Finds the reservation that regions from `lowest` to `highest` were cut from. */
    void (*find_reservation)(js_runtime *runtime, uint64_t lowest, uint64_t highest, uint64_t *start,
                             uint64_t *end);
} js_clr_heap_ops;

typedef struct js_clr_region {
    uint64_t start, allocated, end;
    JS_VECTOR(uint64_t) objects; /* those below `walked`, ascending */
    uint64_t walked;
    const char *obstacle; /* why the walk can go no further, or NULL */
} js_clr_region;

/* What is known at one stop. A zeroed heap knows nothing. */
typedef struct js_clr_heap {
    const js_clr_heap_ops *ops;
    js_runtime *runtime;
    js_target *target;
    uint64_t epoch;
    JS_VECTOR(js_clr_region) regions;      /* ascending */
    uint64_t reserved_start, reserved_end; /* addresses that only regions can have, if known */
    const char *obstacle;                  /* why regions cannot be relied on, or NULL */
    bool is_collecting;
    js_map shapes; /* by MethodTable */
    js_arena arena;
} js_clr_heap;

void js_clr_heap_deinit(js_clr_heap *heap);

/* Whether the collector's table for debuggers is at this address. */
bool js_clr_heap_has_tables(js_target *target, uint64_t address);
/* Reads the list of regions anew if the target has run. */
bool js_clr_heap_refresh(js_clr_heap *heap, js_runtime *runtime, const js_clr_heap_ops *ops, js_error *error);

/* Sets the verdict, with its reason or the object's start and `shape`. */
bool js_clr_heap_find(js_clr_heap *heap, uint64_t address, bool interior, js_object *object,
                      js_clr_shape **shape, js_error *error);
/* As js_object_ops asks. */
bool js_clr_heap_describe(js_clr_heap *heap, uint64_t address, bool interior, js_arena *arena,
                          js_object *object, js_error *error);

/* From the first two 32-bit words of a MethodTable. */
js_clr_shape js_clr_shape_from(uint64_t table, uint32_t flags, uint32_t base_size);
/* The size includes the header word of the next object. */
uint64_t js_clr_object_size(const js_clr_shape *shape, uint32_t length);

enum { JS_CLR_LENGTH_OFFSET = 8, JS_CLR_CHARACTERS_OFFSET = 12, JS_CLR_SMALLEST_OBJECT = 24 };

#endif
