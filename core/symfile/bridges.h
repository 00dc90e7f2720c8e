/* LLDB's time grows with the square of the number of sections, so a large file has one section for each run
 * of neighbouring functions. Sections of different files must not overlap, so no other function may then be
 * published in the gaps that such a section bridges. */
#ifndef JS_SYMFILE_BRIDGES_H
#define JS_SYMFILE_BRIDGES_H

#include "support/range.h"
#include "support/vector.h"
#include "symfile/symfile.h"

typedef JS_VECTOR(js_address_range) js_extents;

void js_extents_sort(js_extents *extents);

/* Sets `joins_previous` of the functions, which ascend, wherever the gap is narrow and holds none of
 * `others`, which are sorted. Adds those gaps to `bridges`. False if memory ran out. */
bool js_bridge_gaps(js_symfile_function *functions, size_t count, const js_extents *others,
                    js_extents *bridges);

/* Whether any of `others`, which are sorted, reaches into a bridged gap. */
bool js_bridges_cover(const js_extents *bridges, const js_extents *others);

#endif
