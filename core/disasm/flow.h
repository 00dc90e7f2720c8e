/* Telling a function's instructions from its data, by following control flow from its entries. */
#ifndef JS_DISASM_FLOW_H
#define JS_DISASM_FLOW_H

#include "runtime/snapshot.h"

typedef struct js_jump_table {
    uint64_t address;
    uint32_t first, count; /* within the walk's `table_targets` */
    uint8_t entry_size;
} js_jump_table;

/* One walk serves many functions, so that its memory is reused. Zero it, then set the first four. */
typedef struct js_flow_walk {
    js_decoder *decoder;
    js_target *target;    /* where jump tables are read from */
    js_namer *namer;      /* tells the helpers that throw; may be NULL */
    bool keeps_dead_code; /* bytes that nothing reaches are instructions whenever they decode */

    /* The function. */
    js_bytes code;
    uint64_t start;

    /* What js_flow_finish found. */
    JS_VECTOR(js_instruction) instructions; /* ascending */
    JS_VECTOR(js_gap) gaps;
    JS_VECTOR(js_jump_table) tables;
    JS_VECTOR(uint32_t) table_targets;

    JS_VECTOR(uint8_t) marks; /* for each byte */
    JS_VECTOR(uint32_t) pending;
    uint32_t cursor;  /* entries below it are in `pending`, and the rest are only marked */
    bool is_in_order; /* the instructions were found as they lie, and none turned out to be data */
    bool has_open_jump, failed;
} js_flow_walk;

enum {
    JS_MARK_ENTRY = 1, /* something goes here */
    JS_MARK_START = 2, /* of an instruction */
    JS_MARK_INSIDE = 4,
    JS_MARK_DATA = 8,
};

void js_flow_deinit(js_flow_walk *walk);

/* Begins a function, whose first byte is an entry. */
bool js_flow_begin(js_flow_walk *walk, js_bytes code, uint64_t start, js_error *error);
/* Adds a place that no jump leads to, such as a handler. One outside the function is ignored. */
void js_flow_enter(js_flow_walk *walk, uint64_t offset);
bool js_flow_finish(js_flow_walk *walk, js_error *error);

static inline bool js_flow_contains(const js_flow_walk *walk, uint64_t address) {
    return address - walk->start < walk->code.size;
}

static inline bool js_flow_decode(const js_flow_walk *walk, uint32_t offset, js_instruction *instruction) {
    js_bytes rest = {walk->code.data + offset, walk->code.size - offset};
    return js_decode(walk->decoder, rest, walk->start + offset, instruction);
}

/* Marks the part of this range that is inside the function. */
void js_flow_mark_data(js_flow_walk *walk, uint64_t address, uint64_t size);

#endif
