#include "format/clr_debug_info.h"

enum { IL_BIAS = 3, MARKS_CALL = 0x10, PACKED_MARKS_CALL = 1, NIBBLE_LIMIT = 11 };
enum { VARIABLE_BIAS = 4, VARIABLE_BIAS_FROM_11 = 6, CALL_RESULT = -5 };

/* Three bits a nibble, most significant first. */
static uint32_t read_number(js_bits *bits) {
    uint32_t value = 0;
    for (unsigned i = 0; i < NIBBLE_LIMIT; i++) {
        uint32_t nibble = js_bits_read(bits, 4);
        value = value << 3 | (nibble & 7);
        if (!(nibble & 8))
            return value;
    }
    js_bits_skip(bits, UINT64_MAX);
    return 0;
}

/* Of a packed field: 1 to 32 bits. */
static uint32_t read_width(js_bits *bits) {
    uint32_t less_one = read_number(bits);
    if (less_one < 32)
        return less_one + 1;
    js_bits_skip(bits, UINT64_MAX);
    return 1;
}

static int32_t read_signed(js_bits *bits) {
    uint32_t value = read_number(bits);
    return value & 1 ? -(int32_t)(value >> 1) : (int32_t)(value >> 1);
}

static js_clr_debug_parts read_header_before_11(js_bits *bits) {
    uint64_t map_size = read_number(bits), second_map_size = 0;
    /* A method that a profiler rewrote also has a map to its original IL. */
    if (map_size == UINT32_MAX) {
        map_size = read_number(bits);
        second_map_size = read_number(bits);
    }
    uint64_t variables_size = read_number(bits), start = (bits->position + 7) / 8;
    return (js_clr_debug_parts){start, map_size, start + map_size + second_map_size, variables_size};
}

/* A long header opens with 0, and also has the sizes of the parts that follow the variables: the second map,
 * patchpoints, inlining, and awaits. */
static js_clr_debug_parts read_header(js_bits *bits) {
    enum { LATER_PARTS = 4 };
    uint64_t first = read_number(bits), map_size = first ? first : read_number(bits);
    uint64_t variables_size = read_number(bits);
    for (unsigned i = 0; !first && i < LATER_PARTS; i++)
        read_number(bits);
    uint64_t start = (bits->position + 7) / 8;
    return (js_clr_debug_parts){start, map_size, start + map_size, variables_size};
}

bool js_clr_debug_header(js_bytes header, js_clr_debug_format format, js_clr_debug_parts *parts,
                         js_error *error) {
    if (format == JS_CLR_DEBUG_UNKNOWN)
        return js_fail(error, JS_UNSUPPORTED, "the debug info of a preview of .NET is not read");
    js_bits bits = js_bits_at(header, 0);
    *parts = format >= JS_CLR_DEBUG_11 ? read_header(&bits) : read_header_before_11(&bits);
    return js_bits_check(&bits, "a method's debug info", error);
}

bool js_clr_debug_map(js_bytes map, js_clr_debug_format format, js_clr_boundaries *boundaries,
                      js_error *error) {
    bool packed = format >= JS_CLR_DEBUG_10;
    unsigned flag_width = format >= JS_CLR_DEBUG_11 ? 3 : 2;
    js_bits bits = js_bits_at(map, 0);
    uint32_t count = map.size ? read_number(&bits) : 0, native_width = 0, il_width = 0;
    if (packed && count) {
        native_width = read_width(&bits);
        il_width = read_width(&bits);
        js_bits_skip(&bits, -bits.position % 8);
    }
    uint32_t native_offset = 0;
    for (uint32_t i = 0; i < count && !bits.failed; i++) {
        bool marks_call = packed && (js_bits_read(&bits, flag_width) & PACKED_MARKS_CALL);
        native_offset += packed ? js_bits_read(&bits, native_width) : read_number(&bits);
        uint32_t il_offset = packed ? js_bits_read(&bits, il_width) : read_number(&bits);
        marks_call |= !packed && (read_number(&bits) & MARKS_CALL);
        js_clr_boundary boundary = {native_offset, (int32_t)(il_offset - IL_BIAS)};
        if (!marks_call && !js_vector_push(boundaries, boundary))
            return js_fail_memory(error);
    }
    return js_bits_check(&bits, "a method's IL map", error);
}

/* A call's result has the call's IL offset in place of a length. */
static js_clr_variable read_number_and_range(js_bits *bits, js_clr_debug_format format) {
    js_clr_variable variable = {0};
    if (format >= JS_CLR_DEBUG_11)
        variable.number = (int32_t)(read_number(bits) - VARIABLE_BIAS_FROM_11);
    variable.start = read_number(bits);
    variable.end = variable.start + read_number(bits);
    if (format < JS_CLR_DEBUG_11)
        variable.number = (int32_t)(read_number(bits) - VARIABLE_BIAS);
    return variable;
}

bool js_clr_debug_variables(js_bytes table, js_clr_debug_format format, js_clr_variables *variables,
                            js_error *error) {
    static const uint8_t operand_counts[] = {1, 1, 1, 2, 2, 2, 3, 3, 2, 1, 1};
    js_bits bits = js_bits_at(table, 0);
    uint32_t count = table.size ? read_number(&bits) : 0;
    for (uint32_t i = 0; i < count && !bits.failed; i++) {
        js_clr_variable variable = read_number_and_range(&bits, format);
        uint32_t kind = read_number(&bits);
        if (kind >= JS_COUNT(operand_counts))
            return js_fail(error, JS_CORRUPT, "a variable has the unknown kind of location %u", kind);
        variable.location = JS_MIN(kind, JS_CLR_ELSEWHERE);
        variable.base = read_number(&bits);
        for (unsigned operand = 1; operand < operand_counts[kind]; operand++)
            variable.offset = read_signed(&bits);
        if (variable.number != CALL_RESULT && !js_vector_push(variables, variable))
            return js_fail_memory(error);
    }
    return js_bits_check(&bits, "a method's variables", error);
}
