/* Printing what a symbol file says of a method, as text or as JSON. */
#ifndef JS_COMMAND_SYMBOL_REPORT_H
#define JS_COMMAND_SYMBOL_REPORT_H

#include "command/output.h"
#include "format/symbols.h"

typedef struct js_symbol_report {
    uint32_t token;
    const char *name, *signature; /* or NULL */
    js_sequence_points points;
    js_method_details details;
    const char *failure; /* why part of it is missing, or NULL */
} js_symbol_report;

void js_symbol_report_text(js_output *out, const js_symbol_report *report);
void js_symbol_report_json(js_output *out, const js_symbol_report *report);
/* An array with each source file's path and checksum. */
void js_symbol_documents_json(js_output *out, js_symbols *symbols);

#endif
