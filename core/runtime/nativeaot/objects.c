/* NativeAOT's heap, and the frames that its collector passes over. */
#include "runtime/clr_funclets.h"
#include "runtime/nativeaot/nativeaot.h"

static bool read_shape(js_runtime *runtime, uint32_t flags, js_clr_shape *shape) {
    (void)flags;
    js_aot *aot = js_aot_of(runtime);
    js_peek peek = {.target = aot->target};
    shape->is_string = js_aot_is_string_type(aot, shape->method_table);
    /* Free space is laid out as an array of bytes without an element type. */
    shape->is_free = shape->component_size == 1 && shape->base_size == JS_CLR_SMALLEST_OBJECT &&
                     !js_peek_u64(&peek, shape->method_table + JS_AOT_TABLE_RELATED_TYPE);
    return shape->is_free || js_aot_is_type(aot, shape->method_table) ||
           js_aot_is_statics_type(aot, shape->method_table);
}

static bool name_type(js_runtime *runtime, uint64_t table, js_buffer *name) {
    js_aot *aot = js_aot_of(runtime);
    if (js_aot_is_type(aot, table))
        return js_aot_name_table(aot, table, name);
    js_buffer_put(name, "[static fields]");
    return true;
}

static bool is_heap_tables(js_aot *aot, uint64_t address, uint64_t value) {
    (void)value;
    return js_clr_heap_has_tables(aot->target, address);
}

static uint64_t find_tables(js_runtime *runtime) {
    js_aot *aot = js_aot_of(runtime);
    if (!aot->heap_tables)
        aot->heap_tables = js_aot_find_variable(aot, is_heap_tables);
    return aot->heap_tables;
}

static bool describe(js_runtime *runtime, uint64_t address, bool interior, js_arena *arena, js_object *object,
                     js_error *error) {
    static const js_clr_heap_ops ops = {
        .read_shape = read_shape, .name_type = name_type, .find_tables = find_tables};
    js_clr_heap *heap = &js_aot_of(runtime)->heap;
    return js_clr_heap_refresh(heap, runtime, &ops, error) &&
           js_clr_heap_describe(heap, address, interior, arena, object, error);
}

/* The routine that a throw or a fault enters keeps the exception's record at its sp. The record points to the
 * context of the thrower, further up the same frame. */
enum { RECORD_CONTEXT = 8, RECORD_PASS = 25, UNWINDING_PASS = 2 };

static bool is_throw_routine(js_peek *peek, const js_scanned_frame *frame, const js_scanned_frame *thrower) {
    uint64_t context = frame->method ? 0 : js_peek_u64(peek, frame->sp + RECORD_CONTEXT);
    return context > frame->sp && context < thrower->sp && js_peek_u64(peek, context) == thrower->pc;
}

/* The dispatcher is managed, and lies between the routine that calls the handler and the one that threw. */
static bool is_dispatcher(const js_scanned_frame *frames, size_t funclet, size_t index) {
    while (index > funclet + 1 && frames[index].method)
        index--;
    return index == funclet + 1 && !frames[index].method;
}

static void judge_frames(js_runtime *runtime, const js_thread *thread, js_scanned_frame *frames,
                         size_t count) {
    (void)thread;
    js_peek peek = {.target = runtime->target};
    bool is_unwinding = false;
    for (size_t i = 1; i < count; i++) {
        if (frames[i].method && is_throw_routine(&peek, &frames[i - 1], &frames[i])) {
            is_unwinding |= js_peek_u8(&peek, frames[i - 1].sp + RECORD_PASS) == UNWINDING_PASS;
            if (frames[i].interrupted)
                frames[i].gc_flags = JS_GC_ACTIVE_FRAME | JS_GC_ABORTED;
        }
        frames[i].is_unwinding = is_unwinding;
    }
    js_clr_judge_funclets(frames, count, is_dispatcher);
}

const js_object_ops js_aot_objects = {.describe = describe, .judge_frames = judge_frames};
