/* Reading all of an untrusted file, for the mutation tests and the fuzzers. Each gives how many things it
 * could decode. */
#ifndef TESTS_FORMAT_EXERCISE_H
#define TESTS_FORMAT_EXERCISE_H

#include "runtime/precompiled.h"

size_t exercise_symbols(js_bytes file);
/* Names, the embedded symbols and the ReadyToRun code. The file is read once as it is, and once from the
 * memory of a target. */
size_t exercise_assembly(js_bytes file);

/* A target whose only memory is a PE file's sections, mapped at the base, or the file as it is. */
typedef struct loaded_file {
    js_bytes file;
    js_pe_layout layout;
    uint64_t base;
    uint64_t hole; /* the address of a page that cannot be read, or 0 */
    size_t bytes_read;
} loaded_file;

js_target *loaded_file_target(loaded_file *loaded);

#endif
