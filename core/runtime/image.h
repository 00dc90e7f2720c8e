/* A ReadyToRun or NativeAOT file as a target and a runtime: the image lies at its preferred base, with no
 * threads. */
#ifndef JS_RUNTIME_IMAGE_H
#define JS_RUNTIME_IMAGE_H

#include "runtime/precompiled.h"

typedef struct js_image {
    js_target *target;
    js_runtime *runtime;
    js_precompiled *code; /* NULL for NativeAOT */
    js_bytes file;
} js_image;

/* Whether the file starts as a PE image does, or is an ELF file with managed code. False if it cannot be
 * read. */
bool js_is_image_file(const char *path);

/* JS_NOT_FOUND, with the remedy, for an assembly that has only IL. Assemblies that the image takes names
 * from are sought beside it, and the target gets a note for each that is missing. */
js_image *js_image_open(const char *path, js_error *error);
/* Accepts NULL. */
void js_image_close(js_image *image);

static inline void js_image_close_variable(js_image **image) {
    js_image_close(*image);
}
#define JS_AUTO_IMAGE JS_CLEANUP(js_image_close_variable) js_image

#endif
