/* Comparing two bodies, item by item. */
#ifndef JS_DIFF_COMPARE_H
#define JS_DIFF_COMPARE_H

#include "diff/sequence.h"

typedef enum js_change {
    JS_CHANGE_REGISTERS,
    JS_CHANGE_FRAME,
    JS_CHANGE_PADDING,
    JS_CHANGE_CONSTANT,
    JS_CHANGE_CALLEE,
    JS_CHANGE_STRUCTURE,
    JS_CHANGE_COUNT,
} js_change;

/* One bit a class of change, and one for what could not be understood. */
typedef unsigned js_changes;
enum { JS_ANY_CHANGE = (1 << JS_CHANGE_COUNT) - 1, JS_UNRESOLVED = 1 << JS_CHANGE_COUNT };

const char *js_change_name(js_change change);
/* Adds the classes in a list such as "registers,frame". */
bool js_changes_parse(const char *list, js_changes *changes, js_error *error);
/* Appends "registers, frame". */
void js_changes_print(js_changes changes, js_buffer *out);

enum { JS_SIDE_A, JS_SIDE_B, JS_SIDES };
enum { JS_NO_ITEM = UINT32_MAX };

/* An item of either side, or a matched pair. */
typedef struct js_diff_step {
    uint32_t items[JS_SIDES];
    uint8_t changes;      /* of the item itself */
    uint8_t terms;        /* one bit for each term with a change that is not ignored, or that is unresolved */
    bool padding_differs; /* before it */
} js_diff_step;

/* Reused from one pair of bodies to the next. */
typedef struct js_comparer {
    js_decoder *decoder;
    const js_cpu *cpu;
    js_changes ignored;
    bool is_renumbered; /* so that names are compared without their ordinals */
    js_sequence sides[JS_SIDES];
    js_alignment alignment;

    /* The result. An item's rank is the number of matches before it: two labels are the same place if their
     * items have one rank. */
    JS_VECTOR(uint32_t) ranks[JS_SIDES];
    JS_VECTOR(js_diff_step) steps;
    js_changes changes;                       /* ignored ones too */
    uint32_t changed_count, unresolved_count; /* of steps */
} js_comparer;

/* Deinit a comparer even if this failed. */
bool js_comparer_init(js_comparer *comparer, unsigned elf_machine, js_changes ignored, js_error *error);
void js_comparer_deinit(js_comparer *comparer);

bool js_comparer_load(js_comparer *comparer, unsigned side, const js_body *body, js_error *error);
/* Compares the bodies that were loaded last. */
bool js_comparer_run(js_comparer *comparer, js_error *error);
/* Takes the last comparison to be of two runs of one program: the numbers of side A that differed there are
 * equal to any number from now on. */
void js_comparer_learn(js_comparer *comparer);

#endif
