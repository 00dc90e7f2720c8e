/* A module's bytes as its file has them, by their addresses in the target, and the table by which exceptions
 * find its functions. Reading them costs no copy and no round trip. */
#ifndef JS_TARGET_MODULE_IMAGE_H
#define JS_TARGET_MODULE_IMAGE_H

#include "target/native.h"

enum { JS_IMAGE_SEGMENT_LIMIT = 16 };

typedef struct js_image_segment {
    uint64_t start, size;
    js_bytes stored; /* the rest starts as zeros */
    bool is_writable, is_executable;
} js_image_segment;

/* It lasts as long as the target, and needs no closing. */
typedef struct js_module_image {
    uint64_t bias;
    js_image_segment segments[JS_IMAGE_SEGMENT_LIMIT];
    size_t segment_count;
    uint64_t function_table;
    js_bytes function_rows;
    size_t function_count;
} js_module_image;

bool js_module_image_open(js_target *target, const js_module *module, js_module_image *image,
                          js_error *error);
const js_image_segment *js_module_segment(const js_module_image *image, uint64_t address);
/* From `address` to the end of what its segment stores; empty if that is nothing. */
js_bytes js_module_bytes(const js_module_image *image, uint64_t address);

typedef struct js_function_entry {
    size_t index; /* functions are in ascending order */
    uint64_t start;
    uint32_t size;
    uint64_t own_data; /* its language's data if it has no personality routine to read them, else 0 */
} js_function_entry;

bool js_module_function(const js_module_image *image, size_t index, js_function_entry *function);
/* The last function that starts at or before `address`, and the one that contains it. */
bool js_module_function_before(const js_module_image *image, uint64_t address, js_function_entry *function);
bool js_module_function_at(const js_module_image *image, uint64_t address, js_function_entry *function);

/* The same in one step, for a single look-up. */
bool js_module_function_bounds(js_target *target, const js_module *module, uint64_t address, uint64_t *start,
                               uint64_t *size);

#endif
