/* A libFuzzer entry point for .NET's unwind records for x86-64 and arm64. The code that a record describes
 * follows it. */
#include "format/arm64_unwind.h"

enum { FUNCLET_OFFSET = 0x40 };

/* The stepper searches the rows, and indexes registers by what they say. */
static void check_rows(const js_rule_rows *rows, const js_cpu *cpu) {
    if (!rows->count || rows->items[0].offset != FUNCLET_OFFSET)
        abort();
    for (size_t i = 0; i < rows->count; i++) {
        const js_rule *rule = &rows->items[i].rule;
        if ((i && rows->items[i].offset <= rows->items[i - 1].offset) ||
            rule->cfa.base >= cpu->register_count || rule->save_count > JS_RULE_SAVE_LIMIT)
            abort();
        for (size_t save = 0; save < rule->save_count; save++)
            if (rule->saves[save].number >= cpu->register_count)
                abort();
    }
}

static void exercise_x64(js_bytes input) {
    JS_AUTO_FREE js_rule_rows rows = {0};
    js_cursor rest = js_cursor_at(input, input.size >= 4 ? js_windows_unwind_size(input.data) : 0);
    js_bytes code = js_cursor_take(&rest, js_cursor_remaining(&rest));
    js_error error;
    if (js_windows_unwind_rows(input, code, FUNCLET_OFFSET, &rows, &error))
        check_rows(&rows, &js_cpu_x64);
}

/* The input begins with the entry's word. */
static void exercise_arm64(js_bytes input) {
    JS_AUTO_FREE js_rule_rows rows = {0};
    js_cursor rest = js_cursor_at(input, 0);
    js_arm64_unwind unwind = {.entry = js_cursor_u32(&rest)};
    if (!js_arm64_unwind_is_packed(unwind.entry)) {
        js_cursor header = rest;
        size_t size = js_arm64_unwind_size(js_cursor_take(&header, JS_ARM64_UNWIND_HEADER));
        unwind.record = js_cursor_take(&rest, JS_MIN(size, js_cursor_remaining(&rest)));
    }
    js_arm64_function_size(unwind);
    js_arm64_is_fragment(unwind);
    js_error error;
    if (js_arm64_unwind_rows(unwind, js_cursor_take(&rest, js_cursor_remaining(&rest)), FUNCLET_OFFSET, &rows,
                             &error))
        check_rows(&rows, &js_cpu_arm64);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    exercise_x64((js_bytes){data, size});
    exercise_arm64((js_bytes){data, size});
    return 0;
}
