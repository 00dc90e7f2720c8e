#include "runtime/dwarf_lines.h"

static Dwarf_Addr address_of_row(Dwarf_Lines *table, size_t index) {
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(table, index), &address);
    return address;
}

bool js_dwarf_line_rows(Dwarf_Die *unit, uint64_t start, uint64_t size, js_line_rows *rows) {
    Dwarf_Lines *table;
    size_t count, low = 0;
    if (dwarf_getsrclines(unit, &table, &count) != 0)
        return true;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (address_of_row(table, middle) < start)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low; i < count && address_of_row(table, i) - start < size; i++) {
        Dwarf_Line *row = dwarf_onesrcline(table, i);
        const char *file = dwarf_linesrc(row, NULL, NULL);
        int line;
        bool is_end;
        if (!file || dwarf_lineno(row, &line) != 0 || dwarf_lineendsequence(row, &is_end) != 0 || is_end)
            continue;
        if (!js_vector_push(
                rows, (js_line_row){.offset = address_of_row(table, i) - start, .line = line, .file = file}))
            return false;
    }
    return true;
}
