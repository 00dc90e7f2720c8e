/* A file that is read piece by piece over a long debugging session. Its owner may rebuild the program
 * meanwhile, and a mapping of a file that shrank would kill the debugger with SIGBUS. */
#ifndef JS_RUNTIME_STEADY_FILE_H
#define JS_RUNTIME_STEADY_FILE_H

#include "format/lazy_bytes.h"
#include "target/target.h"

#include <time.h>

typedef struct js_steady_file {
    int descriptor;
    uint64_t size;
    struct timespec modified;
} js_steady_file;

/* `path` is as the target, which may be NULL, knows it. Close the file even if this fails. */
bool js_steady_open(js_steady_file *file, js_target *target, const char *path, js_error *error);
void js_steady_close(js_steady_file *file);

/* Gives zeros past the end, and JS_MISMATCH once the file has been written to. */
bool js_steady_read(void *file, uint64_t offset, void *buffer, size_t size, js_error *error);

#endif
