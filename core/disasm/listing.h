/* A body laid out for reading: one row for each instruction or piece of data. */
#ifndef JS_DISASM_LISTING_H
#define JS_DISASM_LISTING_H

#include "runtime/snapshot.h"

enum { JS_LANE_LIMIT = 8 };

/* The arrows beside one row, with a bit for each lane. Lane 0 is next to the code. */
typedef struct js_lanes {
    uint8_t above, below; /* that go on to the neighbouring rows */
    uint8_t joined;       /* that this row jumps into or is the target of */
    bool is_target;
} js_lanes;

typedef struct js_row {
    uint32_t offset, size;
    bool is_data;
    js_instruction instruction; /* unless it is data */
    const js_reference *references;
    size_t reference_count;

    unsigned label;            /* counts from 1, or 0 if nothing refers to the row */
    const struct js_row *jump; /* where a direct jump within the body goes, or NULL */
    js_lanes lanes;
    bool is_fused;           /* with the row before it */
    const js_line_row *line; /* or NULL */
    const char *text;        /* with names for numbers */
    const char *regions;     /* lines that say which begin and end before this row, or NULL */
    const char *comment;     /* or NULL */
    const char *live;        /* the GC references that are live here, or NULL if that is not recorded */
} js_row;

/* Zero it to begin with. */
typedef struct js_listing {
    const js_body *body;
    js_decoder *decoder;
    JS_VECTOR(js_row) rows;
    unsigned lane_count;
    const char *last_regions; /* that end with the body */
    const char *untracked;    /* the GC references that are live throughout, or NULL */
    bool is_interruptible;    /* its liveness is known between calls too */
    js_arena arena;
    bool failed; /* memory ran out */
} js_listing;

void js_listing_deinit(js_listing *listing);
#define JS_AUTO_LISTING JS_CLEANUP(js_listing_deinit) js_listing

bool js_listing_build(js_listing *listing, const js_body *body, js_decoder *decoder, js_syntax syntax,
                      js_error *error);

/* The row that holds this byte, or NULL. */
js_row *js_listing_row_at(const js_listing *listing, uint64_t offset);
void js_listing_comment(js_listing *listing, js_row *row, const char *format, ...) JS_PRINTF(3);
/* A copy that lasts as long as the listing. */
const char *js_listing_keep(js_listing *listing, const js_buffer *text);

/* Further annotations. The listing is as good without them, should one fail. */
void js_listing_add_arrows(js_listing *listing);
bool js_listing_add_liveness(js_listing *listing, js_error *error);
void js_listing_add_variables(js_listing *listing, const js_variable_table *variables);
/* The variables and the fields of structures that native code reads and writes. */
void js_listing_add_fields(js_listing *listing, js_target *target);

#endif
