/* The numbers of the snapshot file, which docs/snapshot-format.md explains. Saved files hold them, so none
 * may change or be reused. */
#ifndef JS_RUNTIME_SNAPSHOT_FORMAT_H
#define JS_RUNTIME_SNAPSHOT_FORMAT_H

#define JS_SNAPSHOT_MAGIC "\x89JITSNP\n"

enum {
    JS_SNAPSHOT_MAGIC_SIZE = sizeof JS_SNAPSHOT_MAGIC - 1,
    /* Rises only when an older reader would misread a file. It skips the records that it does not know. */
    JS_SNAPSHOT_VERSION = 1,
    JS_SNAPSHOT_LIMIT = 1 << 30, /* bytes, before compression */
};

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
