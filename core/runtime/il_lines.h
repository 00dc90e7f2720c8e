/* From a runtime's map of native to IL offsets, and the assembly's symbol file, to a method's lines. */
#ifndef JS_RUNTIME_IL_LINES_H
#define JS_RUNTIME_IL_LINES_H

#include "runtime/assembly.h"

enum {
    JS_IL_NONE = -1, /* these three numbers are CoreCLR's */
    JS_IL_PROLOG = -2,
    JS_IL_EPILOG = -3,
    JS_IL_LOST = -4, /* the optimizer lost track; as in CoreCLR's stack traces, it counts as IL offset 0 */
};

typedef struct js_il_pair {
    uint32_t native_offset; /* the pair holds until the next */
    int32_t il_offset;
} js_il_pair;

/* Fills in method->lines. The pairs may be in any order; of those at one native offset the last counts.
 * Code before the first pair is prolog.
 *
 * As in both runtimes' stack traces, an IL offset has the line of the last sequence point at or before it
 * that is not hidden. The prolog has the method's first line, a funclet's prolog the line that follows it,
 * an epilog the line before it, and unmapped code none. A Windows path gets forward slashes, so that a
 * debugger can tell its file name. Without a symbol file, or any line in it, the result is JS_NOT_FOUND;
 * method->lines.prolog_end is set even then. */
bool js_il_lines(js_method *method, js_assembly *assembly, uint32_t token, const js_il_pair *pairs,
                 size_t count, js_error *error);

#endif
