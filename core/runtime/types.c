#include "runtime/types.h"

enum { CONSTANT_PARENT = 1, CONSTANT_VALUE = 2 };

void js_types_init(js_types *types, js_runtime *runtime) {
    *types = (js_types){.runtime = runtime, .unknown = {.name = "?"}, .count = 1};
    if (runtime->ops->values->open)
        runtime->ops->values->open(types);
}

void js_types_deinit(js_types *types) {
    if (types->runtime && types->runtime->ops->values->close)
        types->runtime->ops->values->close(types);
    js_map_deinit(&types->known);
    js_map_deinit(&types->modules);
    js_map_deinit(&types->names);
    js_arena_deinit(&types->arena);
}

js_type *js_types_add(js_types *types, uint64_t key, js_type type) {
    if (types->count == JS_TYPE_LIMIT || strlen(type.name) > JS_TYPE_NAME_LIMIT)
        return &types->unknown;
    type.name = js_arena_string(&types->arena, type.name);
    type.index = types->count++;
    js_type *kept = js_arena_copy(&types->arena, &type, 1, sizeof type);
    if (type.name && kept && js_map_put(&types->known, key, kept))
        return kept;
    types->failed = true;
    return &types->unknown;
}

static uint64_t derived_key(js_type_kind kind, const js_type *from, unsigned detail) {
    const uint64_t facts[] = {kind, (uintptr_t)from, detail};
    return js_hash(facts, sizeof facts, 0);
}

js_type *js_types_primitive(js_types *types, unsigned element) {
    static const uint8_t kinds[] = {
        [0x02] = JS_TYPE_BOOL,     [0x03] = JS_TYPE_CHAR,     [0x04] = JS_TYPE_SIGNED,
        [0x05] = JS_TYPE_UNSIGNED, [0x06] = JS_TYPE_SIGNED,   [0x07] = JS_TYPE_UNSIGNED,
        [0x08] = JS_TYPE_SIGNED,   [0x09] = JS_TYPE_UNSIGNED, [0x0a] = JS_TYPE_SIGNED,
        [0x0b] = JS_TYPE_UNSIGNED, [0x0c] = JS_TYPE_FLOAT,    [0x0d] = JS_TYPE_FLOAT,
        [0x0e] = JS_TYPE_STRING,   [0x18] = JS_TYPE_SIGNED,   [0x19] = JS_TYPE_UNSIGNED,
        [0x1c] = JS_TYPE_CLASS,
    };
    if (element >= JS_COUNT(kinds) || kinds[element] == JS_TYPE_UNKNOWN)
        return &types->unknown;
    uint64_t key = derived_key(JS_TYPE_UNKNOWN, NULL, element);
    js_type *known = js_map_get(&types->known, key);
    if (known)
        return known;
    unsigned size = js_element_size(element);
    js_type type = {kinds[element], js_element_keyword(element), .size = size ? size : JS_REFERENCE_SIZE,
                    .was_asked = true};
    if (type.kind == JS_TYPE_STRING)
        types->runtime->ops->values->place_items(&type);
    return js_types_add(types, key, type);
}

js_type *js_types_pointer(js_types *types, js_type_kind kind, js_type *target) {
    uint64_t key = derived_key(kind, target, 0);
    js_type *known = js_map_get(&types->known, key);
    if (known)
        return known;
    JS_AUTO_BUFFER name = {0};
    js_buffer_printf(&name, kind == JS_TYPE_POINTER ? "%s*" : "ref %s", target ? target->name : "void");
    types->failed |= name.failed;
    return js_types_add(types, key,
                        (js_type){kind, js_buffer_text(&name), JS_REFERENCE_SIZE, .target = target});
}

js_type *js_types_array(js_types *types, js_type *element, unsigned rank) {
    if (rank > JS_RANK_LIMIT)
        return &types->unknown;
    uint64_t key = derived_key(JS_TYPE_ARRAY, element, rank);
    js_type *known = js_map_get(&types->known, key);
    if (known)
        return known;
    JS_AUTO_BUFFER name = {0};
    js_buffer_put(&name, element->name);
    js_name_rank(&name, rank);
    types->failed |= name.failed;
    js_type type = {JS_TYPE_ARRAY, js_buffer_text(&name), JS_REFERENCE_SIZE, .target = element, .rank = rank};
    types->runtime->ops->values->place_items(&type);
    return js_types_add(types, key, type);
}

bool js_types_add_member(js_types *types, js_members *members, js_member member) {
    if (members->count == JS_MEMBER_LIMIT || strlen(member.name) > JS_TYPE_NAME_LIMIT)
        return false;
    member.name = js_arena_string(&types->arena, member.name);
    types->failed |= !member.name || !js_vector_push(members, member);
    return !types->failed;
}

bool js_types_add_constants(js_types *types, js_metadata *metadata, uint32_t token, js_members *members) {
    js_rows fields = js_metadata_list(metadata, token, JS_TYPE_DEF_FIELDS);
    bool is_cheap = js_metadata_find_cost(metadata, JS_TABLE_CONSTANT) <= JS_MEMBER_LIMIT;
    for (uint32_t i = fields.first; is_cheap && i < fields.end && i - fields.first < JS_MEMBER_LIMIT; i++) {
        uint32_t field = js_metadata_list_item(metadata, JS_TABLE_FIELD, i);
        js_rows rows = js_metadata_find(metadata, JS_TABLE_CONSTANT, CONSTANT_PARENT, field);
        if (rows.first == rows.end)
            continue;
        js_bytes bytes = js_metadata_blob(metadata, js_token(JS_TABLE_CONSTANT, rows.first), CONSTANT_VALUE);
        js_member constant = {.name = js_metadata_string(metadata, field, JS_FIELD_NAME)};
        for (size_t n = JS_MIN(bytes.size, sizeof constant.value); n > 0; n--)
            constant.value = constant.value << 8 | bytes.data[n - 1];
        js_types_add_member(types, members, constant);
    }
    return js_metadata_check(metadata, NULL);
}

bool js_type_read_members(js_types *types, js_type *type) {
    bool can_have = type->kind == JS_TYPE_CLASS || type->kind == JS_TYPE_STRUCT || type->kind == JS_TYPE_ENUM;
    if (type->was_asked || !can_have)
        return type->has_members;
    type->was_asked = true;
    JS_AUTO_FREE js_members members = {0};
    if (!types->runtime->ops->values->members(types, type, &members))
        return false;
    type->members = js_arena_copy_vector(&types->arena, &members);
    type->has_members = type->members;
    type->member_count = type->members ? members.count : 0;
    types->failed |= !type->members;
    return type->has_members;
}

/* A program loads the framework's classes all the time, and few of them are worth new symbols. */
js_definition js_type_origin(uint64_t module, js_assembly *assembly, uint32_t token) {
    bool has_source = assembly && assembly->symbols && js_token_table(token) == JS_TABLE_TYPE_DEF;
    return has_source ? (js_definition){module, &assembly->metadata, token} : (js_definition){0};
}

void js_awaited_add(js_awaited *awaited, const js_types *types, const js_type *type) {
    awaited->runtime = types->runtime;
    if (type->origin.module && awaited->count < JS_AWAITED_LIMIT)
        awaited->classes[awaited->count++] = type->origin;
}

bool js_awaited_has_arrived(const js_awaited *awaited) {
    if (!awaited->count)
        return false;
    JS_CLEANUP(js_types_deinit) js_types types;
    js_types_init(&types, awaited->runtime);
    for (size_t i = 0; i < awaited->count && !types.failed; i++) {
        js_type *type =
            awaited->runtime->ops->values->defined(&types, awaited->classes[i], (js_type_span){0}, false);
        if (js_type_read_members(&types, type))
            return true;
    }
    return false;
}
