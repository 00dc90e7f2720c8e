/* What a debugger's formatters need to show the managed values that DWARF cannot describe. Each function
 * writes terminated, printable text, cut short if `size` is too small. */
#ifndef JITSCOPE_VALUES_H
#define JITSCOPE_VALUES_H

#include "jitscope/debugger.h"

enum { JS_DECIMAL_SIZE = 16, JS_VALUE_BYTES_PER_UNIT = 12 };

/* A quoted string of `count` UTF-16 units. */
JS_API void js_value_string(const void *units, size_t count, char *text, size_t size);
/* False if the bytes are no System.Decimal. */
JS_API bool js_value_decimal(const uint8_t bytes[JS_DECIMAL_SIZE], char *text, size_t size);
/* What a variable of type `object` refers to: a string's text, or else the object's type in brackets. False
 * if the address is not known to be an object's. */
JS_API bool js_inferior_describe_object(js_inferior *inferior, uint64_t address, char *text, size_t size);
/* Whether text can go to a terminal as it is. It may have been cut within a character, as a thread's name is.
 */
JS_API bool js_value_is_printable(const char *text);

#endif
