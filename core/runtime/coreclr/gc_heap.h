/* What CoreCLR's collector sees. */
#ifndef JS_RUNTIME_CORECLR_GC_HEAP_H
#define JS_RUNTIME_CORECLR_GC_HEAP_H

#include "runtime/clr_heap.h"

extern const js_object_ops js_coreclr_objects;

void js_coreclr_judge_frames(js_runtime *runtime, const js_thread *thread, js_scanned_frame *frames,
                             size_t count);

/* `record` is the first of the thread's Frames. */
void js_coreclr_apply_transitions(js_runtime *runtime, uint64_t record, js_scanned_frame *frames,
                                  size_t count);

#endif
