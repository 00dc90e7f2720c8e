/* Where a register of the current frame is, and what is there: the cases that a step seldom meets. */
#include "unwind/ia64/state.h"

static js_ia64_place stacked_place(const js_ia64_unwinder *unwinder, unsigned index) {
    const js_ia64_frame *frame = &unwinder->frame;
    if (index >= JS_MIN(js_ia64_stacked_count(frame), JS_IA64_STACKED_COUNT))
        return (js_ia64_place){0};
    unsigned rotating = js_ia64_rotating_count(frame->cfm);
    if (index < rotating)
        index = (index + js_ia64_gr_rotation(frame->cfm)) % rotating;
    uint64_t address = js_ia64_store_above(frame->bsp, index), store = unwinder->switch_count;
    for (; store && address >= unwinder->stores[store].stored_end; store--)
        address = js_ia64_store_address(js_ia64_store_index(address) + unwinder->stores[store].shift);
    return (js_ia64_place){address, JS_IA64_IN_BACKING_STORE | store << JS_IA64_STORE_SHIFT};
}

js_ia64_place js_ia64_place_of_any(const js_ia64_unwinder *unwinder, unsigned number) {
    if (number >= JS_IA64_REGISTER_COUNT)
        return (js_ia64_place){0};
    /* A return restores all three from one word. */
    if (!unwinder->frame.interrupted && (number == JS_IA64_PFS || number == JS_IA64_EC)) {
        js_ia64_place marker = unwinder->places[JS_IA64_CFM];
        marker.form |= number == JS_IA64_EC ? JS_IA64_EPILOG_FIELD : 0;
        return marker;
    }
    unsigned index = number % JS_IA64_REGISTER_FILE - JS_IA64_FIRST_STACKED;
    if (index >= JS_IA64_STACKED_COUNT)
        return unwinder->places[number];
    if (number < JS_IA64_FR)
        return stacked_place(unwinder, index);
    index = (index + js_ia64_fr_rotation(unwinder->frame.cfm)) % JS_IA64_STACKED_COUNT;
    return unwinder->places[JS_IA64_FR + JS_IA64_FIRST_STACKED + index];
}

bool js_ia64_read_any_place(js_ia64_unwinder *unwinder, js_ia64_place place, uint64_t *value,
                            js_error *error) {
    switch (js_ia64_kind_of(place)) {
    case JS_IA64_LOST:
        return js_fail(error, JS_NOT_FOUND, "its value was not saved");
    case JS_IA64_COMPUTED:
        *value = place.at;
        return true;
    case JS_IA64_IN_REGISTER:
        *value = unwinder->innermost[place.at].significand;
        return true;
    default:
        break;
    }
    bool is_second_word = (place.form & JS_IA64_HOLDS_FLOAT) && unwinder->memory.host.big_endian;
    return js_ia64_memory_word(&unwinder->memory,
                               js_ia64_kind_of(place) == JS_IA64_IN_MEMORY ? JS_IA64_MEMORY_STACK
                                                                           : JS_IA64_BACKING_STORE,
                               place.at + (is_second_word ? sizeof *value : 0), value, error);
}
