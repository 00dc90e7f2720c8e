/* Functions that have lines as DWARF 4, in one unit for each source file. */
#include "symfile/symfile.h"

#include "support/vector.h"

#include <dwarf.h>

enum { VERSION = 4, ADDRESS_SIZE = 8, OFFSET_SIZE = 4, UNIT_ABBREVIATION = 1, FUNCTION_ABBREVIATION = 2 };

/* GDB trusts prologue_end only from clang. */
static const char producer[] = "clang (jitscope " JITSCOPE_VERSION ")";

// clang-format off
static const uint8_t abbreviations[] = {
    UNIT_ABBREVIATION, DW_TAG_compile_unit, DW_CHILDREN_yes,
        DW_AT_producer, DW_FORM_string,
        DW_AT_language, DW_FORM_data1,
        DW_AT_name, DW_FORM_string,
        DW_AT_low_pc, DW_FORM_addr,
        DW_AT_ranges, DW_FORM_sec_offset,
        DW_AT_stmt_list, DW_FORM_sec_offset,
        0, 0,
    FUNCTION_ABBREVIATION, DW_TAG_subprogram, DW_CHILDREN_no,
        DW_AT_name, DW_FORM_string,
        DW_AT_external, DW_FORM_flag_present,
        DW_AT_decl_file, DW_FORM_data1,
        DW_AT_decl_line, DW_FORM_udata,
        DW_AT_low_pc, DW_FORM_addr,
        DW_AT_high_pc, DW_FORM_data4,
        0, 0,
    0,
};
// clang-format on

typedef struct member {
    const js_symfile_function *function;
    const js_line_row *first_line;
} member;

typedef JS_VECTOR(const char *) file_table;

static size_t file_number(file_table *files, const char *file, js_buffer *out) {
    for (size_t i = files->count; i > 0; i--)
        if (files->items[i - 1] == file || strcmp(files->items[i - 1], file) == 0)
            return i;
    out->failed |= !js_vector_push(files, file);
    return files->count;
}

static void put_operation(js_buffer *out, uint8_t operation, uint64_t operand) {
    js_buffer_byte(out, operation);
    js_buffer_uleb(out, operand);
}

static void put_extended(js_buffer *out, uint8_t operation, uint64_t operand, size_t operand_size) {
    put_operation(out, 0, 1 + operand_size);
    js_buffer_byte(out, operation);
    js_buffer_integer(out, operand, operand_size);
}

/* Code without a line gets line 0, which both debuggers step through, once the function has had a line. */
static void put_line_rows(js_buffer *out, const js_symfile_function *function, file_table *files) {
    const js_line_table *lines = &function->lines;
    int64_t line = 1;
    bool is_open = false, has_passed_prolog = false;
    for (size_t i = 0; i < lines->count; i++) {
        const js_line_row *row = &lines->rows[i];
        uint32_t end = JS_MIN(i + 1 < lines->count ? row[1].offset : function->size, function->size);
        if ((!row->line && !is_open) || row->offset >= end)
            continue;
        if (!is_open)
            put_extended(out, DW_LNE_set_address, function->start + row->offset, ADDRESS_SIZE);
        if (row->line)
            put_operation(out, DW_LNS_set_file, file_number(files, row->file, out));
        put_operation(out, DW_LNS_set_column, row->column);
        js_buffer_byte(out, DW_LNS_advance_line);
        js_buffer_sleb(out, row->line - line);
        if (!has_passed_prolog && row->line && row->offset >= lines->prolog_end) {
            js_buffer_byte(out, DW_LNS_set_prologue_end);
            has_passed_prolog = true;
        }
        js_buffer_byte(out, DW_LNS_copy);
        put_operation(out, DW_LNS_advance_pc, end - row->offset);
        is_open = end < function->size;
        line = is_open ? row->line : 1;
        if (!is_open)
            put_extended(out, DW_LNE_end_sequence, 0, 0);
    }
}

static void put_line_table(js_buffer *out, const member *members, size_t count) {
    /* Instruction length, operations in each, is_stmt, line base and range, and the standard opcodes. */
    static const uint8_t parameters[] = {1, 1, 1, 0, 1, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    JS_AUTO_FREE file_table files = {0};
    JS_AUTO_BUFFER program = {0};
    file_number(&files, members[0].first_line->file, out);
    for (size_t i = 0; i < count; i++)
        put_line_rows(&program, members[i].function, &files);

    size_t table = js_dwarf_begin_record(out);
    js_buffer_integer(out, VERSION, sizeof(uint16_t));
    size_t header = js_dwarf_begin_record(out);
    js_buffer_append(out, parameters, sizeof parameters);
    js_buffer_byte(out, 0); /* no folders */
    for (size_t i = 0; i < files.count; i++) {
        js_symfile_put_string(out, *files.items[i] ? files.items[i] : "?");
        js_buffer_integer(out, 0, 3); /* folder, time and size */
    }
    js_buffer_byte(out, 0);
    js_dwarf_end_record(out, header);
    js_buffer_append(out, program.data, program.size);
    out->failed |= program.failed;
    js_dwarf_end_record(out, table);
}

static void put_pair(js_buffer *out, uint64_t first, uint64_t second) {
    js_buffer_integer(out, first, ADDRESS_SIZE);
    js_buffer_integer(out, second, ADDRESS_SIZE);
}

static void put_ranges(js_dwarf_sections *sections, size_t unit_offset, const member *members, size_t count) {
    enum { ARANGES_VERSION = 2, SEGMENT_SIZE_AND_PADDING = 5 };
    size_t record = js_dwarf_begin_record(&sections->aranges);
    js_buffer_integer(&sections->aranges, ARANGES_VERSION, sizeof(uint16_t));
    js_buffer_integer(&sections->aranges, unit_offset, OFFSET_SIZE);
    js_buffer_byte(&sections->aranges, ADDRESS_SIZE);
    js_buffer_integer(&sections->aranges, 0, SEGMENT_SIZE_AND_PADDING);
    for (size_t i = 0; i < count; i++) {
        const js_symfile_function *function = members[i].function;
        put_pair(&sections->aranges, function->start, function->size);
        put_pair(&sections->ranges, function->start, function->start + function->size);
    }
    put_pair(&sections->aranges, 0, 0);
    put_pair(&sections->ranges, 0, 0);
    js_dwarf_end_record(&sections->aranges, record);
}

static void put_unit(js_dwarf_sections *sections, const member *members, size_t count) {
    js_buffer *info = &sections->info;
    size_t offset = info->size, record = js_dwarf_begin_record(info);
    js_buffer_integer(info, VERSION, sizeof(uint16_t));
    js_buffer_integer(info, 0, OFFSET_SIZE);
    js_buffer_byte(info, ADDRESS_SIZE);

    /* As C, since both debuggers show its names untouched. */
    js_buffer_byte(info, UNIT_ABBREVIATION);
    js_symfile_put_string(info, producer);
    js_buffer_byte(info, DW_LANG_C);
    js_symfile_put_string(info, members[0].first_line->file);
    js_buffer_integer(info, 0, ADDRESS_SIZE);
    js_buffer_integer(info, sections->ranges.size, OFFSET_SIZE);
    js_buffer_integer(info, sections->line.size, OFFSET_SIZE);
    for (size_t i = 0; i < count; i++) {
        js_buffer_byte(info, FUNCTION_ABBREVIATION);
        js_symfile_put_string(info, members[i].function->name);
        js_buffer_byte(info, 1); /* the unit's own file */
        js_buffer_uleb(info, members[i].first_line->line);
        js_buffer_integer(info, members[i].function->start, ADDRESS_SIZE);
        js_buffer_integer(info, members[i].function->size, sizeof(uint32_t));
    }
    js_buffer_byte(info, 0);
    js_dwarf_end_record(info, record);
    put_ranges(sections, offset, members, count);
    put_line_table(&sections->line, members, count);
}

static int compare_members(const void *left, const void *right) {
    const member *a = left, *b = right;
    int order = strcmp(a->first_line->file, b->first_line->file);
    return order ? order : JS_COMPARE(a->function->start, b->function->start);
}

void js_symfile_write_units(const js_symfile_function *functions, size_t count, js_dwarf_sections *sections) {
    JS_AUTO_VECTOR(member) members = {0};
    for (size_t i = 0; i < count; i++) {
        const js_line_table *lines = &functions[i].lines;
        size_t first = 0;
        while (first < lines->count && !lines->rows[first].line)
            first++;
        if (first < lines->count && !js_vector_push(&members, (member){&functions[i], &lines->rows[first]}))
            sections->info.failed = true;
    }
    js_vector_sort(&members, compare_members);
    js_buffer_append(&sections->abbrev, abbreviations, sizeof abbreviations);
    for (size_t first = 0, end = 0; first < members.count; first = end) {
        const char *file = members.items[first].first_line->file;
        while (end < members.count && strcmp(members.items[end].first_line->file, file) == 0)
            end++;
        put_unit(sections, members.items + first, end - first);
    }
}
