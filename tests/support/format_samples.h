/* The small files in tests/fuzz/samples, which tests/formats/make_format_samples.py makes. */
#ifndef TESTS_FORMAT_SAMPLES_H
#define TESTS_FORMAT_SAMPLES_H

#include "support/cursor.h"

/* Release the result with js_file_unmap. A missing sample ends the program. */
js_bytes map_sample(const char *name);

#endif
