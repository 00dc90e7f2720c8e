#ifndef JS_SUPPORT_RANGE_H
#define JS_SUPPORT_RANGE_H

#include <stdint.h>

/* From `start` to just before `end`. */
typedef struct js_address_range {
    uint64_t start, end;
} js_address_range;

#endif
