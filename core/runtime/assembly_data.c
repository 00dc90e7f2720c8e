/* The static fields whose initial values lie in an assembly's image, such as the contents of arrays. */
#include "runtime/assembly.h"

#include "support/search.h"

enum { FIELD_RVA_ADDRESS, FIELD_RVA_FIELD };
enum { CLASS_LAYOUT_SIZE = 1, CLASS_LAYOUT_TYPE };

static int compare_fields(const void *a, const void *b) {
    const js_data_field *left = a, *right = b;
    return left->rva != right->rva ? JS_COMPARE(left->rva, right->rva)
                                   : JS_COMPARE(left->token, right->token);
}

static void index_data_fields(js_assembly *assembly) {
    js_metadata *metadata = &assembly->metadata;
    assembly->has_data_fields = true;
    for (uint32_t row = 1; row <= js_metadata_rows(metadata, JS_TABLE_FIELD_RVA); row++) {
        uint32_t token = js_token(JS_TABLE_FIELD_RVA, row);
        js_data_field field = {js_metadata_get(metadata, token, FIELD_RVA_ADDRESS),
                               js_metadata_get(metadata, token, FIELD_RVA_FIELD)};
        if (!js_metadata_check(metadata, NULL) || !js_vector_push(&assembly->data_fields, field))
            break;
    }
    js_vector_sort(&assembly->data_fields, compare_fields);
}

/* A field with initial data is a primitive, or a structure that is nothing but a size. */
static uint32_t data_size(js_metadata *metadata, uint32_t field) {
    js_cursor signature = js_cursor_at(js_metadata_blob(metadata, field, JS_FIELD_SIGNATURE), 1);
    unsigned element = js_cursor_u8(&signature);
    uint32_t size = js_element_size(element);
    if (element == JS_ELEMENT_VALUE_TYPE) {
        uint32_t type = js_cursor_type_token(&signature);
        js_rows rows = js_metadata_find(metadata, JS_TABLE_CLASS_LAYOUT, CLASS_LAYOUT_TYPE, type);
        if (rows.first < rows.end)
            size = js_metadata_get(metadata, js_token(JS_TABLE_CLASS_LAYOUT, rows.first), CLASS_LAYOUT_SIZE);
    }
    return js_metadata_check(metadata, NULL) ? JS_MAX(size, 1) : 1;
}

bool js_assembly_name_data(js_assembly *assembly, uint32_t rva, js_buffer *name) {
    if (!assembly->has_data_fields)
        index_data_fields(assembly);
    size_t before = js_count_up_to(assembly->data_fields.items, assembly->data_fields.count, rva, rva);
    const js_data_field *field = before && rva ? &assembly->data_fields.items[before - 1] : NULL;
    if (!field || rva - field->rva >= data_size(&assembly->metadata, field->token))
        return false;
    if (name && !js_name_member(&assembly->metadata, field->token, NULL, name, NULL))
        return false;
    if (name && rva != field->rva)
        js_buffer_printf(name, "+%#x", rva - field->rva);
    return true;
}

uint32_t js_assembly_rva(const js_assembly *assembly, uint64_t address) {
    uint64_t offset = address - assembly->address;
    if (!assembly->address || offset >= assembly->pe.bytes.size)
        return 0;
    if (assembly->pe.layout == JS_PE_MAPPED)
        return offset;
    for (size_t i = 0; i < js_pe_section_count(&assembly->pe); i++) {
        js_pe_section section = js_pe_section_at(&assembly->pe, i);
        if (offset - section.file_offset < section.file_size)
            return section.rva + (offset - section.file_offset);
    }
    return 0;
}
