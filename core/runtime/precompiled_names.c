/* What the addresses in a ReadyToRun image's code stand for. */
#include "runtime/precompiled.h"

static bool name_data(js_precompiled *image, uint32_t rva, js_buffer *name) {
    js_assembly *own = image->r2r.is_composite ? NULL : js_precompiled_assembly(image, 0, NULL);
    return own && js_assembly_name_data(own, rva, name);
}

static js_referent_kind name_cell(js_precompiled *image, uint32_t signature_rva, js_buffer *name) {
    static const js_referent_kind kinds[] = {
        [JS_CELL_METHOD] = JS_REFERENT_METHOD, [JS_CELL_HELPER] = JS_REFERENT_HELPER,
        [JS_CELL_TYPE] = JS_REFERENT_TYPE,     [JS_CELL_STRING] = JS_REFERENT_STRING,
        [JS_CELL_STATIC] = JS_REFERENT_STATIC, [JS_CELL_HANDLE] = JS_REFERENT_HANDLE,
    };
    js_speller speller;
    js_cursor signature;
    js_bytes string = {0};
    if (!js_precompiled_spell(image, signature_rva, &speller, &signature, name, NULL))
        return JS_REFERENT_UNKNOWN;
    js_r2r_cell_kind kind = js_r2r_spell_cell(&speller, &signature, &string);
    if (!js_speller_finish(&speller, NULL))
        return JS_REFERENT_UNKNOWN;
    if (kind == JS_CELL_STRING)
        js_referent_quote(name, string.data, string.size / 2);
    return kinds[kind];
}

/* From .NET 11, an async method has a record for each await, which begins with the code that resumes it. */
static bool is_resumption_record(js_precompiled *image, uint32_t rva) {
    js_bytes word;
    js_r2r_body body;
    if (image->r2r.debug_format < JS_CLR_DEBUG_11 || rva % sizeof(uint64_t) ||
        !js_pe_read(&image->pe, (js_pe_range){rva, sizeof(uint64_t)}, "a constant", &word, NULL))
        return false;
    uint64_t code = js_le64(word.data) - image->base;
    return code < image->pe.image_size && js_r2r_find_body(&image->r2r, code, &body, NULL) &&
           body.rva == code;
}

js_referent_kind js_precompiled_name(js_precompiled *image, uint64_t address, js_buffer *name) {
    if (address - image->base >= image->pe.image_size)
        return JS_REFERENT_UNKNOWN;
    uint32_t rva = address - image->base, signature;
    if (js_r2r_cell_signature(&image->r2r, rva, &signature, NULL))
        return name_cell(image, signature, name);
    if (name_data(image, rva, name))
        return JS_REFERENT_STATIC;
    if (!is_resumption_record(image, rva))
        return JS_REFERENT_UNKNOWN;
    js_buffer_put(name, "async resumption");
    return JS_REFERENT_HANDLE;
}

bool js_precompiled_is_constant(js_precompiled *image, uint64_t address) {
    if (address - image->base >= image->pe.image_size)
        return false;
    uint32_t rva = address - image->base, signature;
    js_error cell, code;
    js_r2r_body body;
    return !js_r2r_cell_signature(&image->r2r, rva, &signature, &cell) && cell.status == JS_NOT_FOUND &&
           !js_r2r_find_body(&image->r2r, rva, &body, &code) && code.status == JS_NOT_FOUND &&
           !name_data(image, rva, NULL) && !is_resumption_record(image, rva);
}
