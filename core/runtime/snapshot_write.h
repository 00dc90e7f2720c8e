/* Writing a snapshot's file one body at a time, so that the bodies need not be kept. */
#ifndef JS_RUNTIME_SNAPSHOT_WRITE_H
#define JS_RUNTIME_SNAPSHOT_WRITE_H

#include "runtime/snapshot.h"

typedef struct js_recent_string {
    const char *text;
    uintptr_t number;
} js_recent_string;

/* A zeroed writer is empty. It knows strings by their addresses, so none may go or change while it lasts. */
typedef struct js_snapshot_writer {
    js_buffer strings;
    js_map string_numbers;         /* by hash */
    js_recent_string recent[1021]; /* by address */
    js_buffer bodies, record, part;
} js_snapshot_writer;

void js_snapshot_writer_deinit(js_snapshot_writer *out);
#define JS_AUTO_SNAPSHOT_WRITER JS_CLEANUP(js_snapshot_writer_deinit) js_snapshot_writer

bool js_snapshot_write_body(js_snapshot_writer *out, const js_body *body, js_error *error);
/* Appends the file's bytes: the bodies written so far, with the CPU and the facts of `snapshot`. */
bool js_snapshot_write_file(js_snapshot_writer *out, const js_snapshot *snapshot, js_buffer *file,
                            js_error *error);

#endif
