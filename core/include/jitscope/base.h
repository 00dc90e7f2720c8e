/* What every part of the public API shares. A function that can fail returns false or NULL and fills in
 * the js_error that its caller passed last. */
#ifndef JITSCOPE_BASE_H
#define JITSCOPE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define JS_API extern "C" __attribute__((visibility("default")))
#else
#define JS_API __attribute__((visibility("default")))
#endif

typedef enum js_status {
    JS_OK,
    JS_NOT_FOUND,   /* the input is sound but has no such thing */
    JS_UNREADABLE,  /* target memory is missing */
    JS_CORRUPT,     /* the input contradicts its format */
    JS_MISMATCH,    /* a file belongs to another build */
    JS_UNSUPPORTED, /* a version or feature that jitscope does not know */
    JS_LIMIT,       /* past a documented limit */
    JS_NO_MEMORY,
    JS_SYSTEM, /* a system call failed */
    JS_USAGE,
} js_status;

typedef struct js_error {
    js_status status;
    char message[508];
} js_error;

JS_API const char *js_version(void);

#endif
