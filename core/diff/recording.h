/* Taking a snapshot of a runtime's code. */
#ifndef JS_DIFF_RECORDING_H
#define JS_DIFF_RECORDING_H

#include "diff/assistant.h"
#include "runtime/snapshot_write.h"

/* The snapshot's parts belong to the runtime, the capturer and the assistant, so it lasts only while they do
 * and the target stands still. A zeroed recording is empty. */
typedef struct js_recording {
    js_snapshot snapshot;
    js_runtime *runtime;
    js_capturer *capturer;
    js_assistant *assistant;
    /* If there is one, it gets each body, of which the snapshot then keeps only the identity. */
    js_snapshot_writer *writer;
} js_recording;

void js_recording_deinit(js_recording *recording);
#define JS_AUTO_RECORDING JS_CLEANUP(js_recording_deinit) js_recording

/* Records the runtime, its compiler and its settings. */
bool js_recording_begin(js_recording *recording, js_runtime *runtime, js_error *error);
bool js_recording_add(js_recording *recording, js_method *method, js_error *error);
/* Adds every method, and what they say about the run. One that cannot be read is left out, with a caution. */
bool js_recording_add_all(js_recording *recording, bool precompiled, js_error *error);

#endif
