/* The descriptors' bit patterns, for this folder alone. They are inline so that the interpreter goes from a
 * first byte straight to its effect, which halves the cost of a rule. */
#ifndef JS_FORMAT_IA64_DECODE_H
#define JS_FORMAT_IA64_DECODE_H

#include "format/ia64_descriptor.h"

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
    MOST_IN_A_SET = 5,
    GR = JS_IA64_GR,
    FR = JS_IA64_FR,
    BR = JS_IA64_BR,
};

static JS_IA64_INLINE uint8_t read_byte(js_cursor *cursor) {
    return cursor->offset < cursor->bytes.size ? cursor->bytes.data[cursor->offset++] : js_cursor_u8(cursor);
}

/* Nearly every number is one byte long. */
static JS_IA64_INLINE uint64_t read_number(js_cursor *cursor) {
    if (cursor->offset < cursor->bytes.size && !(cursor->bytes.data[cursor->offset] & 0x80))
        return cursor->bytes.data[cursor->offset++];
    return js_cursor_uleb(cursor);
}

static JS_IA64_INLINE js_ia64_where to_register(unsigned number) {
    return (js_ia64_where){JS_IA64_TO_REGISTER, number};
}

static JS_IA64_INLINE js_ia64_where read_offset(js_cursor *cursor, bool from_sp) {
    uint64_t bytes = read_number(cursor) * 4;
    return from_sp ? (js_ia64_where){JS_IA64_TO_SP_OFFSET, bytes}
                   : (js_ia64_where){JS_IA64_TO_PSP_OFFSET, 16 - bytes};
}

static JS_IA64_INLINE bool begin(js_ia64_descriptor *descriptor, const char *format,
                                 js_ia64_statement statement) {
    descriptor->format = format;
    descriptor->statement = statement;
    return true;
}

static JS_IA64_INLINE bool save_where(js_ia64_descriptor *descriptor, const char *format, js_ia64_items items,
                                      js_ia64_where where) {
    descriptor->items = items;
    descriptor->where = where;
    return begin(descriptor, format, JS_IA64_SAVE_WHERE);
}

/* False if there are not enough GRs from `first` on. */
static JS_IA64_INLINE bool save_to_grs(js_ia64_descriptor *descriptor, const char *format,
                                       js_ia64_items items, unsigned first) {
    return save_where(descriptor, format, items, to_register(GR + first)) &&
           (first + MOST_IN_A_SET <= FR - GR || first + (unsigned)__builtin_popcountll(items) <= FR - GR);
}

static JS_IA64_INLINE bool save_to_spill_area(js_ia64_descriptor *descriptor, const char *format,
                                              js_ia64_items items) {
    return save_where(descriptor, format, items, (js_ia64_where){JS_IA64_TO_SPILL_AREA, 0});
}

static JS_IA64_INLINE bool read_region(js_ia64_reader *reader, uint8_t first,
                                       js_ia64_descriptor *descriptor) {
    js_cursor *cursor = &reader->cursor;
    bool is_body = false;
    descriptor->items = 0;
    if (first < 0x40) {
        descriptor->format = "R1";
        is_body = first & 0x20;
        descriptor->count = first & 0x1f;
    } else if (first < 0x48) {
        uint8_t second = read_byte(cursor);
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

static JS_IA64_INLINE bool read_p3(js_cursor *cursor, uint8_t first, js_ia64_descriptor *descriptor) {
    enum { RETURN_LINK = 6 };
    static const uint8_t items[] = {PSP, RP, PFS, PR, UNAT, LC, NO_ITEM, RNAT, BSP, BSPSTORE, FPSR, PRIUNAT};
    uint8_t second = read_byte(cursor);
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

static JS_IA64_INLINE bool read_single(js_cursor *cursor, const char *format, single_save save,
                                       js_ia64_descriptor *descriptor) {
    js_ia64_items items = js_ia64_items_of(save.item);
    if (save.says != WHEN)
        return save.says != UNDEFINED &&
               save_where(descriptor, format, items, read_offset(cursor, save.says == FROM_SP));
    descriptor->items = items;
    descriptor->time = read_number(cursor);
    return begin(descriptor, format, JS_IA64_SAVE_WHEN);
}

static JS_IA64_INLINE bool read_p7(js_cursor *cursor, unsigned kind, js_ia64_descriptor *descriptor) {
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

static JS_IA64_INLINE bool read_p8(js_cursor *cursor, js_ia64_descriptor *descriptor) {
    /* clang-format off */
    static const single_save saves[] = {
        [1] = {RP, FROM_SP}, {PFS, FROM_SP}, {PR, FROM_SP}, {LC, FROM_SP}, {UNAT, FROM_SP}, {FPSR, FROM_SP},
        {BSP, WHEN}, {BSP, FROM_PSP}, {BSP, FROM_SP},
        {BSPSTORE, WHEN}, {BSPSTORE, FROM_PSP}, {BSPSTORE, FROM_SP},
        {RNAT, WHEN}, {RNAT, FROM_PSP}, {RNAT, FROM_SP},
        {PRIUNAT, WHEN}, {PRIUNAT_IN_MEMORY, FROM_PSP}, {PRIUNAT_IN_MEMORY, FROM_SP}, {PRIUNAT_IN_MEMORY, WHEN},
    };
    /* clang-format on */
    uint8_t kind = read_byte(cursor);
    return kind < JS_COUNT(saves) && read_single(cursor, "P8", saves[kind], descriptor);
}

static JS_IA64_INLINE bool read_p4(js_ia64_reader *reader, js_ia64_descriptor *descriptor) {
    uint64_t slots = reader->region_length;
    descriptor->mask = js_cursor_take(&reader->cursor, slots / JS_IA64_SLOTS_PER_MASK_BYTE +
                                                           (slots % JS_IA64_SLOTS_PER_MASK_BYTE != 0));
    return begin(descriptor, "P4", JS_IA64_SPILL_MASK);
}

static JS_IA64_INLINE bool read_p5(js_cursor *cursor, js_ia64_descriptor *descriptor) {
    enum { FR_BITS = 20 };
    js_ia64_items masks = 0;
    for (int i = 0; i < 3; i++)
        masks = masks << 8 | read_byte(cursor);
    return save_to_spill_area(descriptor, "P5",
                              masks >> FR_BITS << JS_IA64_ITEM_R4 | (masks & ((1U << FR_BITS) - 1))
                                                                        << JS_IA64_ITEM_F2);
}

static JS_IA64_INLINE bool read_in_prologue(js_ia64_reader *reader, uint8_t first,
                                            js_ia64_descriptor *descriptor) {
    js_cursor *cursor = &reader->cursor;
    js_ia64_items low_bits = first & 0x0f;
    switch (first >> 4) {
    case 0x8:
    case 0x9:
        return save_to_spill_area(descriptor, "P1", (js_ia64_items)(first & 0x1f) << JS_IA64_ITEM_B1);
    case 0xa: {
        uint8_t second = read_byte(cursor);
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
    uint8_t second = read_byte(cursor), third = read_byte(cursor);
    if (first == 0xf1)
        return save_to_grs(descriptor, "P9", (js_ia64_items)(second & 0x0f) << JS_IA64_ITEM_R4, third & 0x7f);
    descriptor->marker = (js_ia64_abi){true, second, third};
    return first == 0xff && begin(descriptor, "P10", JS_IA64_ABI_MARKER);
}

static JS_IA64_INLINE bool read_in_body(js_cursor *cursor, uint8_t first, js_ia64_descriptor *descriptor) {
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

/* The item that the low seven bits of an X record's register byte name, or more than NO_ITEM. */
static JS_IA64_INLINE unsigned item_of_code(uint8_t code) {
    /* Each entry is its item plus one. */
    enum {
        R4 = JS_IA64_ITEM_R4 + 1,
        B1 = JS_IA64_ITEM_B1 + 1,
        F2 = JS_IA64_ITEM_F2 + 1,
        F16 = JS_IA64_ITEM_F16 + 1
    };
    /* clang-format off */
    static const uint8_t items[128] = {
        [0x04] = R4, R4 + 1, R4 + 2, R4 + 3,
        [0x22] = F2, F2 + 1, F2 + 2, F2 + 3,
        [0x30] = F16, F16 + 1, F16 + 2, F16 + 3, F16 + 4, F16 + 5, F16 + 6, F16 + 7,
                 F16 + 8, F16 + 9, F16 + 10, F16 + 11, F16 + 12, F16 + 13, F16 + 14, F16 + 15,
        [0x41] = B1, B1 + 1, B1 + 2, B1 + 3, B1 + 4,
        [0x60] = PR + 1, PSP + 1, PRIUNAT + 1, RP + 1, BSP + 1, BSPSTORE + 1, RNAT + 1, UNAT + 1, FPSR + 1,
                 PFS + 1, LC + 1,
    };
    /* clang-format on */
    return items[code & 0x7f] - 1U;
}

enum { X1 = 0xf9, X2, X3, X4 };

static JS_IA64_INLINE bool read_move(js_cursor *cursor, uint8_t first, js_ia64_descriptor *descriptor) {
    static const char formats[][3] = {"X1", "X2", "X3", "X4"};
    uint8_t second = read_byte(cursor), code = first >= X3 ? read_byte(cursor) : second;
    unsigned item = item_of_code(code);
    if (item >= NO_ITEM)
        return false;
    descriptor->predicate = first >= X3 ? second & 0x3f : 0;
    descriptor->items = js_ia64_items_of(item);
    begin(descriptor, formats[first - X1], JS_IA64_MOVE);
    if (first == X1 || first == X3) {
        descriptor->time = read_number(cursor);
        descriptor->where = read_offset(cursor, second & 0x80);
        return true;
    }
    /* The high bits of these two bytes choose the class, so FRs follow on from GRs as they do here. */
    uint8_t target = read_byte(cursor);
    unsigned number = (code & 0x80 ? BR : GR) + target;
    descriptor->where = number == GR ? (js_ia64_where){JS_IA64_NOT_SAVED, 0} : to_register(number);
    descriptor->time = read_number(cursor);
    return number < JS_IA64_IP;
}

void js_ia64_explain_descriptor(const js_ia64_reader *reader, size_t offset, js_error *error);

typedef enum expected { HEADER, IN_PROLOGUE, IN_BODY } expected;

static JS_IA64_INLINE bool read_descriptor(js_ia64_reader *reader, expected kind,
                                           js_ia64_descriptor *descriptor, js_error *error) {
    js_cursor *cursor = &reader->cursor;
    size_t offset = cursor->offset++;
    uint8_t first = cursor->bytes.data[offset];
    bool valid;
    if (kind == HEADER)
        valid = read_region(reader, first, descriptor);
    else if (first >= X1 && first <= X4)
        valid = read_move(cursor, first, descriptor);
    else
        valid = kind == IN_BODY ? read_in_body(cursor, first, descriptor)
                                : read_in_prologue(reader, first, descriptor);
    if (valid && !cursor->failed)
        return true;
    js_ia64_explain_descriptor(reader, offset, error);
    return false;
}

#endif
