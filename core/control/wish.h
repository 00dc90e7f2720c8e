/* A breakpoint's location as the user gave it, and the managed methods that it turns out to mean. */
#ifndef JS_CONTROL_WISH_H
#define JS_CONTROL_WISH_H

#include "runtime/watch.h"

typedef struct js_wished_method {
    js_watched_method watched;
    uint64_t assembly_key;
    char *name; /* without type arguments */
    bool may_be_inlined;
} js_wished_method;

typedef struct js_wish {
    const char *location;
    /* Either a line, */
    const char *file;
    uint32_t line;
    /* or a method. */
    const char *symbol; /* the name that the debugger looks for */
    const char *pattern;
    const char *signature; /* without spaces; NULL for every overload */

    JS_VECTOR(js_wished_method) methods;
    js_map searched; /* assemblies, by key */
    bool has_found_file, has_generic_parameter;
    js_buffer without_symbols; /* the program's own assemblies that have none, each after a space */
    js_arena arena;

    size_t covered; /* how many of `methods` have had their existing bodies sought */
    bool has_explained, has_warned_of_inlining;
} js_wish;

/* NULL, without an error, for a location that cannot be in managed code. It understands FILE:LINE, NAME,
 * and GDB's forms with -source, -line and -function. */
js_wish *js_wish_create(const char *location);
void js_wish_destroy(js_wish *wish);

/* Appends a name that a debugger accepts, and from which js_wish_create recovers METHOD: a name, its ending
 * or a glob, perhaps with a signature. */
void js_wish_encode(const char *method, js_buffer *symbol);

/* Tells an assembly from all that were loaded before it. */
uint64_t js_wish_assembly_key(uint64_t handle, const js_assembly *assembly);
/* Adds to `methods`, once for each assembly. */
bool js_wish_search(js_wish *wish, uint64_t handle, js_assembly *assembly, bool is_framework,
                    js_error *error);
/* Forgets the assemblies whose keys are not in `loaded`. */
void js_wish_keep_only(js_wish *wish, const js_map *loaded);
/* Which of `methods` this is a body of, or NULL. */
const js_wished_method *js_wish_find(const js_wish *wish, js_method *body);
/* Why it has no method. */
void js_wish_explain(const js_wish *wish, js_buffer *out);

#endif
