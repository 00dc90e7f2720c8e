/* Windows x64 UNWIND_INFO, which .NET uses on Linux too. */
#ifndef JS_FORMAT_WINDOWS_UNWIND_H
#define JS_FORMAT_WINDOWS_UNWIND_H

#include "format/rule_rows.h"

enum { JS_WINDOWS_UNWIND_LIMIT = 4 + 2 * 255 };

/* The size of the record that starts with these four bytes, without its handler. */
size_t js_windows_unwind_size(const uint8_t header[4]);

/* Appends the rows of one function or funclet, which starts at `offset` in its method. The record describes
 * the prolog alone, so epilogs are found in `code`, as far as that goes. */
bool js_windows_unwind_rows(js_bytes record, js_bytes code, uint32_t offset, js_rule_rows *rows,
                            js_error *error);
/* That last step alone: the epilogs of `code` past `position`, with the rule `body` between them. */
bool js_add_x64_epilogs(js_bytes code, size_t position, uint32_t offset, const js_rule *body,
                        js_rule_rows *rows, js_error *error);

#endif
