#include "gc_exercise.h"

#include "command/gcinfo/table.h"
#include "runtime/gc_table.h"

static void insist(bool condition) {
    if (!condition)
        abort();
}

typedef struct comparison {
    const js_gc_info *info;
    uint64_t *live;
} comparison;

static bool compare_span(void *context, js_gc_range span, const uint64_t *live, js_error *error) {
    const comparison *state = context;
    const uint32_t offsets[] = {span.start, span.end - 1};
    for (size_t i = 0; i < JS_COUNT(offsets); i++) {
        js_gc_query query = {offsets[i],
                             JS_GC_ACTIVE_FRAME | JS_GC_ABORTED | JS_GC_SCRATCH | JS_GC_NO_UNTRACKED, NULL};
        js_gc_position position;
        insist(js_gc_live_slots(state->info, &query, state->live, &position, error));
        insist(position == JS_GC_IN_RANGE);
        insist(memcmp(live, state->live, state->info->set_words * sizeof *live) == 0);
    }
    return true;
}

static void discard(void *context, const char *text, size_t size) {
    (void)context, (void)text, (void)size;
}

bool gc_exercise(const uint8_t *bytes, size_t size, unsigned format, js_gc_arch arch) {
    js_error error = {0};
    JS_AUTO_GC_INFO *info = js_gc_decode(bytes, size, format, arch, &error);
    if (!info) {
        insist(error.status == JS_UNSUPPORTED || error.status == JS_LIMIT ||
               strstr(error.message, " at bit "));
        return false;
    }
    uint32_t length;
    insist(js_gc_code_length(bytes, JS_MIN(size, JS_GC_CODE_LENGTH_BYTES), format, arch, &length, &error));
    insist(length == info->header.code_length && info->size <= size);

    JS_AUTO_FREE uint64_t *live = calloc(info->set_words, sizeof *live);
    insist(live);
    js_gc_position position;
    js_gc_live_slots(info, &(js_gc_query){.offset = length / 2}, live, &position, &error);
    bool is_sound = js_gc_visit_spans(info, compare_span, &(comparison){info, live}, &error);

    js_output out = {.write = discard};
    insist(js_gc_print_table(&out, info, NULL, &error) == is_sound);
    insist(js_gc_print_table_json(&out, info, &error) == is_sound);
    js_buffer_deinit(&out.pending);
    return is_sound;
}
