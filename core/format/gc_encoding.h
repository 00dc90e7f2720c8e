/* What the parts of the GC info decoder share: the table for each architecture, and the decoded state. */
#ifndef JS_FORMAT_GC_ENCODING_H
#define JS_FORMAT_GC_ENCODING_H

#include "format/gc_reader.h"
#include "jitscope/gcinfo.h"

/* The bases of the numbers that every architecture stores alike. */
enum {
    JS_GC_BASE_PROLOG = 5,
    JS_GC_BASE_EPILOG = 3,
    JS_GC_BASE_OUTGOING_AREA = 3,
    JS_GC_BASE_ENC_FRAME = 4,
    JS_GC_BASE_RANGE_LENGTH = 6,
    JS_GC_BASE_STACK_SLOT = 6,
    JS_GC_BASE_STACK_DELTA = 4,
    JS_GC_BASE_POINTER_WIDTH = 3,
    JS_GC_BASE_RUN = 2,
    JS_GC_BASE_SKIP = 4,
};

typedef struct js_gc_encoding {
    const char *name;
    const char *const *register_names;
    uint8_t register_limit;
    uint32_t scratch_registers;
    /* The frame register that each stored number stands for. */
    const uint8_t *frame_registers;
    uint8_t frame_register_codes;

    /* Units, as shifts. Code offsets use code_unit from format 4 on, and bytes before. */
    uint8_t code_unit, stack_unit;
    uint8_t fat_return_kind_bits;
    bool has_enc_frame_size;
    bool has_tail_call_flag; /* in place of "report only the leaf" */

    struct js_gc_number_bases {
        uint8_t code_length, frame_register, special_slot, enc_size;
        uint8_t safepoint_count, range_count, range_gap;
        uint8_t register_count, stack_count, untracked_count;
        uint8_t register_number, register_delta;
    } bases;
} js_gc_encoding;

extern const js_gc_encoding js_gc_encodings[JS_GC_ARCH_COUNT];

/* A table of equally wide offsets into the bits that start at the next byte boundary after it. */
typedef struct js_gc_pointers {
    uint64_t table, targets;
    unsigned width; /* 0 if there is no table */
} js_gc_pointers;

typedef struct js_gc_decoded {
    js_gc_info info; /* first, so that one is the other */
    js_bytes bytes;
    void *owned_bytes;
    unsigned offset_unit;
    uint64_t plain_sets; /* the position of the safepoints' live sets, unless they are indirect */
    js_gc_pointers shared_sets, chunks;
    /* For each range, and for the end, how many units of interruptible code lie before it. */
    const uint32_t *range_origins;
} js_gc_decoded;

/* js_gc_decode for a reader that does not know where the blob ends: says whether more bytes could help. */
js_gc_decoded *js_gc_decode_prefix(js_bytes bytes, unsigned format, js_gc_arch arch, bool *truncated,
                                   js_error *error);

/* One of an array of equally wide fields, which a reader has already stepped over. */
static inline uint64_t js_gc_field_at(const js_gc_decoded *decoded, uint64_t array, unsigned width,
                                      uint32_t index) {
    js_bits bits = {.bytes = decoded->bytes, .position = array + (uint64_t)index * width};
    return js_bits_peek(&bits) & ((UINT64_C(1) << width) - 1);
}

void js_gc_read_header(js_gc_reader *reader, js_gc_decoded *decoded);
/* Reads as far as the code length. */
void js_gc_read_header_start(js_gc_reader *reader, js_gc_info *info);
int32_t js_gc_read_stack_offset(js_gc_reader *reader, unsigned base, const js_gc_encoding *encoding);

/* Finds the live sets that follow the slot table, checks those of the safepoints, and leaves the reader
 * after the last set. False when memory runs out. */
bool js_gc_index_live_sets(js_gc_reader *reader, js_gc_decoded *decoded);
/* The tracked slots that are live at an offset inside range `index`. */
bool js_gc_range_live(const js_gc_decoded *decoded, uint32_t index, uint32_t offset, uint64_t *live,
                      js_error *error);

#endif
