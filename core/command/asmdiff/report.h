/* The reports of `asmdiff`, and the wording that they share. */
#ifndef JS_COMMAND_ASMDIFF_REPORT_H
#define JS_COMMAND_ASMDIFF_REPORT_H

#include "command/output.h"
#include "diff/view.h"

typedef struct js_report {
    js_diff *diff;
    bool is_detailed; /* methods were named, so show the code of each rather than a ranking */
    size_t top;       /* how many methods of each section to show */
    js_view_style style;
    bool is_unified;
    size_t width; /* of a side-by-side view */
} js_report;

bool js_report_text(const js_report *report, js_output *out, js_error *error);
bool js_report_json(const js_report *report, js_output *out, js_error *error);
bool js_report_markdown(const js_report *report, js_output *out, js_error *error);
bool js_report_html(const js_report *report, js_output *out, js_error *error);

/* The rows of a unified view, each line beginning with ' ', '-', '+' or '@'. */
void js_report_unified(const js_view *view, js_output *out);

/* Each of these empties `text`, writes plain text there that is not yet safe to print, and gives it. */

/* "Shop.Ledger.Post(int) [Tier-1]" */
const char *js_report_title(const js_diff_entry *entry, js_buffer *text);
/* "3 instructions: registers, callee" */
const char *js_report_changes(const js_report *report, const js_diff_entry *entry, js_buffer *text);
/* "120 -> 112 bytes (-8, -6.7%)" */
const char *js_report_growth(uint64_t a, uint64_t b, const char *unit, js_buffer *text);
/* A row's classes of change. */
const char *js_report_row_changes(const js_view_row *row, js_buffer *text);
/* Every value of a side's fact, with spaces between. */
const char *js_report_fact(const js_snapshot *side, const char *name, js_buffer *text);
/* The index-th reason to doubt the comparison; NULL past the last. */
const char *js_report_caution(const js_diff *diff, size_t index, js_buffer *text);

/* The heading of the index-th line of totals, whose text is put in `text`; NULL past the last. */
const char *js_report_total(const js_diff *diff, size_t index, js_buffer *text);

/* The facts that a report shows for each side. Ends with NULL. */
extern const char *const js_report_facts[];

#endif
