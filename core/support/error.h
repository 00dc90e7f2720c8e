/* Reporting failure. Each function here returns false, so that `return js_fail(...)` ends a function.
 * The error may be NULL where the caller does not care for the cause. */
#ifndef JS_SUPPORT_ERROR_H
#define JS_SUPPORT_ERROR_H

#include "jitscope/base.h"

#include <inttypes.h>

#define JS_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define JS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

void js_error_set(js_error *error, js_status status, const char *format, ...) JS_PRINTF(3);
void js_error_set_errno(js_error *error, const char *format, ...) JS_PRINTF(2);
void js_error_prefix(js_error *error, const char *format, ...) JS_PRINTF(2);

/* Macros over this function let the compiler and the analyzer see the result. */
static inline bool js_failed(void) {
    return false;
}

#define js_fail(error, status, ...) (js_error_set(error, status, __VA_ARGS__), js_failed())
#define js_fail_memory(error) js_fail(error, JS_NO_MEMORY, "out of memory")
/* "MESSAGE: what errno says" */
#define js_fail_errno(error, ...) (js_error_set_errno(error, __VA_ARGS__), js_failed())
/* "CONTEXT: the message so far", keeping the status */
#define js_fail_within(error, ...) (js_error_prefix(error, __VA_ARGS__), js_failed())

/* Passes on a failure that was caught in a local error. */
static inline bool js_fail_as(js_error *error, const js_error *cause) {
    if (error)
        *error = *cause;
    return false;
}

#endif
