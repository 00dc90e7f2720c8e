#include "symfile/dwarf_info.h"

#include <dwarf.h>

enum { ATTRIBUTE_LIMIT = 6 };

// clang-format off
#define NAME {DW_AT_name, DW_FORM_string}
#define TYPE {DW_AT_type, DW_FORM_ref_addr}
#define SIZE {DW_AT_byte_size, DW_FORM_udata}
#define LOCATION {DW_AT_location, DW_FORM_sec_offset}
#define RANGES {DW_AT_ranges, DW_FORM_sec_offset}
#define UNIT {DW_AT_producer, DW_FORM_string}, {DW_AT_language, DW_FORM_data1}, NAME
#define BASE_ADDRESS {DW_AT_low_pc, DW_FORM_addr}

static const struct {
    uint8_t tag;
    bool has_children;
    uint8_t attributes[ATTRIBUTE_LIMIT][2];
} entries[JS_DIE_FUNCTION] = {
    [JS_DIE_UNIT] = {DW_TAG_compile_unit, true, {UNIT, BASE_ADDRESS, RANGES, {DW_AT_stmt_list, DW_FORM_sec_offset}}},
    [JS_DIE_UNIT_WITHOUT_LINES] = {DW_TAG_compile_unit, true, {UNIT, BASE_ADDRESS, RANGES}},
    [JS_DIE_UNIT_OF_TYPES] = {DW_TAG_compile_unit, true, {UNIT}},
    [JS_DIE_BLOCK] = {DW_TAG_lexical_block, true, {RANGES}},
    [JS_DIE_LABEL] = {DW_TAG_label, false, {NAME, BASE_ADDRESS}},
    [JS_DIE_ARGUMENT] = {DW_TAG_formal_parameter, false, {NAME, TYPE, LOCATION}},
    [JS_DIE_LOST_ARGUMENT] = {DW_TAG_formal_parameter, false, {NAME, TYPE}},
    [JS_DIE_LOCAL] = {DW_TAG_variable, false, {NAME, TYPE, LOCATION}},
    [JS_DIE_LOST_LOCAL] = {DW_TAG_variable, false, {NAME, TYPE}},
    [JS_DIE_BASE_TYPE] = {DW_TAG_base_type, false, {NAME, SIZE, {DW_AT_encoding, DW_FORM_data1}}},
    [JS_DIE_TYPEDEF] = {DW_TAG_typedef, false, {NAME, TYPE}},
    [JS_DIE_POINTER] = {DW_TAG_pointer_type, false, {TYPE}},
    [JS_DIE_VOID_POINTER] = {DW_TAG_pointer_type, false, {{0}}},
    [JS_DIE_STRUCT] = {DW_TAG_structure_type, true, {NAME, SIZE}},
    [JS_DIE_INCOMPLETE] = {DW_TAG_structure_type, false, {NAME, {DW_AT_declaration, DW_FORM_flag_present}}},
    [JS_DIE_MEMBER] = {DW_TAG_member, false, {NAME, {DW_AT_data_member_location, DW_FORM_udata}, TYPE}},
    [JS_DIE_ENUM] = {DW_TAG_enumeration_type, true, {NAME, SIZE, TYPE}},
    [JS_DIE_CONSTANT] = {DW_TAG_enumerator, false, {NAME, {DW_AT_const_value, DW_FORM_sdata}}},
    [JS_DIE_ARRAY] = {DW_TAG_array_type, true, {TYPE}},
    [JS_DIE_COUNT] = {DW_TAG_subrange_type, false, {{DW_AT_count, DW_FORM_ref_addr}}},
};

/* Each is there if the function has all the flags that it needs. */
static const struct {
    uint8_t needs, attribute[2];
} function_attributes[] = {
    {0, NAME},
    {0, {DW_AT_external, DW_FORM_flag_present}},
    {0, BASE_ADDRESS},
    {0, {DW_AT_high_pc, DW_FORM_data4}},
    {0, {DW_AT_frame_base, DW_FORM_exprloc}},
    {JS_FUNCTION_HAS_LINE, {DW_AT_decl_file, DW_FORM_data1}},
    {JS_FUNCTION_HAS_LINE, {DW_AT_decl_line, DW_FORM_udata}},
    {JS_FUNCTION_HAS_RESULT, TYPE},
    {JS_FUNCTION_HAS_THIS, {DW_AT_object_pointer, DW_FORM_ref_addr}},
};
// clang-format on

/* Every number here is below 128, so a byte is its LEB128. */
void js_dwarf_put_abbreviations(js_buffer *out) {
    for (unsigned die = JS_DIE_UNIT; die < JS_DIE_FUNCTION; die++) {
        js_buffer_append(out, (uint8_t[]){die, entries[die].tag, entries[die].has_children}, 3);
        for (size_t i = 0; i < ATTRIBUTE_LIMIT && entries[die].attributes[i][0]; i++)
            js_buffer_append(out, entries[die].attributes[i], 2);
        js_buffer_integer(out, 0, 2);
    }
    for (unsigned flags = 0; flags < JS_FUNCTION_KINDS; flags++) {
        js_buffer_append(out, (uint8_t[]){JS_DIE_FUNCTION + flags, DW_TAG_subprogram, DW_CHILDREN_yes}, 3);
        for (size_t i = 0; i < JS_COUNT(function_attributes); i++)
            if (!(function_attributes[i].needs & ~flags))
                js_buffer_append(out, function_attributes[i].attribute, 2);
        js_buffer_integer(out, 0, 2);
    }
    js_buffer_byte(out, 0);
}
