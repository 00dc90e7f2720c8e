#ifndef JS_SUPPORT_INFLATE_H
#define JS_SUPPORT_INFLATE_H

#include "support/cursor.h"

/* No deflated stream grows by more than this. */
enum { JS_INFLATE_RATIO = 1032 };

/* Expands a raw deflate stream, which must give exactly `size` bytes. `what` is named in the error. */
bool js_inflate(js_bytes deflated, void *output, size_t size, const char *what, js_error *error);

#endif
