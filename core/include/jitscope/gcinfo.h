/* CoreCLR's GC info: which registers and stack slots hold references at each point of a method.
 *
 * js_gc_decode takes time and memory in proportion to the blob's size. It checks all but the live sets of
 * interruptible code, which the two functions that read them do. Code offsets are in bytes from the method's
 * start. Registers are numbered as in instructions.
 *
 * A live set is an array of `set_words` words in which slot n is bit n % 64 of word n / 64. */
#ifndef JITSCOPE_GCINFO_H
#define JITSCOPE_GCINFO_H

#include "jitscope/base.h"

/* A blob does not store its format: .NET 8, 9, 10 and 11 write 2, 3, 4 and 5. */
enum { JS_GC_FORMAT_OLDEST = 2, JS_GC_FORMAT_NEWEST = 5 };

typedef enum js_gc_arch {
    JS_GC_X64,
    JS_GC_ARM64,
    JS_GC_ARM32,
    JS_GC_RISCV64,
    JS_GC_LOONGARCH64,
    JS_GC_ARCH_COUNT,
} js_gc_arch;

JS_API const char *js_gc_arch_name(js_gc_arch arch);
JS_API bool js_gc_arch_by_name(const char *name, js_gc_arch *arch, js_error *error);
/* NULL for a number that is no register. */
JS_API const char *js_gc_register_name(js_gc_arch arch, unsigned number);

typedef enum js_gc_context_kind {
    JS_GC_CONTEXT_NONE,
    JS_GC_CONTEXT_METHOD_TABLE,
    JS_GC_CONTEXT_METHOD_DESC,
    JS_GC_CONTEXT_THIS,
} js_gc_context_kind;

/* A return kind has two bits for each return register, the first one lowest. */
enum { JS_GC_RETURN_SCALAR, JS_GC_RETURN_OBJECT, JS_GC_RETURN_INTERIOR, JS_GC_RETURN_UNSET };

/* A value that has a `has_` field is 0 when absent. */
typedef struct js_gc_header {
    bool is_fat;
    uint16_t flags; /* as a fat header stores them */
    uint32_t code_length;
    uint32_t prolog_size;        /* 0 unless there is a GS cookie or a generics context */
    uint32_t outgoing_area_size; /* of the arguments at the bottom of the frame */

    bool is_vararg;
    bool report_only_leaf; /* a funclet reports the slots of its parent; stored on x64, true elsewhere */
    bool has_tail_calls;   /* not stored on x64 */

    bool has_return_kind; /* formats 2 and 3 */
    uint8_t return_kind;

    bool has_frame_register;
    uint8_t frame_register;

    bool has_gs_cookie;
    int32_t gs_cookie_offset;                /* from the caller's sp */
    uint32_t gs_cookie_start, gs_cookie_end; /* the code in which it is valid */

    bool has_psp_sym;
    int32_t psp_sym_offset; /* from sp after the prolog on x64, else from the caller's sp */

    js_gc_context_kind context_kind;
    int32_t context_offset;

    bool has_edit_and_continue;
    uint32_t enc_preserved_size;
    uint32_t enc_frame_size; /* arm64 only */

    bool has_reverse_pinvoke_frame;
    int32_t reverse_pinvoke_offset;
} js_gc_header;

typedef enum js_gc_base { JS_GC_CALLER_SP, JS_GC_SP, JS_GC_FRAME, JS_GC_REGISTER } js_gc_base;

enum { JS_GC_INTERIOR = 1, JS_GC_PINNED = 2, JS_GC_UNTRACKED = 4 };

typedef struct js_gc_slot {
    uint8_t base;   /* a js_gc_base */
    uint8_t flags;  /* JS_GC_INTERIOR, JS_GC_PINNED and JS_GC_UNTRACKED */
    uint8_t number; /* of the register, for JS_GC_REGISTER */
    int32_t offset; /* from any other base */
} js_gc_slot;

typedef struct js_gc_range {
    uint32_t start, end; /* `end` is outside */
} js_gc_range;

typedef struct js_gc_info {
    unsigned format;
    js_gc_arch arch;
    size_t size; /* how many bytes the blob has */
    js_gc_header header;

    const uint32_t *safepoints; /* ascending; return addresses in every format */
    uint32_t safepoint_count;
    bool indirect_live_table; /* safepoints share live sets through a table of offsets */

    const js_gc_range *ranges; /* of interruptible code, ascending */
    uint32_t range_count;

    /* Registers, then tracked stack slots, then untracked ones, which are live throughout the body. */
    const js_gc_slot *slots;
    uint32_t register_count, tracked_count, slot_count; /* each includes the one before */
    uint32_t set_words;                                 /* at least 1 */
} js_gc_info;

/* `size` may reach past the blob's end. The bytes must outlive the result. A blob that is truncated or
 * contradicts itself is JS_CORRUPT, and the message gives the bit offset. */
JS_API js_gc_info *js_gc_decode(const void *bytes, size_t size, unsigned format, js_gc_arch arch,
                                js_error *error);
JS_API void js_gc_free(js_gc_info *info);

/* The method's size, funclets included. Reads no more than the first JS_GC_CODE_LENGTH_BYTES. */
enum { JS_GC_CODE_LENGTH_BYTES = 8 };
JS_API bool js_gc_code_length(const void *bytes, size_t size, unsigned format, js_gc_arch arch,
                              uint32_t *length, js_error *error);

static inline bool js_gc_set_has(const uint64_t *live, uint32_t slot) {
    return live[slot / 64] >> slot % 64 & 1;
}

/* The index of the first safepoint at or after `offset`, or safepoint_count. */
JS_API uint32_t js_gc_next_safepoint(const js_gc_info *info, uint32_t offset);
/* The index of the first range that ends after `offset`, or range_count. */
JS_API uint32_t js_gc_next_range(const js_gc_info *info, uint32_t offset);
JS_API bool js_gc_is_safepoint(const js_gc_info *info, uint32_t offset);
JS_API bool js_gc_is_interruptible(const js_gc_info *info, uint32_t offset);
/* Whether the collector may also stop a running frame at a safepoint, as it does from format 3 on. */
JS_API bool js_gc_safepoints_are_interruptible(const js_gc_info *info);

/* The next two give the table as it is stored: tracked slots only, scratch registers included. */

/* `index` is below safepoint_count. */
JS_API void js_gc_safepoint_live(const js_gc_info *info, uint32_t index, uint64_t *live);

/* Gets each longest stretch of an interruptible range with one live set, in order. A set holds before the
 * instruction at an offset runs. False ends the visit, and must set the error. */
typedef bool js_gc_span_visitor(void *context, js_gc_range span, const uint64_t *live, js_error *error);
JS_API bool js_gc_visit_spans(const js_gc_info *info, js_gc_span_visitor *visit, void *context,
                              js_error *error);

enum {
    JS_GC_ACTIVE_FRAME = 1 << 0,   /* the offset is the next instruction to run, not a return address */
    JS_GC_ABORTED = 1 << 1,        /* an exception was raised here, and execution will not resume */
    JS_GC_FUNCLET_PARENT = 1 << 2, /* a funclet of this frame has been reported */
    JS_GC_NO_UNTRACKED = 1 << 3,   /* leave out untracked slots, as for a filter funclet */
    JS_GC_FRAME_BASED_ONLY = 1 << 4,
    JS_GC_SCRATCH = 1 << 5, /* keep scratch registers and the outgoing area, as for the innermost frame */
};

/* What each base of a stack slot is in one frame, indexed by js_gc_base. */
typedef struct js_gc_bases {
    uint64_t values[JS_GC_REGISTER];
} js_gc_bases;

typedef struct js_gc_query {
    uint32_t offset; /* of the frame's pc: the adjustments that formats differ in are made for you */
    unsigned flags;
    /* Without these, only slots based on sp are seen to lie in the outgoing area. */
    const js_gc_bases *bases;
} js_gc_query;

typedef enum js_gc_position {
    JS_GC_AT_SAFEPOINT,
    JS_GC_IN_RANGE,
    /* Neither, so no tracked slot is listed. Untracked ones are, unless the method has ranges: then the
     * offset is in a prolog, an epilog or the like. */
    JS_GC_ELSEWHERE,
} js_gc_position;

/* The slots that the collector would report for one frame, untracked ones included. */
JS_API bool js_gc_live_slots(const js_gc_info *info, const js_gc_query *query, uint64_t *live,
                             js_gc_position *position, js_error *error);

#endif
