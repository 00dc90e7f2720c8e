#include "mono_exercise.h"

#include "format/mono_aot.h"
#include "format/mono_unwind.h"

enum { CODE_SIZE = 200, EPILOG_SIZE = 20 };

static bool exercise_unwind(const js_cpu *cpu, js_bytes bytes) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    js_rule_table table;
    /* The first half is the program on arm64, and the second its code. */
    size_t half = cpu == &js_cpu_arm64 ? JS_MIN(bytes.size / 2, (size_t)CODE_SIZE) : 0;
    js_mono_unwind_program program = {{bytes.data, bytes.size - half},
                                      CODE_SIZE,
                                      EPILOG_SIZE,
                                      cpu,
                                      {half ? bytes.data + bytes.size - half : NULL, half}};
    if (!js_mono_unwind_decode(program, &arena, &table, NULL))
        return false;
    if (table.rows[0].offset != 0 || table.rows[table.count - 1].offset >= CODE_SIZE)
        abort();
    for (size_t i = 1; i < table.count; i++)
        if (table.rows[i].offset <= table.rows[i - 1].offset)
            abort();
    return true;
}

unsigned mono_exercise(js_bytes bytes) {
    JS_CLEANUP(js_mono_map_deinit) js_mono_map map = {0};
    JS_AUTO_FREE js_mono_clauses clauses = {0};
    js_mono_aot_method method;
    uint32_t index = bytes.size ? bytes.data[bytes.size - 1] : 0, offset;
    int64_t distance;
    js_mono_unwind_has_preamble(&js_cpu_x64, bytes);
    js_mono_aot_code_size(bytes);
    return exercise_unwind(&js_cpu_x64, bytes) + exercise_unwind(&js_cpu_arm64, bytes) +
           js_mono_map_from_debug_record(bytes, &map, NULL) + js_mono_map_from_aot_record(bytes, &map, NULL) +
           js_mono_map_from_sequence_points((js_mono_sequence_points){bytes, index % 2}, &map, NULL) +
           js_mono_aot_decode_method(bytes, &method, &clauses, NULL) +
           js_mono_aot_blob_offset(bytes, index, &offset, NULL) +
           js_mono_aot_extra_offset(bytes, index, &offset, NULL) +
           js_mono_aot_method_offset(&js_cpu_x64, bytes, index, &distance, NULL) +
           js_mono_aot_method_offset(&js_cpu_arm64, bytes, index, &distance, NULL) +
           (js_mono_aot_reference(bytes).kind != JS_MONO_REFERENCE_OTHER);
}
