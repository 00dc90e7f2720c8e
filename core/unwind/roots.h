/* The GC roots of a thread's frames: where each is, what it holds, and whether that is an object. */
#ifndef JS_UNWIND_ROOTS_H
#define JS_UNWIND_ROOTS_H

#include "jitscope/gcinfo.h"
#include "runtime/objects.h"
#include "unwind/stack.h"

typedef struct js_root {
    const char *location; /* "rbx" or "[rbp-0x18]" */
    unsigned flags;       /* JS_GC_INTERIOR, JS_GC_PINNED and JS_GC_UNTRACKED */
    uint64_t address;     /* of a stack slot, or 0 if that is not known */
    const char *unknown;  /* why there is no value, or NULL */
    uint64_t value;
    const js_variable *variable; /* NULL if none is known to be there */
    js_object object;            /* for a value that is not null */
    bool points_into_stack;
    bool is_bad; /* the collector would follow this to something that is no object */
} js_root;

typedef struct js_root_list {
    const js_root *items;
    size_t count;
} js_root_list;

typedef enum js_frame_position {
    JS_AT_SAFEPOINT,
    JS_AT_INTERRUPTIBLE,
    JS_AT_UNLISTED_CALL,  /* unoptimized code leaves out the safepoints at which no tracked slot is live */
    JS_AT_UNTRACKED_CODE, /* the body of a method without tracked slots, which needs no safepoints */
    JS_AT_THROW,          /* an exception left code that is not interruptible, so no tracked slot is live */
    JS_AT_CONSERVATIVE,
    /* Liveness is undefined from here on. */
    JS_AT_PROLOG,
    JS_AT_EPILOG,
    JS_AT_GAP,
} js_frame_position;

enum { JS_NO_OFFSET = -1 };

typedef struct js_frame_roots {
    js_frame_position position;
    /* A running frame stands just after a call, and this format does not say what the call returned. */
    bool lacks_return_value;
    const char *dead; /* why the collector reports nothing for this frame, or NULL */
    /* Where liveness is undefined, the nearest offsets at which it is not, or JS_NO_OFFSET. */
    int64_t previous_defined, next_defined;
    js_root_list roots;
    js_root_list variables; /* where liveness is undefined, others that hold objects */
} js_frame_roots;

static inline bool js_position_is_defined(js_frame_position position) {
    return position < JS_AT_PROLOG;
}

typedef struct js_root_scan {
    js_runtime *runtime;
    JS_VECTOR(js_frame) frames;
    js_scanned_frame *verdicts;
    bool is_complete; /* else `end` says why the walk stopped */
    js_error end;
    js_map tables; /* decoded GC info, by the method's start */
    js_arena arena;
} js_root_scan;

/* Walks the thread. A zeroed scan, and one that failed to start, may be released. */
bool js_root_scan_init(js_root_scan *scan, js_unwinder *unwinder, js_runtime *runtime,
                       const js_thread *thread, js_error *error);
void js_root_scan_deinit(js_root_scan *scan);

/* The roots of a managed frame. They last as long as the scan. */
bool js_root_scan_frame(js_root_scan *scan, size_t index, js_frame_roots *found, js_error *error);

/* Sets all that `found` says about the frame's position, given what js_gc_live_slots made of `query`. */
void js_root_scan_locate(const js_root_scan *scan, size_t index, const js_gc_info *info,
                         const js_gc_query *query, js_gc_position stored, js_frame_roots *found);

#endif
