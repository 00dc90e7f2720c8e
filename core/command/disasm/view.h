/* Printing listings. */
#ifndef JS_COMMAND_DISASM_VIEW_H
#define JS_COMMAND_DISASM_VIEW_H

#include "command/output.h"
#include "disasm/listing.h"

/* The source files that have been opened. Zero it, and set the target if there is one. */
typedef struct js_sources {
    js_target *target;
    js_map files;
} js_sources;

void js_sources_deinit(js_sources *sources);
/* Appends the line without its indentation, or nothing if the file is not here. The target gets a note if the
 * file is newer than `module`, a file name that may be NULL. */
void js_sources_line(js_sources *sources, const char *module, const js_line_row *line, js_buffer *text);

typedef struct js_listing_view {
    js_output *out;
    js_sources sources;
    bool shows_bytes, shows_source;
    uint64_t current; /* the address of the instruction to mark, or 0 */
} js_listing_view;

void js_print_listing(js_listing_view *view, const js_listing *listing);
void js_print_listing_json(js_listing_view *view, const js_listing *listing);

static inline bool js_row_is_current(const js_listing_view *view, const js_listing *listing,
                                     const js_row *row) {
    return view->current && view->current - listing->body->address - row->offset < row->size;
}

#endif
