#include "snapshot_exercise.h"

#include "command/asmdiff/report.h"
#include "runtime/snapshot_format.h"

#include <zstd.h>

bool decode_snapshot_contents(js_bytes contents, js_snapshot *snapshot, js_error *error) {
    JS_AUTO_BUFFER file = {0};
    js_buffer_put(&file, JS_SNAPSHOT_MAGIC);
    js_buffer_integer(&file, JS_SNAPSHOT_VERSION, sizeof(uint32_t));
    size_t start = file.size, room = ZSTD_compressBound(contents.size);
    void *frame = js_buffer_extend(&file, room);
    js_buffer_truncate(&file, start + ZSTD_compress(frame, room, contents.data, contents.size, 1));
    return js_snapshot_decode(js_buffer_bytes(&file), snapshot, error);
}

bool exercise_reports(const js_snapshot *a, const js_snapshot *b) {
    js_output out = {.held = true};
    bool done = true;
    for (size_t reruns = 0; reruns <= 1 && done; reruns++) {
        JS_CLEANUP(js_diff_deinit)
        js_diff diff = {.sides = {a, b}, .labels = {"a", "b"}, .reruns = b, .rerun_count = reruns};
        js_report report = {.diff = &diff, .is_detailed = true, .top = 1, .style.context = 1, .width = 80};
        done = js_diff_run(&diff, NULL) && js_report_text(&report, &out, NULL) &&
               js_report_json(&report, &out, NULL) && js_report_html(&report, &out, NULL) &&
               js_report_markdown(&report, &out, NULL) && !out.pending.failed;
    }
    js_buffer_deinit(&out.pending);
    return done;
}
