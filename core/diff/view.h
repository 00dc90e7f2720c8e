/* One comparison as rows of text, for any report to lay out. */
#ifndef JS_DIFF_VIEW_H
#define JS_DIFF_VIEW_H

#include "diff/diff.h"

/* The mnemonic, then each operand. */
enum { JS_VIEW_PARTS = 1 + JS_OPERAND_LIMIT };

typedef struct js_view_cell {
    const char *text;  /* printable; NULL where the side has nothing */
    const char *label; /* "" if nothing refers to this place; one place has one label on both sides */
    uint32_t offset;
    uint32_t parts[JS_VIEW_PARTS][2]; /* start and end in the text */
    uint8_t marked;                   /* one bit for each part that changed */
} js_view_cell;

typedef struct js_view_row {
    js_view_cell cells[JS_SIDES];
    js_changes changes; /* without the ignored ones */
    bool is_folded;     /* too far from any change to be shown */
} js_view_row;

/* A zeroed view is empty. */
typedef struct js_view {
    JS_VECTOR(js_view_row) rows;
    js_arena arena;
} js_view;

enum { JS_ALL_CONTEXT = INT32_MAX };

typedef struct js_view_style {
    js_syntax syntax;
    unsigned context; /* rows to show around each change */
} js_view_style;

void js_view_deinit(js_view *view);
#define JS_AUTO_VIEW JS_CLEANUP(js_view_deinit) js_view

bool js_view_build(js_view *view, js_diff *diff, const js_diff_entry *entry, js_view_style style,
                   js_error *error);

/* The end of the run of rows from `start` that are all folded, all changed, or all neither. */
size_t js_view_run_end(const js_view *view, size_t start);
/* The length of the text from `position` that is all marked or all not. */
size_t js_view_piece(const js_view_cell *cell, size_t position, bool *is_marked);

#endif
