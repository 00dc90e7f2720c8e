#include "format/ia64_decode.h"

#include "support/numbers.h"

/* clang-format off */
const uint16_t js_ia64_item_register[JS_IA64_ITEM_COUNT] = {
    GR + 4, GR + 5, GR + 6, GR + 7,
    BR + 1, BR + 2, BR + 3, BR + 4, BR + 5,
    FR + 2, FR + 3, FR + 4, FR + 5,
    FR + 16, FR + 17, FR + 18, FR + 19, FR + 20, FR + 21, FR + 22, FR + 23,
    FR + 24, FR + 25, FR + 26, FR + 27, FR + 28, FR + 29, FR + 30, FR + 31,
    [RP] = NO_REGISTER, [PFS] = NO_REGISTER, [PSP] = NO_REGISTER,
    [PR] = JS_IA64_PR, [UNAT] = JS_IA64_UNAT, [LC] = JS_IA64_LC, [FPSR] = JS_IA64_FPSR,
    [PRIUNAT] = NO_REGISTER, [PRIUNAT_IN_MEMORY] = NO_REGISTER,
    [BSP] = NO_REGISTER, [BSPSTORE] = NO_REGISTER, [RNAT] = JS_IA64_RNAT,
};
/* clang-format on */

static const char *numbered(char name[JS_IA64_NAME_SIZE], char letter, unsigned number) {
    char *end = name + 2 + (number >= 10) + (number >= 100);
    *name = letter;
    *end = '\0';
    js_digits_before(end, number, 10, 1);
    return name;
}

const char *js_ia64_register_name(unsigned number, char name[JS_IA64_NAME_SIZE]) {
    static const char *const others[] = {"ip", "bsp", "cfm", "pr", "pfs", "rnat", "unat", "fpsr", "lc", "ec"};
    if (number < FR)
        return numbered(name, 'r', number - GR);
    if (number < BR)
        return numbered(name, 'f', number - FR);
    if (number < JS_IA64_IP)
        return numbered(name, 'b', number - BR);
    stpcpy(name, number < NO_REGISTER ? others[number - JS_IA64_IP] : "");
    return name;
}

const char *js_ia64_item_name(unsigned item, char name[JS_IA64_NAME_SIZE]) {
    static const char *const guides[JS_IA64_ITEM_COUNT] = {[RP] = "rp",
                                                           [PFS] = "pfs",
                                                           [PSP] = "psp",
                                                           [BSP] = "bsp",
                                                           [PRIUNAT] = "priunat",
                                                           [PRIUNAT_IN_MEMORY] = "priunat-in-memory",
                                                           [BSPSTORE] = "bspstore"};
    return guides[item] ? guides[item] : js_ia64_register_name(js_ia64_item_register[item], name);
}

void js_ia64_explain_descriptor(const js_ia64_reader *reader, size_t offset, js_error *error) {
    js_error_set(error, JS_CORRUPT, "the unwind descriptor at byte %zu (0x%02x) is %s", offset,
                 reader->cursor.bytes.data[offset], reader->cursor.failed ? "cut short" : "corrupt");
}

bool js_ia64_read_descriptor(js_ia64_reader *reader, js_ia64_descriptor *descriptor, js_error *error) {
    expected kind = reader->region == JS_IA64_IN_BODY ? IN_BODY : IN_PROLOGUE;
    if (reader->region == JS_IA64_BEFORE_REGIONS || !js_ia64_reader_in_region(reader))
        kind = HEADER;
    return read_descriptor(reader, kind, descriptor, error);
}
