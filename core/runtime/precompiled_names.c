/* What the addresses in a ReadyToRun image's code stand for. */
#include "runtime/precompiled.h"

enum { FIELD_RVA_ADDRESS, FIELD_RVA_FIELD };
enum { CLASS_LAYOUT_SIZE = 1, CLASS_LAYOUT_TYPE };

static int compare_fields(const void *a, const void *b) {
    const js_data_field *left = a, *right = b;
    return left->rva != right->rva ? JS_COMPARE(left->rva, right->rva)
                                   : JS_COMPARE(left->token, right->token);
}

static void index_data_fields(js_precompiled *image, js_metadata *metadata) {
    image->has_data_fields = true;
    for (uint32_t row = 1; row <= js_metadata_rows(metadata, JS_TABLE_FIELD_RVA); row++) {
        uint32_t token = js_token(JS_TABLE_FIELD_RVA, row);
        js_data_field field = {js_metadata_get(metadata, token, FIELD_RVA_ADDRESS),
                               js_metadata_get(metadata, token, FIELD_RVA_FIELD)};
        if (!js_metadata_check(metadata, NULL) || !js_vector_push(&image->data_fields, field))
            break;
    }
    js_vector_sort(&image->data_fields, compare_fields);
}

/* A field with initial data is a primitive, or a structure that is nothing but a size. */
static uint32_t data_size(js_metadata *metadata, uint32_t field) {
    static const uint8_t primitive_sizes[] = {[0x02] = 1, 2, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    js_cursor signature = js_cursor_at(js_metadata_blob(metadata, field, JS_FIELD_SIGNATURE), 1);
    unsigned element = js_cursor_u8(&signature);
    uint32_t size = element < JS_COUNT(primitive_sizes) ? primitive_sizes[element] : 0;
    if (element == JS_ELEMENT_VALUE_TYPE) {
        uint32_t type = js_cursor_type_token(&signature);
        js_rows rows = js_metadata_find(metadata, JS_TABLE_CLASS_LAYOUT, CLASS_LAYOUT_TYPE, type);
        if (rows.first < rows.end)
            size = js_metadata_get(metadata, js_token(JS_TABLE_CLASS_LAYOUT, rows.first), CLASS_LAYOUT_SIZE);
    }
    return js_metadata_check(metadata, NULL) ? JS_MAX(size, 1) : 1;
}

static const js_data_field *data_field_at(js_precompiled *image, uint32_t rva, js_metadata **metadata) {
    js_assembly *own = image->r2r.is_composite ? NULL : js_precompiled_assembly(image, 0, NULL);
    if (!own)
        return NULL;
    *metadata = &own->metadata;
    if (!image->has_data_fields)
        index_data_fields(image, *metadata);
    size_t low = 0, high = image->data_fields.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (image->data_fields.items[middle].rva <= rva)
            low = middle + 1;
        else
            high = middle;
    }
    const js_data_field *field = low ? &image->data_fields.items[low - 1] : NULL;
    return field && rva - field->rva < data_size(*metadata, field->token) ? field : NULL;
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

js_referent_kind js_precompiled_name(js_precompiled *image, uint64_t address, js_buffer *name) {
    if (address - image->base >= image->pe.image_size)
        return JS_REFERENT_UNKNOWN;
    uint32_t rva = address - image->base, signature;
    if (js_r2r_cell_signature(&image->r2r, rva, &signature, NULL))
        return name_cell(image, signature, name);
    js_metadata *metadata;
    const js_data_field *field = data_field_at(image, rva, &metadata);
    if (!field || !js_name_member(metadata, field->token, NULL, name, NULL))
        return JS_REFERENT_UNKNOWN;
    if (rva != field->rva)
        js_buffer_printf(name, "+%#x", rva - field->rva);
    return JS_REFERENT_STATIC;
}

bool js_precompiled_is_constant(js_precompiled *image, uint64_t address) {
    if (address - image->base >= image->pe.image_size)
        return false;
    uint32_t rva = address - image->base, signature;
    js_error cell, code;
    js_r2r_body body;
    js_metadata *metadata;
    return !js_r2r_cell_signature(&image->r2r, rva, &signature, &cell) && cell.status == JS_NOT_FOUND &&
           !js_r2r_find_body(&image->r2r, rva, &body, &code) && code.status == JS_NOT_FOUND &&
           !data_field_at(image, rva, &metadata);
}
