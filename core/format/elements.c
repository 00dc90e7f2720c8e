#include "format/elements.h"

#include "format/metadata.h"

enum { CONVENTION_GENERIC = 0x10, HAS_THIS = 0x20, EXPLICIT_THIS = 0x40 };

unsigned js_element_size(unsigned element) {
    /* bool, char, the integers (signed and then unsigned), float, double */
    static const uint8_t sizes[] = {[0x02] = 1, 2, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return element < JS_COUNT(sizes) ? sizes[element] : 0;
}

uint32_t js_cursor_array_shape(js_cursor *signature) {
    uint32_t rank = js_cursor_packed(signature);
    for (int list = 0; list < 2; list++) { /* sizes, then lower bounds */
        uint32_t count = js_cursor_packed(signature);
        signature->failed |= rank > JS_RANK_LIMIT || count > rank;
        for (; count && !signature->failed; count--)
            js_cursor_packed(signature);
    }
    return rank;
}

js_method_shape js_cursor_method_shape(js_cursor *signature) {
    uint8_t convention = js_cursor_u8(signature);
    if (convention & CONVENTION_GENERIC)
        js_cursor_packed(signature);
    return (js_method_shape){js_cursor_packed(signature),
                             (convention & (HAS_THIS | EXPLICIT_THIS)) == HAS_THIS};
}
