#include "format/ia64_descriptor.h"

#include <stdio.h>

enum {
    RP = JS_IA64_ITEM_RP,
    PFS = JS_IA64_ITEM_PFS,
    PSP = JS_IA64_ITEM_PSP,
    PR = JS_IA64_ITEM_PR,
    UNAT = JS_IA64_ITEM_UNAT,
    LC = JS_IA64_ITEM_LC,
    FPSR = JS_IA64_ITEM_FPSR,
    PRIUNAT = JS_IA64_ITEM_PRIUNAT,
    PRIUNAT_IN_MEMORY = JS_IA64_ITEM_PRIUNAT_IN_MEMORY,
    BSP = JS_IA64_ITEM_BSP,
    BSPSTORE = JS_IA64_ITEM_BSPSTORE,
    RNAT = JS_IA64_ITEM_RNAT,
    NO_ITEM = JS_IA64_ITEM_COUNT,
    NO_REGISTER = JS_IA64_REGISTER_COUNT,
    GR = JS_IA64_GR,
    FR = JS_IA64_FR,
    BR = JS_IA64_BR,
};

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

const char *js_ia64_register_name(unsigned number, char name[JS_IA64_NAME_SIZE]) {
    static const char *const others[] = {"ip", "bsp", "cfm", "pr", "pfs", "rnat", "unat", "fpsr", "lc", "ec"};
    if (number < FR)
        snprintf(name, JS_IA64_NAME_SIZE, "r%u", number - GR);
    else if (number < BR)
        snprintf(name, JS_IA64_NAME_SIZE, "f%u", number - FR);
    else if (number < JS_IA64_IP)
        snprintf(name, JS_IA64_NAME_SIZE, "b%u", number - BR);
    else
        snprintf(name, JS_IA64_NAME_SIZE, "%s", number < NO_REGISTER ? others[number - JS_IA64_IP] : "");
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

/* Nearly every number is one byte long. */
static inline uint64_t read_number(js_cursor *cursor) {
    if (cursor->offset < cursor->bytes.size && !(cursor->bytes.data[cursor->offset] & 0x80))
        return cursor->bytes.data[cursor->offset++];
    return js_cursor_uleb(cursor);
}

static js_ia64_where to_register(unsigned number) {
    return (js_ia64_where){JS_IA64_TO_REGISTER, number};
}

static js_ia64_where read_offset(js_cursor *cursor, bool from_sp) {
    uint64_t bytes = read_number(cursor) * 4;
    return from_sp ? (js_ia64_where){JS_IA64_TO_SP_OFFSET, bytes}
                   : (js_ia64_where){JS_IA64_TO_PSP_OFFSET, 16 - bytes};
}

static bool begin(js_ia64_descriptor *descriptor, const char *format, js_ia64_statement statement) {
    descriptor->format = format;
    descriptor->statement = statement;
    return true;
}

static bool save_where(js_ia64_descriptor *descriptor, const char *format, js_ia64_items items,
                       js_ia64_where where) {
    descriptor->items = items;
    descriptor->where = where;
    return begin(descriptor, format, JS_IA64_SAVE_WHERE);
}

/* False if there are not enough GRs from `first` on. */
static bool save_to_grs(js_ia64_descriptor *descriptor, const char *format, js_ia64_items items,
                        unsigned first) {
    return save_where(descriptor, format, items, to_register(GR + first)) &&
           first + (unsigned)__builtin_popcountll(items) <= FR - GR;
}

static bool save_to_spill_area(js_ia64_descriptor *descriptor, const char *format, js_ia64_items items) {
    return save_where(descriptor, format, items, (js_ia64_where){JS_IA64_TO_SPILL_AREA, 0});
}

static bool read_region(js_ia64_reader *reader, uint8_t first, js_ia64_descriptor *descriptor) {
    js_cursor *cursor = &reader->cursor;
    bool is_body = false;
    descriptor->items = 0;
    if (first < 0x40) {
        descriptor->format = "R1";
        is_body = first & 0x20;
        descriptor->count = first & 0x1f;
    } else if (first < 0x48) {
        uint8_t second = js_cursor_u8(cursor);
        /* The mask has rp in its highest bit, then pfs, psp and pr. */
        js_ia64_items items = (js_ia64_items)(first >> 2 & 1) << RP | (js_ia64_items)(first >> 1 & 1) << PFS |
                              (js_ia64_items)(first & 1) << PSP | (js_ia64_items)(second >> 7) << PR;
        if (!save_to_grs(descriptor, "R2", items, second & 0x7f))
            return false;
        descriptor->count = read_number(cursor);
    } else if (first == 0x60 || first == 0x61) {
        descriptor->format = "R3";
        is_body = first & 1;
        descriptor->count = read_number(cursor);
    } else {
        return false;
    }
    descriptor->statement = is_body ? JS_IA64_BODY : JS_IA64_PROLOGUE;
    reader->region = is_body ? JS_IA64_IN_BODY : JS_IA64_IN_PROLOGUE;
    reader->region_length = descriptor->count;
    return true;
}

static bool read_p3(js_cursor *cursor, uint8_t first, js_ia64_descriptor *descriptor) {
    enum { RETURN_LINK = 6 };
    static const uint8_t items[] = {PSP, RP, PFS, PR, UNAT, LC, NO_ITEM, RNAT, BSP, BSPSTORE, FPSR, PRIUNAT};
    uint8_t second = js_cursor_u8(cursor);
    unsigned kind = (first & 7) << 1 | second >> 7, number = second & 0x7f;
    if (kind == RETURN_LINK) {
        descriptor->where = to_register(BR + number);
        return begin(descriptor, "P3", JS_IA64_RETURN_LINK) && BR + number < JS_IA64_IP;
    }
    return kind < JS_COUNT(items) &&
           save_where(descriptor, "P3", js_ia64_items_of(items[kind]), to_register(GR + number));
}

/* What the kinds of P7 and P8 say about which item. */
typedef struct single_save {
    uint8_t item;
    enum { UNDEFINED, WHEN, FROM_PSP, FROM_SP } says;
} single_save;

static inline bool read_single(js_cursor *cursor, const char *format, single_save save,
                               js_ia64_descriptor *descriptor) {
    js_ia64_items items = js_ia64_items_of(save.item);
    if (save.says != WHEN)
        return save.says != UNDEFINED &&
               save_where(descriptor, format, items, read_offset(cursor, save.says == FROM_SP));
    descriptor->items = items;
    descriptor->time = read_number(cursor);
    return begin(descriptor, format, JS_IA64_SAVE_WHEN);
}

static bool read_p7(js_cursor *cursor, unsigned kind, js_ia64_descriptor *descriptor) {
    enum { FIXED_FRAME = 0, SPILL_BASE = 2 };
    static const single_save saves[16] = {
        [1] = {PSP, WHEN}, [3] = {PSP, FROM_SP}, {RP, WHEN},     {RP, FROM_PSP},  {PFS, WHEN},
        {PFS, FROM_PSP},   {PR, WHEN},           {PR, FROM_PSP}, {LC, WHEN},      {LC, FROM_PSP},
        {UNAT, WHEN},      {UNAT, FROM_PSP},     {FPSR, WHEN},   {FPSR, FROM_PSP}};
    if (kind == FIXED_FRAME) {
        descriptor->items = js_ia64_items_of(PSP);
        descriptor->time = read_number(cursor);
        descriptor->where = (js_ia64_where){JS_IA64_SP_PLUS, read_number(cursor) * 16};
        return begin(descriptor, "P7", JS_IA64_FIXED_FRAME);
    }
    if (kind == SPILL_BASE) {
        descriptor->where = read_offset(cursor, false);
        return begin(descriptor, "P7", JS_IA64_SPILL_BASE);
    }
    return read_single(cursor, "P7", saves[kind], descriptor);
}

static bool read_p8(js_cursor *cursor, js_ia64_descriptor *descriptor) {
    /* clang-format off */
    static const single_save saves[] = {
        [1] = {RP, FROM_SP}, {PFS, FROM_SP}, {PR, FROM_SP}, {LC, FROM_SP}, {UNAT, FROM_SP}, {FPSR, FROM_SP},
        {BSP, WHEN}, {BSP, FROM_PSP}, {BSP, FROM_SP},
        {BSPSTORE, WHEN}, {BSPSTORE, FROM_PSP}, {BSPSTORE, FROM_SP},
        {RNAT, WHEN}, {RNAT, FROM_PSP}, {RNAT, FROM_SP},
        {PRIUNAT, WHEN}, {PRIUNAT_IN_MEMORY, FROM_PSP}, {PRIUNAT_IN_MEMORY, FROM_SP}, {PRIUNAT_IN_MEMORY, WHEN},
    };
    /* clang-format on */
    uint8_t kind = js_cursor_u8(cursor);
    return kind < JS_COUNT(saves) && read_single(cursor, "P8", saves[kind], descriptor);
}

static bool read_p4(js_ia64_reader *reader, js_ia64_descriptor *descriptor) {
    uint64_t slots = reader->region_length;
    descriptor->mask = js_cursor_take(&reader->cursor, slots / JS_IA64_SLOTS_PER_MASK_BYTE +
                                                           (slots % JS_IA64_SLOTS_PER_MASK_BYTE != 0));
    return begin(descriptor, "P4", JS_IA64_SPILL_MASK);
}

static bool read_p5(js_cursor *cursor, js_ia64_descriptor *descriptor) {
    enum { FR_BITS = 20 };
    js_ia64_items masks = 0;
    for (int i = 0; i < 3; i++)
        masks = masks << 8 | js_cursor_u8(cursor);
    return save_to_spill_area(descriptor, "P5",
                              masks >> FR_BITS << JS_IA64_ITEM_R4 | (masks & ((1U << FR_BITS) - 1))
                                                                        << JS_IA64_ITEM_F2);
}

static bool read_in_prologue(js_ia64_reader *reader, uint8_t first, js_ia64_descriptor *descriptor) {
    js_cursor *cursor = &reader->cursor;
    js_ia64_items low_bits = first & 0x0f;
    switch (first >> 4) {
    case 0x8:
    case 0x9:
        return save_to_spill_area(descriptor, "P1", (js_ia64_items)(first & 0x1f) << JS_IA64_ITEM_B1);
    case 0xa: {
        uint8_t second = js_cursor_u8(cursor);
        return save_to_grs(descriptor, "P2", (low_bits << 1 | second >> 7) << JS_IA64_ITEM_B1, second & 0x7f);
    }
    case 0xb:
        if (first < 0xb8)
            return read_p3(cursor, first, descriptor);
        return first == 0xb8 ? read_p4(reader, descriptor) : first == 0xb9 && read_p5(cursor, descriptor);
    case 0xc:
        return save_to_spill_area(descriptor, "P6", low_bits << JS_IA64_ITEM_F2);
    case 0xd:
        return save_to_spill_area(descriptor, "P6", low_bits << JS_IA64_ITEM_R4);
    case 0xe:
        return read_p7(cursor, first & 0x0f, descriptor);
    default:
        break;
    }
    if (first == 0xf0)
        return read_p8(cursor, descriptor);
    uint8_t second = js_cursor_u8(cursor), third = js_cursor_u8(cursor);
    if (first == 0xf1)
        return save_to_grs(descriptor, "P9", (js_ia64_items)(second & 0x0f) << JS_IA64_ITEM_R4, third & 0x7f);
    descriptor->marker = (js_ia64_abi){true, second, third};
    return first == 0xff && begin(descriptor, "P10", JS_IA64_ABI_MARKER);
}

static bool read_in_body(js_cursor *cursor, uint8_t first, js_ia64_descriptor *descriptor) {
    if (first < 0xc0) {
        descriptor->count = first & 0x1f;
        return begin(descriptor, "B1", first & 0x20 ? JS_IA64_COPY_STATE : JS_IA64_LABEL_STATE);
    }
    if (first <= 0xe0) {
        bool is_long = first == 0xe0;
        descriptor->time = read_number(cursor);
        descriptor->count = is_long ? read_number(cursor) : first & 0x1fU;
        return begin(descriptor, is_long ? "B3" : "B2", JS_IA64_EPILOGUE);
    }
    descriptor->count = read_number(cursor);
    return (first == 0xf0 || first == 0xf8) &&
           begin(descriptor, "B4", first & 0x08 ? JS_IA64_COPY_STATE : JS_IA64_LABEL_STATE);
}

/* The item that the low seven bits of an X record's register byte name. */
static unsigned item_of_code(uint8_t code) {
    static const uint8_t specials[] = {PR, PSP, PRIUNAT, RP, BSP, BSPSTORE, RNAT, UNAT, FPSR, PFS, LC};
    unsigned number = code & 0x1f;
    switch (code >> 5 & 3) {
    case 0:
        return number >= 4 && number <= 7 ? JS_IA64_ITEM_R4 + number - 4 : NO_ITEM;
    case 1:
        if (number >= 16)
            return JS_IA64_ITEM_F16 + number - 16;
        return number >= 2 && number <= 5 ? JS_IA64_ITEM_F2 + number - 2 : NO_ITEM;
    case 2:
        return number >= 1 && number <= 5 ? JS_IA64_ITEM_B1 + number - 1 : NO_ITEM;
    default:
        return number < JS_COUNT(specials) ? specials[number] : NO_ITEM;
    }
}

enum { X1 = 0xf9, X2, X3, X4 };

static bool read_move(js_cursor *cursor, uint8_t first, js_ia64_descriptor *descriptor) {
    static const char formats[][3] = {"X1", "X2", "X3", "X4"};
    uint8_t second = js_cursor_u8(cursor), code = first >= X3 ? js_cursor_u8(cursor) : second;
    unsigned item = item_of_code(code);
    descriptor->predicate = first >= X3 ? second & 0x3f : 0;
    descriptor->items = js_ia64_items_of(item);
    begin(descriptor, formats[first - X1], JS_IA64_MOVE);
    if (first == X1 || first == X3) {
        descriptor->time = read_number(cursor);
        descriptor->where = read_offset(cursor, second & 0x80);
        return item != NO_ITEM;
    }
    /* The high bits of these two bytes choose the class, so FRs follow on from GRs as they do here. */
    uint8_t target = js_cursor_u8(cursor);
    unsigned number = (code & 0x80 ? BR : GR) + target;
    descriptor->where = number == GR ? (js_ia64_where){JS_IA64_NOT_SAVED, 0} : to_register(number);
    descriptor->time = read_number(cursor);
    return item != NO_ITEM && number < JS_IA64_IP;
}

bool js_ia64_read_descriptor(js_ia64_reader *reader, js_ia64_descriptor *descriptor, js_error *error) {
    js_cursor *cursor = &reader->cursor;
    size_t offset = cursor->offset++;
    uint8_t first = cursor->bytes.data[offset];
    bool valid = false;
    if (first < 0x80)
        valid = read_region(reader, first, descriptor);
    else if (first >= X1 && first <= X4)
        valid = reader->region != JS_IA64_BEFORE_REGIONS && read_move(cursor, first, descriptor);
    else if (reader->region == JS_IA64_IN_PROLOGUE)
        valid = read_in_prologue(reader, first, descriptor);
    else if (reader->region == JS_IA64_IN_BODY)
        valid = read_in_body(cursor, first, descriptor);
    return (valid && !cursor->failed) ||
           js_fail(error, JS_CORRUPT, "the unwind descriptor at byte %zu (0x%02x) is %s", offset, first,
                   valid ? "cut short" : "corrupt");
}
