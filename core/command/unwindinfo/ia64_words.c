#include "command/unwindinfo/ia64_words.h"

#include "support/numbers.h"

#include <stdio.h>

enum { WHERE_SIZE = 32 };

static const char *const spill_classes[] = {
    [JS_IA64_SPILL_FR] = "FR", [JS_IA64_SPILL_GR] = "GR", [JS_IA64_SPILL_BR] = "BR"};

/* Brackets mean memory. */
static const char *where_text(js_ia64_where where, char text[WHERE_SIZE]) {
    switch (where.kind) {
    case JS_IA64_TO_REGISTER:
        return js_ia64_register_name((unsigned)where.value, text);
    case JS_IA64_TO_SP_OFFSET:
    case JS_IA64_TO_PSP_OFFSET:
        snprintf(text, WHERE_SIZE, "[%s%+" PRId64 "]", where.kind == JS_IA64_TO_SP_OFFSET ? "sp" : "psp",
                 (int64_t)where.value);
        return text;
    case JS_IA64_SP_PLUS:
        snprintf(text, WHERE_SIZE, "sp+%" PRIu64, where.value);
        return text;
    case JS_IA64_TO_SPILL_AREA:
        return "the spill area";
    default:
        return NULL;
    }
}

/* The usual descriptors do without printf, which would take most of a listing's time. */
static void put_number(js_buffer *out, const char *lead, uint64_t value) {
    js_buffer_put(out, lead);
    js_buffer_digits(out, value, 10, 1);
}

static void put_items(js_buffer *out, js_ia64_items items) {
    char name[JS_IA64_NAME_SIZE];
    if (!items)
        js_buffer_put(out, "nothing");
    while (items) {
        js_buffer_put(out, js_ia64_item_name(js_ia64_take_item(&items), name));
        if (items)
            js_buffer_put(out, ", ");
    }
}

static void put_save(js_buffer *out, const js_ia64_descriptor *descriptor) {
    char text[WHERE_SIZE];
    const char *where = where_text(descriptor->where, text);
    bool is_several = descriptor->items & (descriptor->items - 1);
    put_items(out, descriptor->items);
    js_buffer_put(out, where ? " to " : " restored");
    if (where)
        js_buffer_put(out, where);
    if (is_several && descriptor->where.kind == JS_IA64_TO_REGISTER)
        js_buffer_put(out, " and up");
}

static void put_spill_mask(js_buffer *out, js_bytes mask) {
    size_t count = 0;
    js_buffer_put(out, "saves");
    for (uint64_t slot = 0; slot < mask.size * JS_IA64_SLOTS_PER_MASK_BYTE; slot++)
        if (js_ia64_spill_at(mask, slot))
            js_buffer_printf(out, "%s %s at slot %" PRIu64, count++ ? "," : "",
                             spill_classes[js_ia64_spill_at(mask, slot)], slot);
    js_buffer_put(out, count ? "" : " nothing");
}

void js_ia64_descriptor_text(js_buffer *out, const js_ia64_descriptor *descriptor) {
    char text[WHERE_SIZE];
    switch (descriptor->statement) {
    case JS_IA64_PROLOGUE:
    case JS_IA64_BODY:
        put_number(out, descriptor->statement == JS_IA64_BODY ? "body of " : "prologue of ",
                   descriptor->count);
        js_buffer_put(out, descriptor->count == 1 ? " slot" : " slots");
        if (descriptor->items) {
            js_buffer_put(out, ": ");
            put_save(out, descriptor);
        }
        break;
    case JS_IA64_SAVE_WHERE:
        put_save(out, descriptor);
        break;
    case JS_IA64_SAVE_WHEN:
        put_items(out, descriptor->items);
        put_number(out, " saved at slot ", descriptor->time);
        break;
    case JS_IA64_FIXED_FRAME:
        put_number(out, "frame of ", descriptor->where.value);
        put_number(out, " bytes made at slot ", descriptor->time);
        break;
    case JS_IA64_SPILL_MASK:
        put_spill_mask(out, descriptor->mask);
        break;
    case JS_IA64_SPILL_BASE:
        js_buffer_printf(out, "the spill area ends at %s", where_text(descriptor->where, text));
        break;
    case JS_IA64_RETURN_LINK:
        js_buffer_printf(out, "the return link is %s", where_text(descriptor->where, text));
        break;
    case JS_IA64_ABI_MARKER:
        js_buffer_printf(out, "special frame of ABI %u, context %u", descriptor->marker.abi,
                         descriptor->marker.context);
        break;
    case JS_IA64_LABEL_STATE:
    case JS_IA64_COPY_STATE:
        js_buffer_printf(out, "%s state %" PRIu64,
                         descriptor->statement == JS_IA64_COPY_STATE ? "copy" : "label", descriptor->count);
        break;
    case JS_IA64_EPILOGUE:
        js_buffer_printf(out,
                         "epilogue of %" PRIu64 " prologue%s: sp restored %" PRIu64 " before the last slot",
                         descriptor->count + 1, descriptor->count ? "s" : "", descriptor->time);
        break;
    case JS_IA64_MOVE:
        put_save(out, descriptor);
        put_number(out, " at slot ", descriptor->time);
        if (descriptor->predicate)
            js_buffer_printf(out, " if p%u", descriptor->predicate);
        break;
    }
}

static json_t *items_json(js_ia64_items items) {
    char name[JS_IA64_NAME_SIZE];
    json_t *names = json_array();
    while (items)
        json_array_append_new(names, json_string(js_ia64_item_name(js_ia64_take_item(&items), name)));
    return names;
}

static json_t *where_json(js_ia64_where where) {
    char text[WHERE_SIZE];
    return js_json_text(where_text(where, text));
}

static json_t *spill_mask_json(js_bytes mask) {
    json_t *saves = json_array();
    for (uint64_t slot = 0; slot < mask.size * JS_IA64_SLOTS_PER_MASK_BYTE; slot++)
        if (js_ia64_spill_at(mask, slot))
            json_array_append_new(
                saves, json_pack("[Is]", (json_int_t)slot, spill_classes[js_ia64_spill_at(mask, slot)]));
    return saves;
}

static json_t *fields_json(const js_ia64_descriptor *descriptor) {
    uint64_t prologues = descriptor->count + 1;
    json_int_t time = (json_int_t)descriptor->time, count = (json_int_t)descriptor->count;
    switch (descriptor->statement) {
    case JS_IA64_PROLOGUE:
        return json_pack("{ss sI so so}", "kind", "prologue", "slots", count, "saves",
                         items_json(descriptor->items), "to",
                         descriptor->items ? where_json(descriptor->where) : json_null());
    case JS_IA64_BODY:
        return json_pack("{ss sI}", "kind", "body", "slots", count);
    case JS_IA64_SAVE_WHERE:
        return json_pack("{ss so so}", "kind", "where", "saves", items_json(descriptor->items), "to",
                         where_json(descriptor->where));
    case JS_IA64_SAVE_WHEN:
        return json_pack("{ss so sI}", "kind", "when", "saves", items_json(descriptor->items), "time", time);
    case JS_IA64_FIXED_FRAME:
        return json_pack("{ss sI sI}", "kind", "frame", "size", (json_int_t)descriptor->where.value, "time",
                         time);
    case JS_IA64_SPILL_MASK:
        return json_pack("{ss so}", "kind", "spill_mask", "times", spill_mask_json(descriptor->mask));
    case JS_IA64_SPILL_BASE:
    case JS_IA64_RETURN_LINK:
        return json_pack("{ss so}", "kind",
                         descriptor->statement == JS_IA64_SPILL_BASE ? "spill_base" : "return_link", "at",
                         where_json(descriptor->where));
    case JS_IA64_ABI_MARKER:
        return json_pack("{ss si si}", "kind", "abi", "abi", descriptor->marker.abi, "context",
                         descriptor->marker.context);
    case JS_IA64_LABEL_STATE:
    case JS_IA64_COPY_STATE:
        return json_pack("{ss sI}", "kind", descriptor->statement == JS_IA64_COPY_STATE ? "copy" : "label",
                         "label", count);
    case JS_IA64_EPILOGUE:
        return json_pack("{ss sI sI}", "kind", "epilogue", "prologues", (json_int_t)prologues, "time", time);
    default:
        return json_pack("{ss so so sI si}", "kind", "move", "saves", items_json(descriptor->items), "to",
                         where_json(descriptor->where), "time", time, "predicate", descriptor->predicate);
    }
}

json_t *js_ia64_descriptor_json(const js_ia64_descriptor *descriptor) {
    json_t *object = json_pack("{ss}", "format", descriptor->format);
    json_object_update_new(object, fields_json(descriptor));
    return object;
}

/* Until it is saved, rp is in the return link. */
static js_ia64_where rule_where(const js_ia64_rule *rule, unsigned item) {
    return rule->saved >> item & 1 ? rule->where[item]
                                   : (js_ia64_where){JS_IA64_TO_REGISTER, rule->return_link};
}

static js_ia64_items rule_items(const js_ia64_rule *rule) {
    return rule->saved | js_ia64_items_of(JS_IA64_ITEM_RP);
}

void js_ia64_rule_text(js_buffer *out, const js_ia64_rule *rule) {
    char name[JS_IA64_NAME_SIZE], text[WHERE_SIZE];
    for (js_ia64_items items = rule_items(rule); items;) {
        unsigned item = js_ia64_take_item(&items);
        js_buffer_printf(out, "%s=%s%s", js_ia64_item_name(item, name),
                         where_text(rule_where(rule, item), text), items ? " " : "");
    }
}

json_t *js_ia64_rule_json(const js_ia64_rule *rule) {
    char name[JS_IA64_NAME_SIZE];
    json_t *object = json_object();
    for (js_ia64_items items = rule_items(rule); items;) {
        unsigned item = js_ia64_take_item(&items);
        json_object_set_new(object, js_ia64_item_name(item, name), where_json(rule_where(rule, item)));
    }
    return object;
}
