/* usage: repeat_snapshot SNAPSHOT COUNT OUTPUT
 *
 * Writes a snapshot that has each method COUNT times, under as many names. */
#include "runtime/snapshot.h"
#include "support/file.h"

#include <stdio.h>

static bool repeat(js_snapshot *snapshot, long times, js_error *error) {
    size_t count = snapshot->bodies.count;
    for (long copy = 1; copy < times; copy++) {
        for (size_t i = 0; i < count; i++) {
            js_body body = snapshot->bodies.items[i];
            body.identity.name = js_arena_format(&snapshot->arena, "Copy%ld.%s", copy, body.identity.name);
            if (!body.identity.name || !js_vector_push(&snapshot->bodies, body))
                return js_fail_memory(error);
        }
    }
    return true;
}

int main(int count, char **arguments) {
    JS_AUTO_SNAPSHOT snapshot = {0};
    JS_AUTO_BUFFER file = {0};
    js_error error = {.message = "usage: repeat_snapshot SNAPSHOT COUNT OUTPUT"};
    if (count == 4 && js_snapshot_load(arguments[1], &snapshot, &error) &&
        repeat(&snapshot, strtol(arguments[2], NULL, 10), &error) &&
        js_snapshot_encode(&snapshot, &file, &error) &&
        js_file_replace(arguments[3], js_buffer_bytes(&file), &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 2;
}
