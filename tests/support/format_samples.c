#include "format_samples.h"

#include "support/buffer.h"
#include "support/file.h"

#include <stdio.h>

js_bytes map_sample(const char *name) {
    JS_AUTO_BUFFER path = {0};
    js_buffer_printf(&path, "%s/fuzz/samples/%s", JITSCOPE_TESTS_DIR, name);
    js_bytes contents;
    js_error error;
    if (!js_file_map(js_buffer_text(&path), &contents, &error)) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    return contents;
}
