/* Lines, from the DWARF in the .dbg file or else from the table that .NET 11 can keep for stack traces. */
#include "runtime/nativeaot/nativeaot.h"

#include "runtime/dwarf_lines.h"

enum { HIDDEN_LINE = 0xfeefee };

static bool add_row(js_line_rows *rows, uint32_t offset, uint32_t line, const char *file, js_error *error) {
    if (rows->count && rows->items[rows->count - 1].offset >= offset)
        rows->count--;
    return js_vector_push(
               rows, (js_line_row){.offset = offset, .line = line == HIDDEN_LINE ? 0 : line, .file = file}) ||
           js_fail_memory(error);
}

bool js_aot_unit_at(js_aot *aot, uint64_t address, Dwarf_Die *unit, uint64_t *bias) {
    if (!js_aot_has_symbols(aot))
        return false;
    /* This inflates the sections, faster than libdw would. */
    if (!aot->has_dwarf)
        js_native_symbol_and_line(aot->target, address);
    aot->has_dwarf = true;
    return js_module_unit_at(js_module_dwfl(aot->target, aot->module, NULL), address, unit, bias);
}

static bool add_from_dwarf(js_aot *aot, const js_code *code, js_line_rows *rows, js_error *error) {
    Dwarf_Die unit;
    uint64_t bias;
    JS_AUTO_FREE js_line_rows found = {0};
    if (js_aot_unit_at(aot, code->start, &unit, &bias) &&
        !js_dwarf_line_rows(&unit, code->start - bias, code->size, &found))
        return js_fail_memory(error);
    for (size_t i = 0; i < found.count; i++)
        if (!add_row(rows, found.items[i].offset, found.items[i].line, found.items[i].file, error))
            return false;
    return true;
}

static bool add_from_table(js_aot *aot, const js_code *code, js_line_rows *rows, js_error *error) {
    js_native_reader reader;
    if (!js_aot_find_entry(aot, &aot->lines, code->start, &reader))
        return true;
    JS_AUTO_FREE js_aot_lines lines = {0};
    if (!js_aot_read_lines(&reader, js_aot_section_blob(aot, JS_AOT_DOCUMENTS).bytes, &lines, error))
        return false;
    for (size_t i = 0; i < lines.count && lines.items[i].offset < code->size; i++)
        if (!add_row(rows, lines.items[i].offset, lines.items[i].line, lines.items[i].file, error))
            return false;
    return true;
}

bool js_aot_decode_lines(js_method *method, js_error *error) {
    js_aot *aot = js_aot_of(method->runtime);
    JS_AUTO_FREE js_line_rows rows = {0};
    if (!add_from_dwarf(aot, &method->code, &rows, error) ||
        (!rows.count && !add_from_table(aot, &method->code, &rows, error)))
        return false;
    if (!rows.count)
        return js_fail(error, JS_NOT_FOUND, "the method has no lines in the program or its .dbg file");
    method->lines = (js_line_table){.rows = js_arena_copy_vector(&method->arena, &rows), .count = rows.count};
    return method->lines.rows || js_fail_memory(error);
}
