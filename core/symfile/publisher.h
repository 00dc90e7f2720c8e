/* Keeps a debugger supplied with symbol files for the methods on its stacks, and takes back those of code
 * that is gone. Files cost a debugger far more than methods do, so methods go in batches. */
#ifndef JS_SYMFILE_PUBLISHER_H
#define JS_SYMFILE_PUBLISHER_H

#include "symfile/bridges.h"
#include "symfile/delivery.h"
#include "symfile/survey.h"

typedef struct js_batch {
    js_delivered file;
    js_methods methods;
    js_extents bridges;
    js_awaited awaited;
} js_batch;

/* A zeroed publisher whose courier has a host is empty. */
typedef struct js_publisher {
    js_courier courier;
    JS_VECTOR(js_batch) batches;
    js_map published; /* the methods of those batches, by start */
    js_map kept;      /* what breakpoints and steps need, whatever is on the stacks, by start */
    js_batch special;
    js_delivered stand_in;
    uint64_t special_digest;
} js_publisher;

/* From the next update on, the debugger has this method for as long as it exists, and under `alias` too
 * unless that is NULL. */
bool js_publisher_keep(js_publisher *publisher, js_method *method, const char *alias, js_error *error);
/* The published method that holds the address, or NULL. */
js_method *js_publisher_method_at(const js_publisher *publisher, uint64_t address);
bool js_publisher_update(js_publisher *publisher, js_runtime *runtime, js_survey *survey, js_error *error);
/* Whether a method was found to be gone only after it was published, so that it must not be freed yet. */
bool js_publisher_has_departed(const js_publisher *publisher);
/* Takes back every file. */
void js_publisher_clear(js_publisher *publisher);

#endif
