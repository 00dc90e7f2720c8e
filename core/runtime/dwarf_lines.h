/* The lines of code that has DWARF: a native function, or a NativeAOT method. */
#ifndef JS_RUNTIME_DWARF_LINES_H
#define JS_RUNTIME_DWARF_LINES_H

#include "runtime/method.h"
#include "target/native.h"

typedef JS_VECTOR(js_line_row) js_line_rows;

/* Appends the unit's rows for `size` bytes from `start`, an address of its own. Several may share an offset.
 * False only when memory runs out. */
bool js_dwarf_line_rows(Dwarf_Die *unit, uint64_t start, uint64_t size, js_line_rows *rows);

#endif
