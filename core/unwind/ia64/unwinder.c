/* An unwinder's life, the start of a walk, and the questions about a frame. */
#include "unwind/ia64/state.h"

static const js_ia64_float float_one = {UINT64_C(1) << 63, 0xffff}, nat_value = {0, 0x1fffe};
/* setf.sig gives an integer this exponent. */
enum { INTEGER_EXPONENT = 0x1003e, SIGN_AND_EXPONENT = 0x3ffff };

js_ia64_unwinder *js_ia64_create(const js_ia64_host *host, js_error *error) {
    if (!host->read || !host->find_table) {
        js_error_set(error, JS_USAGE, "an IA-64 host needs both `read` and `find_table`");
        return NULL;
    }
    js_ia64_unwinder *unwinder = calloc(1, sizeof *unwinder);
    if (!unwinder) {
        js_error_set(error, JS_NO_MEMORY, "out of memory");
        return NULL;
    }
    unwinder->memory.host = *host;
    unwinder->caches_rules = true;
    for (size_t i = 0; i < JS_COUNT(unwinder->store_offsets); i++)
        unwinder->store_offsets[i] =
            (int16_t)(js_ia64_store_address(i) - JS_IA64_GROUPS_AROUND * JS_IA64_GROUP_SIZE);
    return unwinder;
}

void js_ia64_destroy(js_ia64_unwinder *unwinder) {
    if (!unwinder)
        return;
    js_ia64_reset_cache(unwinder, false);
    js_ia64_workspace_deinit(&unwinder->workspace);
    js_buffer_deinit(&unwinder->descriptors);
    js_map_deinit(&unwinder->visited);
    free(unwinder->trail.items);
    free(unwinder);
}

static bool is_fr(unsigned number) {
    return number >= JS_IA64_FR && number < JS_IA64_BR;
}

static void set_innermost(js_ia64_unwinder *unwinder, unsigned number, js_ia64_float value, bool nat) {
    unwinder->innermost[number] = value;
    unwinder->places[number] = (js_ia64_place){number, JS_IA64_IN_REGISTER | (nat ? JS_IA64_NAT_SET : 0) |
                                                           (is_fr(number) ? JS_IA64_HOLDS_FLOAT : 0)};
    unwinder->rule = NULL;
}

void js_ia64_start(js_ia64_unwinder *unwinder, uint64_t ip, uint64_t sp, uint64_t bsp, uint64_t cfm) {
    js_ia64_memory_forget(&unwinder->memory);
    js_map_deinit(&unwinder->visited);
    unwinder->trail.count = unwinder->switch_count = 0;
    cfm = js_ia64_marker_of(cfm);
    js_ia64_enter_frame(unwinder, (js_ia64_frame){ip, sp, bsp, cfm, .interrupted = true});
    unwinder->plain_stacked = 0; /* the marker may be invalid */
    unwinder->stores[0] = (js_ia64_store){.stored_end = js_ia64_store_above(bsp, js_ia64_frame_size(cfm))};

    memset(unwinder->places, 0, sizeof unwinder->places);
    unwinder->places[JS_IA64_GR] = unwinder->places[JS_IA64_BSP] = js_ia64_computed(0);
    set_innermost(unwinder, JS_IA64_FR, (js_ia64_float){0}, false);
    set_innermost(unwinder, JS_IA64_FR + 1, float_one, false);
    set_innermost(unwinder, JS_IA64_IP, (js_ia64_float){.significand = ip}, false);
    set_innermost(unwinder, JS_IA64_SP, (js_ia64_float){.significand = sp}, false);
    set_innermost(unwinder, JS_IA64_CFM, (js_ia64_float){.significand = cfm}, false);
}

bool js_ia64_set_register(js_ia64_unwinder *unwinder, unsigned number, uint64_t value, bool nat) {
    bool is_static_gr = number > JS_IA64_GR && number < JS_IA64_FIRST_STACKED && number != JS_IA64_SP;
    bool is_other = (number >= JS_IA64_BR && number < JS_IA64_IP) ||
                    (number >= JS_IA64_PR && number < JS_IA64_REGISTER_COUNT);
    if (unwinder->frame.level || !(is_static_gr || is_other))
        return false;
    set_innermost(unwinder, number, (js_ia64_float){.significand = value}, nat && is_static_gr);
    if (number == JS_IA64_RNAT)
        unwinder->stores[0].rnat = unwinder->places[number];
    return true;
}

bool js_ia64_set_float(js_ia64_unwinder *unwinder, unsigned number, js_ia64_float value) {
    if (unwinder->frame.level || !is_fr(number) || number <= JS_IA64_FR + 1)
        return false;
    set_innermost(unwinder, number, value, false);
    return true;
}

const js_ia64_frame *js_ia64_get_frame(const js_ia64_unwinder *unwinder) {
    return &unwinder->frame;
}

js_ia64_location js_ia64_get_location(const js_ia64_unwinder *unwinder, unsigned number) {
    js_ia64_place place = js_ia64_place_of(unwinder, number);
    js_ia64_location_kind kind = js_ia64_kind_of(place);
    return (js_ia64_location){kind, kind > JS_IA64_COMPUTED ? place.at : 0};
}

static bool fail_for_register(unsigned number, js_error *error) {
    char name[JS_IA64_NAME_SIZE];
    return error && js_fail_within(error, "register %s", js_ia64_register_name(number, name));
}

bool js_ia64_get_register(js_ia64_unwinder *unwinder, unsigned number, uint64_t *value, js_error *error) {
    if (is_fr(number) || number >= JS_IA64_REGISTER_COUNT)
        return js_fail(error, JS_USAGE, "register %u is not an integer register", number);
    if (number >= JS_IA64_IP && number <= JS_IA64_CFM) {
        const js_ia64_frame *frame = &unwinder->frame;
        *value = number == JS_IA64_IP ? frame->ip : number == JS_IA64_BSP ? frame->bsp : frame->cfm;
        return true;
    }
    js_ia64_place place = js_ia64_place_of(unwinder, number);
    if (!js_ia64_read_place(unwinder, place, value, error))
        return fail_for_register(number, error);
    if (place.form & JS_IA64_EPILOG_FIELD)
        *value = js_ia64_epilog_count(*value);
    return true;
}

static bool read_float(js_ia64_unwinder *unwinder, js_ia64_place place, js_ia64_float *value,
                       js_error *error) {
    if (!js_ia64_read_place(unwinder, place, &value->significand, error))
        return false;
    /* The descriptors can name an integer register for an FR, which then has the significand. */
    value->sign_and_exponent = INTEGER_EXPONENT;
    if (!(place.form & JS_IA64_HOLDS_FLOAT))
        return true;
    if (js_ia64_kind_of(place) == JS_IA64_IN_REGISTER) {
        *value = unwinder->innermost[place.at];
        return true;
    }
    uint64_t other_word = place.at + (unwinder->memory.host.big_endian ? 0 : sizeof(uint64_t));
    return js_ia64_memory_word(&unwinder->memory, JS_IA64_MEMORY_STACK, other_word, &value->sign_and_exponent,
                               error);
}

static bool read_nat(js_ia64_unwinder *unwinder, js_ia64_place place, bool *nat, js_error *error) {
    uint64_t flags = place.form;
    if (place.form & JS_IA64_HOLDS_FLOAT) {
        js_ia64_float value;
        if (!read_float(unwinder, place, &value, error))
            return false;
        if (value.significand == nat_value.significand &&
            (value.sign_and_exponent & SIGN_AND_EXPONENT) == nat_value.sign_and_exponent)
            flags = JS_IA64_NAT_SET;
    } else if (js_ia64_kind_of(place) == JS_IA64_IN_BACKING_STORE) {
        const js_ia64_store *store = &unwinder->stores[place.form >> JS_IA64_STORE_SHIFT];
        uint64_t nat_word = place.at | JS_IA64_NAT_WORD;
        flags = js_ia64_nat_flag(
            unwinder,
            nat_word < store->stored_end ? (js_ia64_place){nat_word, JS_IA64_IN_BACKING_STORE} : store->rnat,
            js_ia64_word_in_group(place.at));
    }
    *nat = flags & JS_IA64_NAT_SET;
    return (js_ia64_kind_of(place) != JS_IA64_LOST && !(flags & JS_IA64_NAT_LOST)) ||
           js_fail(error, JS_NOT_FOUND, "its NaT bit was not saved");
}

bool js_ia64_get_nat(js_ia64_unwinder *unwinder, unsigned number, bool *nat, js_error *error) {
    if (number >= JS_IA64_FR)
        return js_fail(error, JS_USAGE, "register %u has no NaT bit", number);
    js_ia64_place place = js_ia64_place_of(unwinder, number);
    return read_nat(unwinder, place, nat, error) || fail_for_register(number, error);
}

bool js_ia64_get_float(js_ia64_unwinder *unwinder, unsigned number, js_ia64_float *value, js_error *error) {
    if (!is_fr(number))
        return js_fail(error, JS_USAGE, "register %u is not a floating-point register", number);
    return read_float(unwinder, js_ia64_place_of(unwinder, number), value, error) ||
           fail_for_register(number, error);
}

bool js_ia64_get_symbol(js_ia64_unwinder *unwinder, js_ia64_symbol *symbol, js_error *error) {
    const js_ia64_host *host = &unwinder->memory.host;
    const js_ia64_frame *frame = &unwinder->frame;
    bool has_rule = js_ia64_find_rule(unwinder, NULL);
    *symbol = (js_ia64_symbol){.start = has_rule ? unwinder->rule->entry.start : 0};
    bool is_named =
        host->find_symbol && host->find_symbol(host->context, frame->ip - !frame->interrupted, symbol);
    symbol->offset = symbol->start ? frame->ip - symbol->start : 0;
    return is_named || symbol->start ||
           js_fail(error, JS_NOT_FOUND, "no symbol or unwind entry covers 0x%" PRIx64, frame->ip);
}
