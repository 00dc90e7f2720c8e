#include "target/proc_status.h"

#include "support/cleanup.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

void js_proc_read(int tid, const char *name, js_buffer *contents) {
    char chunk[4096];
    snprintf(chunk, sizeof chunk, "/proc/%d/%s", tid, name);
    JS_AUTO_CLOSE int file = open(chunk, O_RDONLY | O_CLOEXEC);
    for (ssize_t size; file >= 0 && (size = read(file, chunk, sizeof chunk)) > 0;)
        js_buffer_append(contents, chunk, size);
}

/* The kernel escapes a line break in the thread's name, so that cannot pass for a field. */
static const char *read_field(int tid, const char *field, js_buffer *status) {
    char label[32];
    snprintf(label, sizeof label, "\n%s:\t", field);
    js_proc_read(tid, "status", status);
    const char *line = strstr(js_buffer_text(status), label);
    return line ? line + strlen(label) : "";
}

uint64_t js_proc_status_number(int tid, const char *field, int base) {
    JS_AUTO_BUFFER status = {0};
    return strtoull(read_field(tid, field, &status), NULL, base);
}

bool js_thread_is_exiting(int tid) {
    JS_AUTO_BUFFER status = {0};
    char state = *read_field(tid, "State", &status);
    return (state == '\0' && !status.failed) || state == 'Z' || state == 'X';
}
