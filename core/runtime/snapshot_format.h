/* The numbers of the snapshot file, which docs/snapshot-format.md explains. Saved files hold them, so none
 * may change or be reused. */
#ifndef JS_RUNTIME_SNAPSHOT_FORMAT_H
#define JS_RUNTIME_SNAPSHOT_FORMAT_H

#include "runtime/snapshot.h"

#define JS_SNAPSHOT_MAGIC "\x89JITSNP\n"

enum {
    JS_SNAPSHOT_MAGIC_SIZE = sizeof JS_SNAPSHOT_MAGIC - 1,
    /* Rises only when an older reader would misread a file. It skips the records that it does not know. */
    JS_SNAPSHOT_VERSION = 1,
};

/* These serve the writer as well as the reader, so that no file is written that cannot be read. */

/* `size` is that of the contents, and `packed` that of their zstd frame. */
bool js_snapshot_check_size(uint64_t size, uint64_t packed, js_error *error);
bool js_snapshot_check_strings(js_bytes table, js_error *error);
bool js_snapshot_check_counts(const js_snapshot *snapshot, js_error *error);
bool js_snapshot_check_body(const js_body *body, js_error *error);

typedef enum js_snapshot_tag {
    JS_RECORD_CPU = 1,
    JS_RECORD_STRINGS = 2,
    JS_RECORD_FACT = 3,
    JS_RECORD_BODY = 4,
} js_snapshot_tag;

/* The records inside a body. */
typedef enum js_body_tag {
    JS_RECORD_REFERENCES = 1,
    JS_RECORD_GAPS = 2,
    JS_RECORD_CLAUSES = 3,
    JS_RECORD_FUNCLETS = 4,
    JS_RECORD_LINES = 5,
    JS_RECORD_GC = 6,
} js_body_tag;

#endif
