/* Functions as DWARF 4, in one unit for each source file and one for those that have only variables. */
#include "symfile/dwarf_info.h"

#include "support/vector.h"

#include <dwarf.h>

enum { VERSION = 4, ADDRESS_SIZE = JS_DWARF_ADDRESS_SIZE, OFFSET_SIZE = JS_DWARF_OFFSET_SIZE };

/* GDB trusts prologue_end only from clang. */
static const char producer[] = "clang (jitscope " JITSCOPE_VERSION ")";

typedef struct member {
    const js_symfile_function *function;
    const js_line_row *first_line; /* NULL if it has no lines */
} member;

typedef JS_VECTOR(const char *) file_table;

static size_t file_number(file_table *files, const char *file, js_buffer *out) {
    for (size_t i = files->count; i > 0; i--)
        if (files->items[i - 1] == file || strcmp(files->items[i - 1], file) == 0)
            return i;
    out->failed |= !js_vector_push(files, file);
    return files->count;
}

static void put_extended(js_buffer *out, uint8_t operation, uint64_t operand, size_t operand_size) {
    js_dwarf_put_operation(out, 0, 1 + operand_size);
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
            js_dwarf_put_operation(out, DW_LNS_set_file, file_number(files, row->file, out));
        js_dwarf_put_operation(out, DW_LNS_set_column, row->column);
        js_buffer_byte(out, DW_LNS_advance_line);
        js_buffer_sleb(out, row->line - line);
        if (!has_passed_prolog && row->line && row->offset >= lines->prolog_end) {
            js_buffer_byte(out, DW_LNS_set_prologue_end);
            has_passed_prolog = true;
        }
        js_buffer_byte(out, DW_LNS_copy);
        js_dwarf_put_operation(out, DW_LNS_advance_pc, end - row->offset);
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

static void put_ranges(js_dwarf_sections *sections, size_t unit_offset, const member *members, size_t count) {
    enum { ARANGES_VERSION = 2, SEGMENT_SIZE_AND_PADDING = 5 };
    size_t record = js_dwarf_begin_record(&sections->aranges);
    js_buffer_integer(&sections->aranges, ARANGES_VERSION, sizeof(uint16_t));
    js_buffer_integer(&sections->aranges, unit_offset, OFFSET_SIZE);
    js_buffer_byte(&sections->aranges, ADDRESS_SIZE);
    js_buffer_integer(&sections->aranges, 0, SEGMENT_SIZE_AND_PADDING);
    for (size_t i = 0; i < count; i++) {
        const js_symfile_function *function = members[i].function;
        js_dwarf_put_pair(&sections->aranges, function->start, function->size);
        js_dwarf_put_pair(&sections->ranges, function->start, function->start + function->size);
    }
    js_dwarf_put_pair(&sections->aranges, 0, 0);
    js_dwarf_put_pair(&sections->ranges, 0, 0);
    js_dwarf_end_record(&sections->aranges, record);
}

size_t js_dwarf_begin_unit(js_buffer *info, js_die kind, const char *name) {
    size_t record = js_dwarf_begin_record(info);
    js_buffer_integer(info, VERSION, sizeof(uint16_t));
    js_buffer_integer(info, 0, OFFSET_SIZE);
    js_buffer_byte(info, ADDRESS_SIZE);

    /* As C, since both debuggers show its names untouched. */
    js_buffer_byte(info, kind);
    js_symfile_put_string(info, producer);
    js_buffer_byte(info, DW_LANG_C);
    js_symfile_put_string(info, name);
    return record;
}

static const char *file_of(const member *each) {
    return each->first_line ? each->first_line->file : "<managed code>";
}

/* Keeps in `members` only those that it wrote. */
static void put_unit(js_dwarf_writer *writer, member *members, size_t count) {
    js_dwarf_sections *sections = writer->sections;
    js_buffer *info = &sections->info;
    bool has_lines = members[0].first_line;
    size_t offset = info->size, written = 0;
    size_t record =
        js_dwarf_begin_unit(info, has_lines ? JS_DIE_UNIT : JS_DIE_UNIT_WITHOUT_LINES, file_of(members));
    js_buffer_integer(info, 0, ADDRESS_SIZE);
    size_t ranges = info->size;
    js_buffer_integer(info, 0, OFFSET_SIZE);
    if (has_lines)
        js_buffer_integer(info, sections->line.size, OFFSET_SIZE);
    for (size_t i = 0; i < count; i++)
        if (js_dwarf_put_function(writer, members[i].function, has_lines ? members[i].first_line->line : 0))
            members[written++] = members[i];
    if (!written) {
        js_buffer_truncate(info, offset);
        return;
    }
    js_buffer_byte(info, JS_DIE_END);
    js_dwarf_end_record(info, record);
    js_buffer_patch(info, ranges, sections->ranges.size, OFFSET_SIZE);
    put_ranges(sections, offset, members, written);
    if (has_lines)
        put_line_table(&sections->line, members, written);
}

/* Code without lines comes last, so that the types of the user's own variables are the first to be written.
 */
static int compare_units(const member *a, const member *b) {
    return a->first_line && b->first_line ? strcmp(a->first_line->file, b->first_line->file)
                                          : JS_COMPARE(!a->first_line, !b->first_line);
}

static int compare_members(const void *left, const void *right) {
    const member *a = left, *b = right;
    int order = compare_units(a, b);
    return order ? order : JS_COMPARE(a->function->start, b->function->start);
}

void js_symfile_write_units(const js_cpu *cpu, const js_symfile_function *functions, size_t count,
                            js_dwarf_sections *sections) {
    JS_AUTO_VECTOR(member) members = {0};
    for (size_t i = 0; i < count; i++) {
        const js_line_table *lines = &functions[i].lines;
        size_t first = 0;
        while (first < lines->count && !lines->rows[first].line)
            first++;
        member each = {&functions[i], first < lines->count ? &lines->rows[first] : NULL};
        sections->info.failed |= !js_vector_push(&members, each);
    }
    js_vector_sort(&members, compare_members);
    js_dwarf_put_abbreviations(&sections->abbrev);
    JS_CLEANUP(js_dwarf_writer_deinit) js_dwarf_writer writer = {.cpu = cpu, .sections = sections};
    for (size_t first = 0, end = 0; first < members.count; first = end) {
        while (end < members.count && compare_units(&members.items[end], &members.items[first]) == 0)
            end++;
        put_unit(&writer, members.items + first, end - first);
    }
    js_dwarf_put_types(&writer);
}
