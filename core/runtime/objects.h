/* What a runtime knows about its heap, and about the frames that its collector scans. */
#ifndef JS_RUNTIME_OBJECTS_H
#define JS_RUNTIME_OBJECTS_H

#include "jitscope/gcinfo.h"
#include "runtime/runtime.h"

typedef enum js_object_verdict {
    JS_OBJECT_VALID,   /* the address is an object's or, where that was allowed, inside one */
    JS_OBJECT_OUTSIDE, /* it is not in the managed heap */
    JS_OBJECT_INVALID, /* it is in the heap, but no object is there */
    JS_OBJECT_UNKNOWN, /* that cannot be told, as when a core lacks the page */
} js_object_verdict;

/* The most characters of a string that a description holds. */
enum { JS_OBJECT_TEXT_LIMIT = 80 };

typedef struct js_object {
    js_object_verdict verdict;
    const char *reason; /* for INVALID and UNKNOWN, a phrase such as "it is in free space" */

    /* The rest is for VALID. */
    uint64_t start;
    const char *type; /* as C# spells it */
    bool has_length;  /* a string or an array */
    uint64_t length;
    const char *text; /* a string's first characters in UTF-8, else NULL */
    size_t text_size; /* in bytes, as a string may hold NUL */
} js_object;

/* For runtimes: sets the text of a string whose length is set, unless its characters cannot be read. */
bool js_object_read_text(js_target *target, uint64_t characters, js_arena *arena, js_object *object,
                         js_error *error);

/* One frame of a thread, as the runtime is asked to judge it. */
typedef struct js_scanned_frame {
    js_method *method; /* NULL for native code */
    uint64_t pc, sp;
    bool interrupted;

    /* The runtime may correct the rest. */
    js_registers *registers;
    uint64_t
        doubtful; /* a bit for each register whose value may not be the one that the frame will resume with */
    bool is_unwinding; /* an exception is leaving it, so the collector may have stopped updating its slots */
    unsigned gc_flags; /* for the query of its GC info: JS_GC_ACTIVE_FRAME, JS_GC_ABORTED and so on */
    const char *dead;  /* why the collector reports nothing for this frame, or NULL */
} js_scanned_frame;

typedef struct js_object_ops {
    /* There are no stack maps: any word of a frame that points into the heap may be a root. */
    bool conservative;
    /* Says what is at a non-null `address`, which may point inside an object if `interior`. `object`
     * arrives zeroed, and its strings are constants or come from `arena`. Bad or missing memory is a
     * verdict: this fails only when memory runs out. */
    bool (*describe)(js_runtime *runtime, uint64_t address, bool interior, js_arena *arena, js_object *object,
                     js_error *error);
    /* Gets all the frames of one thread, innermost first. NULL if every frame is scanned alike. */
    void (*judge_frames)(js_runtime *runtime, const js_thread *thread, js_scanned_frame *frames,
                         size_t count);
} js_object_ops;

#endif
