#include "runtime/coreclr/value_types.h"

enum { CLASS_PADDING = 49, CLASS_PADDING_IN_8 = 51, OFFSET_MASK = (1 << JS_CLR_FIELD_OFFSET_BITS) - 1 };
enum { VECTOR_ITEMS = 16 };
enum { FIELD_IS_STATIC = 0x10 }; /* in the metadata */

/* What js_type.source points to. js_type.handle is a MethodTable with the type's layout, or 0. */
typedef struct type_source {
    js_definition definition;
    js_type_span arguments;
    const char *shared_name;
} type_source;

typedef struct reader {
    js_clr_finder finder;
    js_types *types;
} reader;

static void open_reader(js_types *types) {
    reader *self = types->state = calloc(1, sizeof *self);
    types->failed |= !self || !js_clr_finder_init(&self->finder, types->runtime);
    if (self)
        self->types = types;
}

static void close_reader(js_types *types) {
    reader *self = types->state;
    if (self)
        js_clr_finder_deinit(&self->finder);
    free(self);
}

static uint64_t word(const reader *self, uint64_t address) {
    return js_clr_word(self->finder.naming, address);
}

static const char *shared_name_of(const js_type *type) {
    const type_source *source = type->source;
    return js_type_is_object(type) ? JS_CLR_SHARED_TYPE : source ? source->shared_name : type->name;
}

static const char *spell(reader *self, const type_source *source, bool is_shared) {
    return js_types_spell(self->types, source->definition, source->arguments,
                          is_shared ? shared_name_of : NULL);
}

static uint64_t find_layout(reader *self, const type_source *source) {
    if (source->arguments.count)
        return js_clr_find_layout(&self->finder, source->definition, source->shared_name);
    return js_clr_type_of_row(self->finder.naming, source->definition.module,
                              js_token_row(source->definition.token));
}

static bool is_enum(js_definition type) {
    uint32_t base = js_metadata_get(type.metadata, type.token, JS_TYPE_DEF_EXTENDS);
    return js_token_row(base) && js_token_table(base) != JS_TABLE_TYPE_SPEC &&
           strcmp(js_metadata_string(type.metadata, base, JS_TYPE_NAME), "Enum") == 0 &&
           strcmp(js_metadata_string(type.metadata, base, JS_TYPE_NAMESPACE), "System") == 0;
}

/* An enum's one instance field has the type of its numbers. */
static js_type *number_of_enum(reader *self, js_definition type) {
    js_rows fields = js_metadata_list(type.metadata, type.token, JS_TYPE_DEF_FIELDS);
    for (uint32_t i = fields.first; i < fields.end && js_types_may_go_on(self->types); i++) {
        uint32_t field = js_metadata_list_item(type.metadata, JS_TABLE_FIELD, i);
        js_cursor signature = js_cursor_at(js_metadata_blob(type.metadata, field, JS_FIELD_SIGNATURE), 1);
        if (!(js_metadata_get(type.metadata, field, JS_FIELD_FLAGS) & FIELD_IS_STATIC))
            return js_types_primitive(self->types, js_cursor_u8(&signature));
    }
    return &self->types->unknown;
}

static void measure_value(reader *self, const type_source *source, js_type *type) {
    if (is_enum(source->definition)) {
        type->target = number_of_enum(self, source->definition);
        type->size = type->target->size;
        type->kind = type->size && type->target->kind < JS_TYPE_FLOAT ? JS_TYPE_ENUM : JS_TYPE_UNKNOWN;
        return;
    }
    type->handle = type->handle ? type->handle : find_layout(self, source);
    js_peek peek = {.target = self->finder.namer.target};
    uint32_t boxed = js_peek_u32(&peek, type->handle + JS_CLR_TABLE_BASE_SIZE);
    uint64_t class = js_clr_class_of(self->finder.naming, type->handle);
    bool is_8 = self->finder.naming->clr->layout.major == 8;
    uint8_t padding = js_peek_u8(&peek, class + (is_8 ? CLASS_PADDING_IN_8 : CLASS_PADDING));
    type->kind = peek.failed || boxed <= padding ? JS_TYPE_UNKNOWN : JS_TYPE_STRUCT;
    type->size = type->kind == JS_TYPE_STRUCT ? boxed - padding : 0;
}

static unsigned element_named(const char *name) {
    for (unsigned element = 0; element <= JS_ELEMENT_OBJECT; element++)
        if (js_element_keyword(element) && strcmp(js_element_keyword(element), name) == 0)
            return element;
    return strcmp(name, JS_CLR_SHARED_TYPE) == 0 ? JS_ELEMENT_OBJECT : 0;
}

/* `handle` may be 0. */
static js_type *defined_type(reader *self, type_source source, bool is_value, uint64_t handle) {
    js_types *types = self->types;
    uint64_t key = js_definition_key(source.definition);
    key = js_hash(source.arguments.items, source.arguments.count * sizeof(js_type *), key);
    js_type *known = js_map_get(&types->known, key);
    if (known)
        return known;
    js_type type = {JS_TYPE_CLASS, spell(self, &source, false), JS_REFERENCE_SIZE, .handle = handle};
    source.shared_name = source.arguments.count ? spell(self, &source, true) : type.name;
    if (!type.name || !source.shared_name)
        return &types->unknown;
    if (element_named(type.name))
        return js_types_primitive(types, element_named(type.name));
    /* A TypeRef that leads nowhere still has a name. */
    bool is_defined = js_token_table(source.definition.token) == JS_TABLE_TYPE_DEF;
    if (is_value && is_defined)
        measure_value(self, &source, &type);
    else if (is_value)
        type = (js_type){.name = type.name};
    type.was_asked = !is_defined;
    if (!is_value && !source.arguments.count) {
        uint64_t module = source.definition.module;
        js_assembly *assembly = js_coreclr_assembly(self->finder.naming->clr, module, NULL);
        type.origin = js_type_origin(module, assembly, source.definition.token);
    }
    type.source = js_arena_copy(&types->arena, &source, 1, sizeof source);
    bool is_sound = js_metadata_check(source.definition.metadata, NULL) && type.source;
    return is_sound ? js_types_add(types, key, type) : &types->unknown;
}

// NOLINTBEGIN(misc-no-recursion): types nest, to a depth that js_types_may_go_on bounds
static js_type *type_of_handle(reader *self, uint64_t handle);

static js_type_span types_at(reader *self, uint64_t handles, size_t count) {
    js_type_span arguments = js_types_span(self->types, js_types_may_go_on(self->types) ? count : 0);
    for (size_t i = 0; i < arguments.count; i++)
        arguments.items[i] = type_of_handle(self, word(self, handles + JS_CLR_WORD * i));
    return arguments;
}

static js_type *type_of_table(reader *self, uint64_t table) {
    js_peek peek = {.target = self->finder.namer.target};
    uint32_t flags = js_peek_u32(&peek, table + JS_CLR_TABLE_FLAGS);
    if ((flags & JS_CLR_CATEGORY_MASK) == JS_CLR_CATEGORY_ARRAY)
        return js_types_array(self->types, type_of_handle(self, word(self, table + JS_CLR_TABLE_ELEMENT)),
                              flags & JS_CLR_IS_VECTOR ? 0 : js_coreclr_array_rank(&peek, table));
    type_source source = {.definition = js_clr_definition_of(&self->finder, table)};
    if (!source.definition.module)
        return &self->types->unknown;
    size_t count;
    uint64_t handles = js_coreclr_argument_handles(&peek, table, &count);
    if (count)
        source.arguments = types_at(self, handles, count);
    return defined_type(self, source, (flags & JS_CLR_CATEGORY_MASK) == JS_CLR_CATEGORY_VALUE_TYPE, table);
}

static js_type *type_of_handle(reader *self, uint64_t handle) {
    if (!js_types_may_go_on(self->types) || (handle & JS_CLR_TYPE_DESC_TAG) ||
        !js_coreclr_is_method_table(self->finder.naming->clr, handle))
        return &self->types->unknown;
    self->types->depth++;
    js_type *type = type_of_table(self, handle);
    self->types->depth--;
    return type;
}

/* `table` has the layout of `type`. A class's FieldDescs begin with those of its own instance fields. */
static bool add_fields(reader *self, const js_type *type, uint64_t table, js_members *members) {
    const type_source *source = type->source;
    js_signature_context within = {source->definition, .type = source->arguments};
    js_metadata *metadata = within.scope.metadata;
    js_peek peek = {.target = self->finder.namer.target};
    uint32_t base = js_metadata_get(metadata, within.scope.token, JS_TYPE_DEF_EXTENDS);
    if (type->kind == JS_TYPE_CLASS && js_token_row(base)) {
        const js_type *parent = js_types_of_token(self->types, &within, base, (js_type_span){0}, false);
        const type_source *inherited = parent->source;
        /* A class's own fields are right even without those that it inherits. */
        self->types->depth++;
        if (inherited && js_token_table(inherited->definition.token) == JS_TABLE_TYPE_DEF &&
            js_types_may_go_on(self->types))
            add_fields(self, parent, word(self, table + JS_CLR_TABLE_PARENT), members);
        self->types->depth--;
    }
    uint64_t class = js_clr_class_of(self->finder.naming, table),
             field = word(self, class + JS_CLR_CLASS_FIELDS);
    js_rows rows = js_metadata_list(metadata, within.scope.token, JS_TYPE_DEF_FIELDS);
    for (uint32_t i = rows.first; i < rows.end && js_types_may_go_on(self->types); i++) {
        uint32_t token = js_metadata_list_item(metadata, JS_TABLE_FIELD, i);
        if (js_metadata_get(metadata, token, JS_FIELD_FLAGS) & FIELD_IS_STATIC)
            continue;
        uint32_t identity = js_peek_u32(&peek, field + JS_CLR_FIELD_TOKEN);
        if (js_token_row(identity) != js_token_row(token) || (identity & JS_CLR_FIELD_IS_STATIC))
            return false;
        js_cursor signature = js_cursor_at(js_metadata_blob(metadata, token, JS_FIELD_SIGNATURE), 1);
        js_member member = {js_metadata_string(metadata, token, JS_FIELD_NAME),
                            js_types_read(self->types, &within, &signature),
                            js_peek_u32(&peek, field + JS_CLR_FIELD_OFFSET) & OFFSET_MASK};
        member.value += type->kind == JS_TYPE_CLASS ? JS_CLR_OBJECT_HEADER : 0;
        if (peek.failed || !js_metadata_check(metadata, NULL) ||
            !js_types_add_member(self->types, members, member))
            return false;
        field += JS_CLR_FIELD_SIZE;
    }
    return js_metadata_check(metadata, NULL);
}
// NOLINTEND(misc-no-recursion)

static bool read_members(js_types *types, const js_type *type, js_members *members) {
    reader *self = types->state;
    const type_source *source = type->source;
    if (type->kind == JS_TYPE_ENUM)
        return js_types_add_constants(types, source->definition.metadata, source->definition.token, members);
    uint64_t table = type->handle ? type->handle : find_layout(self, source);
    return table && add_fields(self, type, table, members);
}

static bool declare(js_types *types, js_method *method, js_declarations *declarations) {
    reader *self = types->state;
    js_coreclr *clr = js_coreclr_of(types->runtime);
    js_coreclr_method_desc desc;
    if (!js_coreclr_read_method_desc(clr, method->code.handle, &desc, NULL) ||
        !(declarations->assembly = js_coreclr_assembly(clr, desc.module, NULL)))
        return false;
    js_metadata *metadata = &declarations->assembly->metadata;
    js_type *owner = type_of_handle(self, desc.method_table);
    js_signature_context within = {.scope = {desc.module, metadata, desc.token}};
    if (owner->source)
        within.type = ((const type_source *)owner->source)->arguments;
    if (desc.classification == JS_METHOD_INSTANTIATED)
        within.method = types_at(self, word(self, desc.address + clr->layout.method_arguments),
                                 (uint16_t)word(self, desc.address + clr->layout.method_argument_count));

    js_types_declare_arguments(types, &within, owner, declarations);
    js_types_declare_locals(types, &within, declarations);

    const char *tier = js_method_identity(method)->tier;
    declarations->token = desc.token;
    declarations->starts_midway = !tier || strstr(tier, "OSR");
    declarations->splits_structs = !tier || !(strstr(tier, "Tier-0") || strstr(tier, "MinOpts"));
    return js_metadata_check(metadata, NULL);
}

/* Any array but a vector has a length and a lower bound for each dimension before its elements. */
static void place_items(js_type *type) {
    type->length_offset = JS_CLR_LENGTH_OFFSET;
    type->items_offset =
        type->kind == JS_TYPE_STRING ? JS_CLR_CHARACTERS_OFFSET : VECTOR_ITEMS + JS_CLR_WORD * type->rank;
}

static js_type *find_defined(js_types *types, js_definition definition, js_type_span arguments,
                             bool is_value) {
    reader *self = types->state;
    /* An awaited class is from an earlier stop, and its assembly may have been closed since. */
    js_assembly *assembly = js_coreclr_assembly(self->finder.naming->clr, definition.module, NULL);
    if (!assembly)
        return &types->unknown;
    definition.metadata = &assembly->metadata;
    return defined_type(self, (type_source){definition, arguments, NULL}, is_value, 0);
}

const js_value_ops js_coreclr_values = {
    .open = open_reader,
    .close = close_reader,
    .declare = declare,
    .defined = find_defined,
    .members = read_members,
    .place_items = place_items,
    .core_library = "System.Private.CoreLib",
};
