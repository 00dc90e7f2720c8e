#include "format/windows_unwind.h"

#include "isa/x64_epilog.h"

enum {
    PUSH = 0,
    ALLOCATE_LARGE = 1,
    ALLOCATE_SMALL = 2,
    SET_FRAME = 3,
    SAVE = 4,
    SAVE_FAR = 5,
    SAVE_VECTOR = 8,
    SAVE_VECTOR_FAR = 9,
    SET_FRAME_LARGE = 11,
};
enum { CHAINED = 4 << 3, WORD = 8, FRAME_UNIT = 16, FRAME_LIMIT = 1 << 30 };

typedef struct operation {
    uint8_t end; /* the offset after its instruction */
    uint8_t kind, number;
    uint64_t amount;
} operation;

size_t js_windows_unwind_size(const uint8_t header[4]) {
    return (4 + 2 * (size_t)header[2] + 3) & ~(size_t)3;
}

static bool read_operation(js_cursor *codes, uint8_t frame, operation *result, js_error *error) {
    uint8_t end = js_cursor_u8(codes), packed = js_cursor_u8(codes), detail = packed >> 4;
    *result = (operation){end, packed & 15, js_x64_from_encoding[detail], 0};
    switch (result->kind) {
    case PUSH:
        break;
    case ALLOCATE_LARGE:
        result->amount = detail ? js_cursor_u32(codes) : (uint64_t)js_cursor_u16(codes) * WORD;
        break;
    case ALLOCATE_SMALL:
        result->amount = (uint64_t)(detail + 1) * WORD;
        break;
    case SET_FRAME:
    case SET_FRAME_LARGE:
        result->number = js_x64_from_encoding[frame & 15];
        result->amount =
            (uint64_t)(result->kind == SET_FRAME ? frame >> 4U : js_cursor_u32(codes)) * FRAME_UNIT;
        break;
    case SAVE:
    case SAVE_VECTOR:
        result->amount = (uint64_t)js_cursor_u16(codes) * WORD;
        break;
    case SAVE_FAR:
    case SAVE_VECTOR_FAR:
        result->amount = js_cursor_u32(codes);
        break;
    default:
        return js_fail(error, JS_UNSUPPORTED, "unwind operation %u is not known", result->kind);
    }
    return js_cursor_check(codes, "an unwind record", error);
}

/* `depth` is the distance from rsp up to the CFA. */
static bool perform(operation step, js_rule *rule, int32_t *depth, js_error *error) {
    if (step.amount > (uint64_t)(FRAME_LIMIT - *depth))
        return js_fail(error, JS_CORRUPT, "an unwind record describes a frame of over a gigabyte");
    int32_t amount = (int32_t)step.amount;
    switch (step.kind) {
    case PUSH:
        *depth = JS_MIN(*depth + WORD, FRAME_LIMIT);
        js_rule_save(rule, js_saved_at_cfa(step.number, -*depth));
        break;
    case ALLOCATE_LARGE:
    case ALLOCATE_SMALL:
        *depth += amount;
        break;
    case SET_FRAME:
    case SET_FRAME_LARGE:
        rule->cfa = js_cfa_from(step.number, *depth - amount);
        break;
    case SAVE:
    case SAVE_FAR:
        js_rule_save(rule, js_saved_at_cfa(step.number, amount - *depth));
        break;
    default:
        break;
    }
    if (rule->cfa.base == JS_X64_RSP)
        rule->cfa.offset = *depth;
    return true;
}

bool js_add_x64_epilogs(js_bytes code, size_t position, uint32_t offset, const js_rule *body,
                        js_rule_rows *rows, js_error *error) {
    js_x64_epilog epilog;
    while (js_x64_next_epilog(code, &position, body->cfa.base != JS_X64_RSP, &epilog)) {
        for (size_t i = 0; i < epilog.count; i++)
            if (!js_rule_rows_add(rows, offset + epilog.rows[i].offset, &epilog.rows[i].rule, error))
                return false;
        if (position < code.size && !js_rule_rows_add(rows, offset + position, body, error))
            return false;
    }
    return true;
}

bool js_windows_unwind_rows(js_bytes record, js_bytes code, uint32_t offset, js_rule_rows *rows,
                            js_error *error) {
    js_cursor header = js_cursor_at(record, 0);
    uint8_t version = js_cursor_u8(&header), prolog_size = js_cursor_u8(&header);
    uint8_t slot_count = js_cursor_u8(&header), frame = js_cursor_u8(&header);
    js_cursor codes = js_cursor_at(js_cursor_take(&header, (size_t)slot_count * 2), 0);
    if (!js_cursor_check(&header, "an unwind record", error))
        return false;
    if ((version & 7) != 1)
        return js_fail(error, JS_CORRUPT, "an unwind record has version %u", version & 7);
    if (version & CHAINED)
        return js_fail(error, JS_UNSUPPORTED, "methods split into hot and cold parts are not supported");

    operation steps[UINT8_MAX];
    size_t count = 0;
    while (js_cursor_remaining(&codes))
        if (!read_operation(&codes, frame, &steps[count++], error))
            return false;

    js_rule rule = js_rule_at_entry(&js_cpu_x64);
    int32_t depth = WORD;
    if (!js_rule_rows_add(rows, offset, &rule, error))
        return false;
    /* The record lists the prolog backwards. */
    while (count--)
        if (!perform(steps[count], &rule, &depth, error) ||
            !js_rule_rows_add(rows, offset + steps[count].end, &rule, error))
            return false;
    return js_add_x64_epilogs(code, prolog_size, offset, &rule, rows, error);
}
