/* Windows' unwind data for arm64, which .NET uses on Linux too. A function's entry holds either a packed
 * description of a standard frame, or the place of an .xdata record with a code for each instruction of the
 * prolog and of every epilog. */
#ifndef JS_FORMAT_ARM64_UNWIND_H
#define JS_FORMAT_ARM64_UNWIND_H

#include "format/windows_unwind.h"

enum { JS_ARM64_UNWIND_HEADER = 8 };

typedef struct js_arm64_unwind {
    uint32_t entry;  /* the second word of the function's entry */
    js_bytes record; /* empty if that is packed */
} js_arm64_unwind;

static inline bool js_arm64_unwind_is_packed(uint32_t entry) {
    return entry & 3;
}

/* These two need only the record's header. The size leaves out the handler. */
size_t js_arm64_unwind_size(js_bytes record);
uint32_t js_arm64_function_size(js_arm64_unwind unwind);
/* Whether this goes on where another entry ended, as a function of over a megabyte must. */
bool js_arm64_is_fragment(js_arm64_unwind unwind);

/* Appends the rows of one function, funclet or fragment, which starts at `offset` in its method. `code` is as
 * much of it as there is. */
bool js_arm64_unwind_rows(js_arm64_unwind unwind, js_bytes code, uint32_t offset, js_rule_rows *rows,
                          js_error *error);

#endif
