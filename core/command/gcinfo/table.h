/* Printing a method's whole GC info. */
#ifndef JS_COMMAND_GCINFO_TABLE_H
#define JS_COMMAND_GCINFO_TABLE_H

#include "command/command.h"
#include "jitscope/gcinfo.h"

/* `method` is NULL for a raw blob. Both fail with JS_LIMIT for a table too large to list. */
bool js_gc_print_table(js_output *out, const js_gc_info *info, js_method *method, js_error *error);
/* Appends the members of a JSON object, without its braces. */
bool js_gc_print_table_json(js_output *out, const js_gc_info *info, js_error *error);

/* One row a slot, with its lifetime drawn across the code. */
bool js_gc_print_chart(js_output *out, const js_gc_info *info, js_method *method, js_error *error);

/* The tables of the methods that `pattern` names, or of all for NULL. */
bool js_gc_print_methods(js_invocation *invocation, js_runtime *runtime, const char *pattern,
                         js_error *error);

/* Decodes the blobs in a file, one a line in hexadecimal. */
bool js_gc_print_hex_file(js_invocation *invocation, const char *path, unsigned format, js_gc_arch arch,
                          bool as_text, js_error *error);

/* Live sets are most of a table's text, so each slot's part of it is made only once. */
typedef void js_gc_label_writer(js_buffer *out, const js_gc_info *info, uint32_t slot);

typedef struct js_gc_lister {
    js_buffer *out;
    const js_gc_info *info;
    js_buffer labels;
    size_t *label_starts;
    uint64_t *live; /* room for one set */
    size_t scanned; /* bytes of the sets that were listed */
} js_gc_lister;

/* A zeroed lister, and one that failed to start, may be released. */
bool js_gc_lister_init(js_gc_lister *lister, js_buffer *out, const js_gc_info *info,
                       js_gc_label_writer *write, js_error *error);
void js_gc_lister_deinit(js_gc_lister *lister);
/* Appends the label of each slot in `live`, less the first `skip` bytes of the first. */
bool js_gc_lister_put(js_gc_lister *lister, const uint64_t *live, size_t skip, js_error *error);

#endif
