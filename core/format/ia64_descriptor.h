/* IA-64 unwind descriptors. The 21 formats say the same few things in different ways, so each is decoded
 * to one of those statements. Times count instruction slots from the start of the region. */
#ifndef JS_FORMAT_IA64_DESCRIPTOR_H
#define JS_FORMAT_IA64_DESCRIPTOR_H

#include "jitscope/ia64.h"
#include "support/cursor.h"

/* For the few functions on which the cost of a step depends. */
#define JS_IA64_INLINE __attribute__((always_inline)) inline

/* What a procedure can save. The order is that of the spill area, and of saves to consecutive GRs. */
typedef enum js_ia64_item {
    JS_IA64_ITEM_R4 = 0,
    JS_IA64_ITEM_B1 = 4,
    JS_IA64_ITEM_F2 = 9,
    JS_IA64_ITEM_F16 = 13,
    JS_IA64_ITEM_RP = 29,
    JS_IA64_ITEM_PFS,
    JS_IA64_ITEM_PSP,
    JS_IA64_ITEM_PR,
    JS_IA64_ITEM_UNAT,
    JS_IA64_ITEM_LC,
    JS_IA64_ITEM_FPSR,
    JS_IA64_ITEM_PRIUNAT,
    JS_IA64_ITEM_PRIUNAT_IN_MEMORY, /* has a time of its own, since it may move on from a GR */
    JS_IA64_ITEM_BSP,
    JS_IA64_ITEM_BSPSTORE,
    JS_IA64_ITEM_RNAT,
    JS_IA64_ITEM_COUNT,
} js_ia64_item;

/* A set of items, one bit each. */
typedef uint64_t js_ia64_items;

static inline js_ia64_items js_ia64_items_of(unsigned item) {
    return UINT64_C(1) << item;
}

static inline unsigned js_ia64_take_item(js_ia64_items *items) {
    unsigned lowest = (unsigned)__builtin_ctzll(*items);
    *items &= *items - 1;
    return lowest;
}

/* The register that an item preserves, or JS_IA64_REGISTER_COUNT for one that only guides the step. */
extern const uint16_t js_ia64_item_register[JS_IA64_ITEM_COUNT];
const char *js_ia64_item_name(unsigned item, char name[JS_IA64_NAME_SIZE]);

typedef enum js_ia64_where_kind {
    JS_IA64_NOT_SAVED,
    JS_IA64_TO_REGISTER,   /* `value` is a register number */
    JS_IA64_TO_SP_OFFSET,  /* in memory at sp + value */
    JS_IA64_TO_PSP_OFFSET, /* in memory at psp + value, which wraps */
    JS_IA64_SP_PLUS,       /* not saved, but equal to sp + value */
    JS_IA64_TO_SPILL_AREA,
} js_ia64_where_kind;

typedef struct js_ia64_where {
    js_ia64_where_kind kind;
    uint64_t value;
} js_ia64_where;

typedef enum js_ia64_statement {
    JS_IA64_PROLOGUE,    /* of `count` slots, saving `items` from `where` on */
    JS_IA64_BODY,        /* of `count` slots */
    JS_IA64_SAVE_WHERE,  /* `items` go to `where`, or to the GRs from there on */
    JS_IA64_SAVE_WHEN,   /* `items` are saved at `time` */
    JS_IA64_FIXED_FRAME, /* from `time` on, `items` (psp) is `where` */
    JS_IA64_SPILL_MASK,  /* `mask` */
    JS_IA64_SPILL_BASE,  /* `where` */
    JS_IA64_RETURN_LINK, /* `where` */
    JS_IA64_ABI_MARKER,  /* `marker` */
    JS_IA64_LABEL_STATE, /* as label `count` */
    JS_IA64_COPY_STATE,  /* of label `count` */
    JS_IA64_EPILOGUE,    /* restores sp `time` slots before the last, and ends `count` + 1 prologues */
    JS_IA64_MOVE,        /* at `time`, if `predicate`, `items` go to `where` or are restored */
} js_ia64_statement;

/* Only the fields that the statement names are set. */
typedef struct js_ia64_descriptor {
    const char *format; /* "R1" to "X4" */
    js_ia64_statement statement;
    uint8_t predicate;
    js_ia64_abi marker;
    js_ia64_items items;
    js_ia64_where where;
    uint64_t time, count;
    js_bytes mask;
} js_ia64_descriptor;

typedef enum js_ia64_spill {
    JS_IA64_SPILL_NONE,
    JS_IA64_SPILL_FR,
    JS_IA64_SPILL_GR,
    JS_IA64_SPILL_BR
} js_ia64_spill;

enum { JS_IA64_SLOTS_PER_MASK_BYTE = 4 };

/* Which class of register the slot saves. */
static inline js_ia64_spill js_ia64_spill_at(js_bytes mask, uint64_t slot) {
    unsigned from_the_top = slot % JS_IA64_SLOTS_PER_MASK_BYTE;
    return (js_ia64_spill)(mask.data[slot / JS_IA64_SLOTS_PER_MASK_BYTE] >> (6 - 2 * from_the_top) & 3);
}

/* Zero all but the cursor's bytes to begin. */
typedef struct js_ia64_reader {
    js_cursor cursor;
    enum { JS_IA64_BEFORE_REGIONS, JS_IA64_IN_PROLOGUE, JS_IA64_IN_BODY } region;
    uint64_t region_length;
} js_ia64_reader;

static inline bool js_ia64_reader_at_end(const js_ia64_reader *reader) {
    return reader->cursor.offset == reader->cursor.bytes.size;
}

static inline bool js_ia64_reader_in_region(const js_ia64_reader *reader) {
    return !js_ia64_reader_at_end(reader) && reader->cursor.bytes.data[reader->cursor.offset] & 0x80;
}

/* The reader must not be at the end. */
bool js_ia64_read_descriptor(js_ia64_reader *reader, js_ia64_descriptor *descriptor, js_error *error);

#endif
