#include "disasm/literal.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>

enum { VECTOR_LIMIT = 64, TEXT_LIMIT = 256 };

static const js_referent unknown = {JS_REFERENT_UNKNOWN, NULL};

static double float_at(const uint8_t *bytes, unsigned size) {
    union {
        uint32_t bits;
        float value;
    } single = {js_le32(bytes)};
    union {
        uint64_t bits;
        double value;
    } twice = {size == sizeof(double) ? js_le64(bytes) : 0};
    return size == sizeof(double) ? twice.value : single.value;
}

/* Float instructions also load masks and integers, which make odd floats. */
static bool are_plain_floats(const uint8_t *bytes, unsigned size, unsigned element) {
    const double smallest = size > element          ? 1e-30
                            : size == sizeof(float) ? FLT_MIN
                                                    : DBL_MIN,
                 largest = size == element ? DBL_MAX : 1e30;
    for (unsigned i = 0; i < size; i += element) {
        double value = fabs(float_at(bytes + i, element));
        if (!(value == 0 || (value >= smallest && value <= largest)))
            return false;
    }
    return true;
}

/* With the fewest digits that give the value back. */
static void put_float(js_buffer *out, double value, bool is_single) {
    char text[32];
    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (is_single ? strtof(text, NULL) == value : strtod(text, NULL) == value)
            break;
    }
    js_buffer_printf(out, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", is_single ? "f" : "");
}

/* .NET 11 merges stores to neighbouring fields into a constant, pointers included. */
static void put_integer(js_namer *namer, js_buffer *out, uint64_t value, unsigned size) {
    js_referent referent = value > UINT32_MAX ? js_namer_name(namer, JS_USE_VALUE, value) : unknown;
    if (referent.kind != JS_REFERENT_UNKNOWN && referent.name)
        js_buffer_put(out, referent.name);
    else
        js_buffer_printf(out, "0x%0*" PRIx64, (int)size * 2, value);
}

static void put_elements(js_namer *namer, js_buffer *out, const uint8_t *bytes, unsigned size,
                         unsigned element, bool are_floats) {
    bool all_alike = !memcmp(bytes, bytes + element, size - element);
    /* Braces also keep a lone integer from looking like an address. */
    bool has_braces = size > element || !are_floats;
    js_buffer_put(out, has_braces ? "{" : "");
    for (unsigned i = 0; i < (all_alike ? element : size); i += element) {
        uint8_t word[sizeof(uint64_t)] = {0};
        memcpy(word, bytes + i, JS_MIN(element, size - i));
        js_buffer_put(out, i ? ", " : "");
        if (are_floats)
            put_float(out, float_at(word, element), element == sizeof(float));
        else
            put_integer(namer, out, js_le64(word), element);
    }
    if (size > element && all_alike)
        js_buffer_printf(out, " x %u", size / element);
    js_buffer_put(out, has_braces ? "}" : "");
}

js_referent js_literal_number(js_namer *namer, const js_instruction *instruction, uint64_t address,
                              unsigned size) {
    uint8_t bytes[VECTOR_LIMIT];
    if (!size || size > sizeof bytes || !js_target_read(namer->target, address, bytes, size, NULL))
        return unknown;
    unsigned element = instruction->traits & JS_IS_DOUBLE ? sizeof(double) : sizeof(float);
    bool are_floats = (instruction->traits & (JS_IS_SINGLE | JS_IS_DOUBLE)) && size % element == 0 &&
                      are_plain_floats(bytes, size, element);
    /* A debugger runs in its user's locale, whose decimal mark may be a comma. */
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    locale_t previous = uselocale(plain);
    JS_AUTO_BUFFER name = {0};
    put_elements(namer, &name, bytes, size, are_floats ? element : JS_MIN(size, sizeof(uint64_t)),
                 are_floats);
    uselocale(previous);
    if (plain)
        freelocale(plain);
    namer->failed |= name.failed || !plain;
    return js_namer_keep(namer, JS_REFERENT_CONSTANT, "%s", js_buffer_text(&name));
}

js_referent js_literal_text(js_namer *namer, uint64_t address) {
    uint8_t text[TEXT_LIMIT], units[TEXT_LIMIT][2] = {{0}};
    size_t size = js_target_read_some(namer->target, address, text, sizeof text);
    size_t length = strnlen((const char *)text, size);
    for (size_t i = 0; i < length; i++) {
        if ((text[i] < ' ' || text[i] > '~') && !strchr("\n\r\t", text[i]))
            return unknown;
        units[i][0] = text[i];
    }
    if (!length)
        return unknown;
    JS_AUTO_BUFFER name = {0};
    js_referent_quote(&name, units, length);
    return js_namer_keep(namer, JS_REFERENT_STRING, "%s", js_buffer_text(&name));
}
