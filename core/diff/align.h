/* Aligning two sequences of instructions, in time that grows with their length. */
#ifndef JS_DIFF_ALIGN_H
#define JS_DIFF_ALIGN_H

#include "support/error.h"
#include "support/vector.h"

/* Three hashes of one instruction, each covering more than the one before. Only instructions of one shape
 * are matched, and the others decide between candidates. */
typedef struct js_align_key {
    uint32_t shape;     /* the operation and the kinds of its operands */
    uint32_t substance; /* with constants and names */
    uint32_t exact;     /* with registers and frame offsets */
} js_align_key;

typedef struct js_match {
    uint32_t a, b;
} js_match;

/* A zeroed alignment is empty. Reusing one reuses its memory. */
typedef struct js_alignment {
    JS_VECTOR(js_match) matches; /* ascending on both sides */
    JS_VECTOR(uint32_t) scores;
    JS_VECTOR(uint8_t) moves;
} js_alignment;

void js_alignment_deinit(js_alignment *alignment);
bool js_align(js_alignment *alignment, const js_align_key *a, uint32_t a_count, const js_align_key *b,
              uint32_t b_count, js_error *error);

#endif
