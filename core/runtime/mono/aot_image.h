/* The AOT images that the runtime has loaded. A method enters a domain's table only once the runtime has had
 * to unwind it, so they are read from the image's own tables. */
#ifndef JS_RUNTIME_MONO_AOT_IMAGE_H
#define JS_RUNTIME_MONO_AOT_IMAGE_H

#include "runtime/mono/memory.h"

typedef struct js_mono_aot_start {
    uint32_t offset, index;
} js_mono_aot_start;

typedef struct js_mono_aot_image {
    js_mono *mono;
    uint64_t image; /* the assembly's MonoImage */
    uint64_t code;
    uint32_t code_size;

    /* The rest is read when first needed. */
    uint64_t module, header;
    js_mono_window records, extras;
    bool is_indexed;
    JS_VECTOR(js_mono_aot_start) starts; /* ascending */
} js_mono_aot_image;

/* Appends to mono->aot_images. */
bool js_mono_aot_enumerate(js_mono *mono, js_error *error);
void js_mono_aot_destroy(js_mono_aot_image *image);

/* NULL outside every image's code. The list must be up to date. */
js_mono_aot_image *js_mono_aot_image_at(js_mono *mono, uint64_t address);
js_mono_aot_image *js_mono_aot_image_of(const js_method *method);
bool js_mono_aot_is_plt(js_mono *mono, uint64_t address);

bool js_mono_aot_find(js_mono_aot_image *image, uint64_t address, js_code *code, js_error *error);
bool js_mono_aot_list(js_mono_aot_image *image, js_code_visitor *visit, void *context, js_error *error);

/* A method's record, with the bytes that it points into. */
typedef struct js_mono_aot_record {
    js_mono_aot_method fields;
    js_mono_clauses clauses;
    js_mono_window window;
} js_mono_aot_record;

void js_mono_aot_record_deinit(js_mono_aot_record *record);
#define JS_AUTO_MONO_AOT_RECORD JS_CLEANUP(js_mono_aot_record_deinit) js_mono_aot_record

bool js_mono_aot_record_read(const js_method *method, js_mono_aot_record *record, js_error *error);
bool js_mono_aot_rules(js_method *method, js_error *error);

/* Generic instances and wrappers come after the assembly's own methods. This is the MonoMethod of one that
 * the runtime has looked up, and otherwise 0. */
uint64_t js_mono_aot_extra_method(js_mono_aot_image *image, uint32_t index);
/* What the image itself says of any method. */
js_mono_reference js_mono_aot_identify(js_mono_aot_image *image, uint32_t index);
/* The MonoImage that a reference means, or 0 if the runtime has not needed it yet. */
uint64_t js_mono_aot_referenced_image(const js_mono_aot_image *image, js_mono_reference reference);

#endif
