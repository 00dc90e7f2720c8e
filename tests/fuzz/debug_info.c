/* A libFuzzer entry point for CoreCLR's IL maps and variable tables, in each of their formats. */
#include "format/clr_debug_info.h"

static void exercise(js_bytes input, js_clr_debug_format format) {
    JS_AUTO_FREE js_clr_boundaries boundaries = {0};
    JS_AUTO_FREE js_clr_variables variables = {0};
    js_clr_debug_parts parts;
    js_error error;
    js_clr_debug_header(input, format, &parts, &error);
    js_clr_debug_map(input, format, &boundaries, &error);
    js_clr_debug_variables(input, format, &variables, &error);
    /* No count in the input may stand for more records than it has room for. */
    if (boundaries.count > 2 * input.size + 1 || variables.count > input.size + 1)
        abort();
    for (size_t i = 0; i < variables.count; i++)
        if (variables.items[i].location > JS_CLR_ELSEWHERE)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (js_clr_debug_format format = JS_CLR_DEBUG_8; format <= JS_CLR_DEBUG_11; format++)
        exercise((js_bytes){data, size}, format);
    return 0;
}
