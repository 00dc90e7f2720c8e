/* Comparing two blocks of raw code in lockstep, for callers that judge the numbers themselves. */
#ifndef JS_DIFF_NEAR_H
#define JS_DIFF_NEAR_H

#include "isa/instruction.h"
#include "jitscope/coredistools.h"

typedef struct js_block {
    js_bytes bytes;
    uint64_t address;
} js_block;

static inline void js_block_advance(js_block *block, size_t size) {
    block->bytes.data += size;
    block->bytes.size -= size;
    block->address += size;
}

typedef struct js_near_differ {
    js_decoder *decoder;
    OffsetComparator comparator; /* either may be NULL */
    OffsetMunger munger;
    const void *user_data;
} js_near_differ;

typedef enum js_near_result {
    JS_NEAR_EQUAL,
    JS_NEAR_BLOCK_SIZE,
    JS_NEAR_LEFT_UNDECODABLE,
    JS_NEAR_RIGHT_UNDECODABLE,
    JS_NEAR_INSTRUCTION_SIZE,
    JS_NEAR_MUNGED_VALUE,
    JS_NEAR_OPCODE,
    JS_NEAR_OPERAND_COUNT,
    JS_NEAR_OPERAND_KIND,
    JS_NEAR_REGISTER,
    JS_NEAR_FLOAT,
    JS_NEAR_VALUE,
} js_near_result;

/* Leaves each block beginning at the first difference. */
js_near_result js_near_diff(const js_near_differ *differ, js_block *left, js_block *right);

#endif
