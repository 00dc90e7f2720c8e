/* CoreCLR's managed heap: which object, if any, is at an address.
 *
 * A stale reference often leads to bytes that still look like an object, so an address counts only if
 * walking its region from the start, object by object, arrives there. */
#ifndef JS_RUNTIME_CORECLR_GC_HEAP_H
#define JS_RUNTIME_CORECLR_GC_HEAP_H

#include "runtime/objects.h"

/* What a MethodTable says about its objects. */
typedef struct js_clr_shape {
    uint64_t method_table;
    uint32_t base_size, component_size;
    bool is_string, is_free;
    const char *name; /* left for the caller to keep here */
} js_clr_shape;

typedef struct js_clr_region {
    uint64_t start, allocated, end;
    JS_VECTOR(uint64_t) objects; /* those below `walked`, ascending */
    uint64_t walked;
    const char *obstacle; /* why the walk can go no further, or NULL */
} js_clr_region;

/* What is known at one stop. A zeroed heap knows nothing. */
typedef struct js_clr_heap {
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

/* Reads the list of regions anew if the target has run. `globals` is the address of g_dacTable. */
bool js_clr_heap_refresh(js_clr_heap *heap, js_runtime *runtime, uint64_t globals, js_error *error);

/* Sets the verdict, with its reason or the object's start and `shape`. */
bool js_clr_heap_find(js_clr_heap *heap, uint64_t address, bool interior, js_object *object,
                      js_clr_shape **shape, js_error *error);

enum { JS_CLR_LENGTH_OFFSET = 8, JS_CLR_CHARACTERS_OFFSET = 12 };

extern const js_object_ops js_coreclr_objects;

void js_coreclr_judge_frames(js_runtime *runtime, const js_thread *thread, js_scanned_frame *frames,
                             size_t count);

/* `record` is the first of the thread's Frames. */
void js_coreclr_apply_transitions(js_runtime *runtime, uint64_t record, js_scanned_frame *frames,
                                  size_t count);

#endif
