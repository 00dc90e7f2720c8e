/* The elements of ECMA-335's signatures, which the runtimes also use to tell their types apart. */
#ifndef JS_FORMAT_ELEMENTS_H
#define JS_FORMAT_ELEMENTS_H

#include "support/cursor.h"

enum {
    JS_ELEMENT_CHAR = 0x03,
    JS_ELEMENT_INT = 0x08,
    JS_ELEMENT_STRING = 0x0e,
    JS_ELEMENT_POINTER = 0x0f,
    JS_ELEMENT_BY_REFERENCE = 0x10,
    JS_ELEMENT_VALUE_TYPE = 0x11,
    JS_ELEMENT_CLASS = 0x12,
    JS_ELEMENT_TYPE_PARAMETER = 0x13,
    JS_ELEMENT_ARRAY = 0x14,
    JS_ELEMENT_INSTANCE = 0x15,
    JS_ELEMENT_TYPED_REFERENCE = 0x16,
    JS_ELEMENT_FUNCTION_POINTER = 0x1b,
    JS_ELEMENT_OBJECT = 0x1c,
    JS_ELEMENT_VECTOR = 0x1d,
    JS_ELEMENT_METHOD_PARAMETER = 0x1e,
    JS_ELEMENT_REQUIRED_MODIFIER = 0x1f,
    JS_ELEMENT_OPTIONAL_MODIFIER = 0x20,
    JS_ELEMENT_SENTINEL = 0x41,
    JS_ELEMENT_PINNED = 0x45,
    /* ReadyToRun's additions. */
    JS_ELEMENT_PARAMETER_ROW = 0x3b,
    JS_ELEMENT_NATIVE_VALUE_TYPE = 0x3d,
    JS_ELEMENT_CANON = 0x3e,
    JS_ELEMENT_MODULE = 0x3f,
};

enum { JS_RANK_LIMIT = 32 };

/* Of a bool, a char or a number whose size is the same on every CPU; else 0. */
unsigned js_element_size(unsigned element);

/* Reads the shape that follows an array's element type, and gives its rank. */
uint32_t js_cursor_array_shape(js_cursor *signature);

typedef struct js_method_shape {
    uint32_t parameter_count;
    bool has_this; /* which is not among the parameters */
} js_method_shape;

/* Reads a method's signature as far as the type of its result, which the parameters' types follow. */
js_method_shape js_cursor_method_shape(js_cursor *signature);

#endif
