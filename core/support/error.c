#include "support/error.h"

#include "support/shortage.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static JS_PRINTF(3) void append(js_error *error, size_t used, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}

void js_error_set(js_error *error, js_status status, const char *format, ...) {
    if (status == JS_NO_MEMORY)
        js_shortage_record();
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void js_error_set_errno(js_error *error, const char *format, ...) {
    int number = errno;
    if (number == ENOMEM)
        js_shortage_record();
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append(error, strlen(error->message), ": %s", strerror(number));
    error->status = number == ENOENT ? JS_NOT_FOUND : number == ENOMEM ? JS_NO_MEMORY : JS_SYSTEM;
}

void js_error_prefix(js_error *error, const char *format, ...) {
    if (!error)
        return;
    js_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append(error, strlen(error->message), ": %s", cause.message);
}
