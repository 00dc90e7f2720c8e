/* ReadyToRun images that the runtime has loaded. */
#include "runtime/coreclr/code.h"

#include "runtime/coreclr/modules.h"

enum { INFO_MODULE = 0, INFO_COMPOSITE = 40 };

typedef struct known_image {
    uint64_t module, fingerprint;
    js_precompiled *image;
} known_image;

static uint64_t fingerprint_of(js_coreclr *clr, const js_coreclr_section *section) {
    bool may_unload = section->flags & JS_SECTION_COLLECTIBLE;
    return may_unload ? js_coreclr_module_fingerprint(clr, section->module) : 0;
}

js_precompiled *js_coreclr_image(js_coreclr *clr, const js_coreclr_section *section, js_error *error) {
    known_image *known = js_map_get(&clr->images, section->begin);
    uint64_t fingerprint = fingerprint_of(clr, section);
    if (known && known->module == section->module && known->fingerprint == fingerprint)
        return known->image;
    js_error failure;
    const js_assembly *assembly = js_coreclr_assembly(clr, section->module, &failure);
    if (!assembly && failure.status == JS_MISMATCH) {
        js_fail_as(error, &failure);
        return NULL;
    }
    js_precompiled *image =
        js_precompiled_open(clr->target, section->begin, assembly ? assembly->path : NULL, error);
    if (!image)
        return NULL;
    image->open_loaded = js_coreclr_open_loaded;
    image->context = clr;
    known = js_arena_copy(&clr->arena, &(known_image){section->module, fingerprint, image}, 1, sizeof *known);
    if (!known || !js_vector_push(&clr->opened_images, image)) {
        js_precompiled_close(image);
        js_fail_memory(error);
        return NULL;
    }
    js_map_put(&clr->images, section->begin, known);
    return image;
}

/* The runtime's hash map has buckets of four keys and four values, and uses double hashing. It stores a
 * pointer shifted right, and marks a bucket that overflowed in its first value. */
static uint64_t find_in_map(js_peek *peek, uint64_t map, uint64_t key) {
    enum {
        MAP_BUCKETS = 16,
        BUCKET_SIZE = 64,
        SLOTS = 4,
        VALUES = 32,
        OVERFLOW_BIT = 63,
        PROBE_LIMIT = 1024
    };
    uint64_t buckets = js_peek_u64(peek, map + MAP_BUCKETS);
    uint32_t size = buckets ? js_peek_u32(peek, buckets) : 0, seed = (uint32_t)(key >> 2);
    if (size < 2)
        return 0;
    uint32_t increment = 1 + ((uint32_t)(key >> 5) + 1) % (size - 1);
    for (unsigned probe = 0; probe < PROBE_LIMIT; probe++, seed += increment) {
        uint64_t bucket = buckets + BUCKET_SIZE * (1 + (uint64_t)(seed % size));
        for (uint64_t slot = 0; slot < SLOTS; slot++)
            if (js_peek_u64(peek, bucket + 8 * slot) == key)
                return js_peek_u64(peek, bucket + VALUES + 8 * slot) << 1;
        if (!(js_peek_u64(peek, bucket + VALUES) >> OVERFLOW_BIT))
            break;
    }
    return 0;
}

/* 0 for code that the runtime has not prepared, which is then named from the image alone. */
static uint64_t method_desc_of(js_coreclr *clr, const js_coreclr_section *section, uint64_t entry_point) {
    js_peek peek = {.target = clr->target};
    uint64_t info = js_peek_u64(&peek, section->module + clr->layout.module_ready_to_run);
    if (js_peek_u64(&peek, info + INFO_MODULE) != section->module)
        return 0;
    uint64_t owner = js_peek_u64(&peek, info + INFO_COMPOSITE);
    return find_in_map(&peek, owner + clr->layout.ready_to_run_entry_points, entry_point);
}

static void complete(js_coreclr *clr, const js_coreclr_section *section, js_code *code) {
    code->handle = method_desc_of(clr, section, code->start);
    code->may_unload = section->flags & JS_SECTION_COLLECTIBLE;
    code->private[JS_CODE_BASE] = section->begin;
    code->private[JS_CODE_FINGERPRINT] = fingerprint_of(clr, section);
}

static bool is_import_thunk(const js_precompiled *image, uint64_t address) {
    js_pe_range thunks = js_r2r_section(&image->r2r, JS_R2R_IMPORT_THUNKS);
    return address - image->base - thunks.rva < thunks.size;
}

bool js_coreclr_image_find(js_coreclr *clr, const js_coreclr_section *section, uint64_t address,
                           js_code *code, js_error *error) {
    js_precompiled *image = js_coreclr_image(clr, section, error);
    if (!image)
        return false;
    if (is_import_thunk(image, address)) {
        js_coreclr_stub_code(clr, JS_STUB_IMPORT_THUNK, address, code);
        return true;
    }
    if (!js_precompiled_find(image, address, code, error))
        return false;
    complete(clr, section, code);
    return true;
}

typedef struct listing {
    js_coreclr *clr;
    const js_coreclr_section *section;
    js_code_visitor *visit;
    void *context;
} listing;

static bool visit_completed(void *context, const js_code *found, js_error *error) {
    const listing *self = context;
    js_code code = *found;
    complete(self->clr, self->section, &code);
    return self->visit(self->context, &code, error);
}

bool js_coreclr_image_list(js_coreclr *clr, const js_coreclr_section *section, js_code_visitor *visit,
                           void *context, js_error *error) {
    js_error failure;
    js_precompiled *image = js_coreclr_image(clr, section, &failure);
    if (image)
        return js_precompiled_list(image, clr->runtime->sought, visit_completed,
                                   &(listing){clr, section, visit, context}, error);
    js_target_note(clr->target, "precompiled methods are missing: %s", failure.message);
    return true;
}

static bool find_debug_info(const js_precompiled *image, const js_method *method, js_clr_body *body,
                            js_error *error) {
    js_r2r_body found;
    js_pe_range range;
    if (!js_r2r_find_body(&image->r2r, method->code.start - image->base, &found, error) ||
        !js_r2r_debug_info(&image->r2r, found.function, &range, error))
        return false;
    body->debug_info = image->base + range.rva;
    body->debug_format = image->r2r.debug_format;
    return true;
}

bool js_coreclr_image_decode(js_method *method, js_method_part part, js_error *error) {
    js_coreclr *clr = js_coreclr_of(method->runtime);
    js_coreclr_section section;
    js_precompiled *image = js_coreclr_section_at(clr, method->code.start, &section, error)
                                ? js_coreclr_image(clr, &section, error)
                                : NULL;
    if (!image)
        return false;
    /* The image can name any of its methods, but only after a pass over all of them. */
    bool needs_token = part == JS_PART_IDENTITY || part == JS_PART_LINES || part == JS_PART_VARIABLES;
    if (!needs_token || !method->code.handle)
        return js_precompiled_decode(image, method, part, error);
    js_clr_body body = {0};
    return (part == JS_PART_IDENTITY || find_debug_info(image, method, &body, error)) &&
           js_coreclr_decode_described(method, part, &body, error);
}
