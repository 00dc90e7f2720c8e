#include "runtime/coreclr/value_types.h"

#include "format/speller.h"

enum {
    TABLE_BASE_SIZE = 4,
    TABLE_PARENT = 16,
    TABLE_DICTIONARIES = 48,
    TABLE_ELEMENT = 48,
    TYPE_DESC_TAG = 2
};
enum {
    CATEGORY_MASK = 0xc0000,
    VALUE_TYPE = 0x40000,
    ARRAY = 0x80000,
    VECTOR = 0x20000,
    GENERICS_MASK = 0x30
};
enum { CLASS_FIELDS = 24, CLASS_SIZE_PADDING = 49 };
enum { FIELD_SIZE = 16, FIELD_TOKEN = 8, FIELD_OFFSET = 12, FIELD_STATIC = 1 << 24, OFFSET_MASK = 0x7ffffff };
enum { OBJECT_HEADER = 8, LENGTH = 8, STRING_TEXT = 12, VECTOR_ITEMS = 16, VECTOR_BASE_SIZE = 24 };
enum { HAS_THIS = 0x20, EXPLICIT_THIS = 0x40, FIELD_IS_STATIC = 0x10, WORK_LIMIT = 1 << 22 };

typedef struct type_arguments {
    js_type **items;
    size_t count;
} type_arguments;

/* What js_type.source points to. js_type.handle is a MethodTable with the type's layout, or 0. */
typedef struct type_source {
    js_clr_definition definition;
    type_arguments arguments;
    const char *shared_name;
} type_source;

typedef struct reader {
    js_clr_finder finder;
    js_types *types;
    unsigned depth;
    size_t work;
} reader;

/* What the tokens and the generic parameters of a signature stand for. */
typedef struct context {
    js_clr_definition scope;
    type_arguments type, method;
} context;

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

static type_arguments allocate_arguments(reader *self, size_t count) {
    js_type **items = js_arena_alloc(&self->types->arena, count, sizeof(js_type *));
    self->types->failed |= !items;
    self->work += count;
    return (type_arguments){items, items ? count : 0};
}

static bool may_go_on(reader *self) {
    return self->depth < JS_TYPE_DEPTH_LIMIT && ++self->work < WORK_LIMIT;
}

static const char *shared_name_of(const js_type *type) {
    const type_source *source = type->source;
    return js_type_is_object(type) ? JS_CLR_SHARED_TYPE : source ? source->shared_name : type->name;
}

static const char *spell(reader *self, const type_source *source, bool is_shared) {
    JS_AUTO_BUFFER name = {0};
    JS_AUTO_FREE const char **names = calloc(source->arguments.count + 1, sizeof *names);
    for (size_t i = 0; names && i < source->arguments.count; i++) {
        const js_type *argument = source->arguments.items[i];
        names[i] = is_shared ? shared_name_of(argument) : argument->name;
    }
    js_generics generics = {.type = {names, source->arguments.count}};
    if (!names ||
        !js_name_type(source->definition.metadata, source->definition.token, &generics, &name, NULL))
        return NULL;
    self->work += name.size;
    return name.size > JS_TYPE_NAME_LIMIT ? NULL : js_arena_string(&self->types->arena, name.data);
}

static uint64_t find_layout(reader *self, const type_source *source) {
    if (source->arguments.count)
        return js_clr_find_layout(&self->finder, source->definition, source->shared_name);
    return js_clr_type_of_row(self->finder.naming, source->definition.module,
                              js_token_row(source->definition.token));
}

static bool is_enum(js_clr_definition type) {
    uint32_t base = js_metadata_get(type.metadata, type.token, JS_TYPE_DEF_EXTENDS);
    return js_token_row(base) && js_token_table(base) != JS_TABLE_TYPE_SPEC &&
           strcmp(js_metadata_string(type.metadata, base, JS_TYPE_NAME), "Enum") == 0 &&
           strcmp(js_metadata_string(type.metadata, base, JS_TYPE_NAMESPACE), "System") == 0;
}

/* An enum's one instance field has the type of its numbers. */
static js_type *number_of_enum(reader *self, js_clr_definition type) {
    js_rows fields = js_metadata_list(type.metadata, type.token, JS_TYPE_DEF_FIELDS);
    for (uint32_t i = fields.first; i < fields.end && may_go_on(self); i++) {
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
    uint32_t boxed = js_peek_u32(&peek, type->handle + TABLE_BASE_SIZE);
    uint8_t padding =
        js_peek_u8(&peek, js_clr_class_of(self->finder.naming, type->handle) + CLASS_SIZE_PADDING);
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
    uint64_t key = js_hash(&source.definition.token, sizeof(uint32_t), source.definition.module);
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
    type.source = js_arena_copy(&types->arena, &source, 1, sizeof source);
    bool is_sound = js_metadata_check(source.definition.metadata, NULL) && type.source;
    return is_sound ? js_types_add(types, key, type) : &types->unknown;
}

// NOLINTBEGIN(misc-no-recursion): types nest, to a depth that may_go_on bounds
static js_type *type_of_handle(reader *self, uint64_t handle);

static type_arguments types_at(reader *self, uint64_t handles, size_t count) {
    type_arguments arguments = allocate_arguments(self, may_go_on(self) ? count : 0);
    for (size_t i = 0; i < arguments.count; i++)
        arguments.items[i] = type_of_handle(self, word(self, handles + JS_CLR_WORD * i));
    return arguments;
}

static js_type *type_of_table(reader *self, uint64_t table) {
    uint64_t flags = word(self, table);
    if ((flags & CATEGORY_MASK) == ARRAY)
        return js_types_array(self->types, type_of_handle(self, word(self, table + TABLE_ELEMENT)),
                              flags & VECTOR ? 0 : ((flags >> 32) - VECTOR_BASE_SIZE) / JS_CLR_WORD);
    type_source source = {.definition = js_clr_definition_of(&self->finder, table)};
    if (!source.definition.module)
        return &self->types->unknown;
    /* A string has the size of its characters among the low flags, and is not generic. */
    if ((int32_t)flags >= 0 && (flags & GENERICS_MASK)) {
        uint64_t dictionaries = word(self, table + TABLE_DICTIONARIES);
        uint32_t counts = word(self, dictionaries - JS_CLR_WORD) >> 32;
        uint64_t own = word(self, dictionaries + JS_CLR_WORD * ((uint16_t)counts - UINT64_C(1)));
        source.arguments = types_at(self, own, counts >> 16);
    }
    return defined_type(self, source, (flags & CATEGORY_MASK) == VALUE_TYPE, table);
}

static js_type *type_of_handle(reader *self, uint64_t handle) {
    if (!may_go_on(self) || (handle & TYPE_DESC_TAG) ||
        !js_coreclr_is_method_table(self->finder.naming->clr, handle))
        return &self->types->unknown;
    self->depth++;
    js_type *type = type_of_table(self, handle);
    self->depth--;
    return type;
}

static js_type *read_type(reader *self, const context *within, js_cursor *signature);

static type_arguments read_types(reader *self, const context *within, js_cursor *signature, size_t count) {
    signature->failed |= count > js_cursor_remaining(signature) || !may_go_on(self);
    type_arguments list = allocate_arguments(self, signature->failed ? 0 : count);
    for (size_t i = 0; i < list.count; i++)
        list.items[i] = read_type(self, within, signature);
    return list;
}

static js_type *type_of_token(reader *self, const context *within, uint32_t token, type_arguments arguments,
                              bool is_value) {
    js_clr_definition named = {within->scope.module, within->scope.metadata, token};
    if (js_token_table(token) == JS_TABLE_TYPE_SPEC) {
        js_cursor signature = js_cursor_at(js_metadata_blob(named.metadata, token, 0), 0);
        return read_type(self, within, &signature);
    }
    js_clr_definition found = js_clr_resolve(&self->finder, named);
    return defined_type(self, (type_source){found.module ? found : named, arguments, NULL}, is_value, 0);
}

static js_type *read_array(reader *self, const context *within, js_cursor *signature) {
    js_type *element = read_type(self, within, signature);
    uint32_t rank = js_cursor_packed(signature);
    for (int list = 0; list < 2; list++) /* sizes, then lower bounds */
        for (uint32_t count = js_cursor_packed(signature); count && !signature->failed; count--)
            js_cursor_packed(signature);
    return js_types_array(self->types, element, rank);
}

/* Gives the result's type, and then each parameter's. */
static type_arguments read_method(reader *self, const context *within, js_cursor *signature, bool *has_this) {
    uint8_t convention = js_cursor_u8(signature);
    if (convention & JS_CONVENTION_GENERIC)
        js_cursor_packed(signature);
    *has_this = (convention & (HAS_THIS | EXPLICIT_THIS)) == HAS_THIS;
    return read_types(self, within, signature, (size_t)js_cursor_packed(signature) + 1);
}

static js_type *read_element(reader *self, const context *within, unsigned element, js_cursor *signature) {
    js_types *types = self->types;
    switch (element) {
    case JS_ELEMENT_POINTER:
        return js_types_pointer(types, JS_TYPE_POINTER, read_type(self, within, signature));
    case JS_ELEMENT_BY_REFERENCE:
        return js_types_pointer(types, JS_TYPE_BY_REFERENCE, read_type(self, within, signature));
    case JS_ELEMENT_VECTOR:
        return js_types_array(types, read_type(self, within, signature), 0);
    case JS_ELEMENT_ARRAY:
        return read_array(self, within, signature);
    case JS_ELEMENT_VALUE_TYPE:
    case JS_ELEMENT_CLASS:
        return type_of_token(self, within, js_cursor_type_token(signature), (type_arguments){0},
                             element == JS_ELEMENT_VALUE_TYPE);
    case JS_ELEMENT_INSTANCE: {
        bool is_value = js_cursor_u8(signature) == JS_ELEMENT_VALUE_TYPE;
        uint32_t token = js_cursor_type_token(signature);
        type_arguments arguments = read_types(self, within, signature, js_cursor_packed(signature));
        return type_of_token(self, within, token, arguments, is_value);
    }
    case JS_ELEMENT_TYPE_PARAMETER:
    case JS_ELEMENT_METHOD_PARAMETER: {
        type_arguments list = element == JS_ELEMENT_TYPE_PARAMETER ? within->type : within->method;
        uint32_t number = js_cursor_packed(signature);
        return number < list.count ? list.items[number] : &types->unknown;
    }
    case JS_ELEMENT_FUNCTION_POINTER:
        read_method(self, within, signature, &(bool){false});
        return js_types_pointer(types, JS_TYPE_POINTER, NULL);
    case JS_ELEMENT_REQUIRED_MODIFIER:
    case JS_ELEMENT_OPTIONAL_MODIFIER:
        js_cursor_type_token(signature);
        return read_type(self, within, signature);
    case JS_ELEMENT_PINNED:
    case JS_ELEMENT_SENTINEL:
        return read_type(self, within, signature);
    default:
        signature->failed |= !js_element_keyword(element) && element != JS_ELEMENT_TYPED_REFERENCE;
        return js_types_primitive(types, element);
    }
}

static js_type *read_type(reader *self, const context *within, js_cursor *signature) {
    unsigned element = js_cursor_u8(signature);
    signature->failed |= !may_go_on(self);
    self->depth++;
    js_type *type = signature->failed ? NULL : read_element(self, within, element, signature);
    self->depth--;
    return signature->failed ? &self->types->unknown : type;
}

/* `table` has the layout of `type`. A class's FieldDescs begin with those of its own instance fields. */
static bool add_fields(reader *self, const js_type *type, uint64_t table, js_members *members) {
    const type_source *source = type->source;
    context within = {source->definition, .type = source->arguments};
    js_metadata *metadata = within.scope.metadata;
    js_peek peek = {.target = self->finder.namer.target};
    uint32_t base = js_metadata_get(metadata, within.scope.token, JS_TYPE_DEF_EXTENDS);
    if (type->kind == JS_TYPE_CLASS && js_token_row(base)) {
        const js_type *parent = type_of_token(self, &within, base, (type_arguments){0}, false);
        const type_source *inherited = parent->source;
        /* A class's own fields are right even without those that it inherits. */
        self->depth++;
        if (inherited && js_token_table(inherited->definition.token) == JS_TABLE_TYPE_DEF && may_go_on(self))
            add_fields(self, parent, word(self, table + TABLE_PARENT), members);
        self->depth--;
    }
    uint64_t class = js_clr_class_of(self->finder.naming, table), field = word(self, class + CLASS_FIELDS);
    js_rows rows = js_metadata_list(metadata, within.scope.token, JS_TYPE_DEF_FIELDS);
    for (uint32_t i = rows.first; i < rows.end && may_go_on(self); i++) {
        uint32_t token = js_metadata_list_item(metadata, JS_TABLE_FIELD, i);
        if (js_metadata_get(metadata, token, JS_FIELD_FLAGS) & FIELD_IS_STATIC)
            continue;
        uint32_t identity = js_peek_u32(&peek, field + FIELD_TOKEN);
        if (js_token_row(identity) != js_token_row(token) || (identity & FIELD_STATIC))
            return false;
        js_cursor signature = js_cursor_at(js_metadata_blob(metadata, token, JS_FIELD_SIGNATURE), 1);
        js_member member = {js_metadata_string(metadata, token, JS_FIELD_NAME),
                            read_type(self, &within, &signature),
                            js_peek_u32(&peek, field + FIELD_OFFSET) & OFFSET_MASK};
        member.value += type->kind == JS_TYPE_CLASS ? OBJECT_HEADER : 0;
        if (peek.failed || !js_metadata_check(metadata, NULL) ||
            !js_types_add_member(self->types, members, member))
            return false;
        field += FIELD_SIZE;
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

/* Only a method with a fat header has locals. */
static js_bytes locals_signature(js_assembly *assembly, uint32_t token) {
    enum { FORMAT_MASK = 3, FAT = 3, LOCALS_TOKEN = 8, FAT_SIZE = 12 };
    js_pe_range range = {js_metadata_get(&assembly->metadata, token, JS_METHOD_RVA), FAT_SIZE};
    js_bytes header;
    if (!range.rva || !js_pe_read_some(&assembly->pe, range, "a method's header", &header, NULL) ||
        header.size < FAT_SIZE || (*header.data & FORMAT_MASK) != FAT)
        return (js_bytes){0};
    uint32_t locals = js_le32(header.data + LOCALS_TOKEN);
    return js_token_table(locals) == JS_TABLE_STANDALONE_SIG
               ? js_metadata_blob(&assembly->metadata, locals, 0)
               : (js_bytes){0};
}

static void append(js_types *types, js_type_list *list, type_arguments more, size_t first) {
    for (size_t i = first; i < more.count; i++)
        types->failed |= !js_vector_push(list, more.items[i]);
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
    context within = {.scope = {desc.module, metadata, desc.token}};
    if (owner->source)
        within.type = ((const type_source *)owner->source)->arguments;
    if (desc.classification == JS_METHOD_INSTANTIATED)
        within.method = types_at(self, word(self, desc.address + clr->layout.method_arguments),
                                 (uint16_t)word(self, desc.address + clr->layout.method_argument_count));

    bool has_this;
    js_cursor signature = js_cursor_at(js_metadata_blob(metadata, desc.token, JS_METHOD_SIGNATURE), 0);
    type_arguments parameters = read_method(self, &within, &signature, &has_this);
    js_type *receiver =
        js_type_is_object(owner) ? owner : js_types_pointer(types, JS_TYPE_BY_REFERENCE, owner);
    append(types, &declarations->arguments, (type_arguments){&receiver, has_this}, 0);
    append(types, &declarations->arguments, parameters, 1);
    signature = js_cursor_at(locals_signature(declarations->assembly, desc.token), 1);
    append(types, &declarations->locals, read_types(self, &within, &signature, js_cursor_packed(&signature)),
           0);

    const char *tier = js_method_identity(method)->tier;
    declarations->token = desc.token;
    declarations->result = parameters.count ? parameters.items[0] : NULL;
    declarations->starts_midway = !tier || strstr(tier, "OSR");
    declarations->splits_structs = !tier || !(strstr(tier, "Tier-0") || strstr(tier, "MinOpts"));
    return js_metadata_check(metadata, NULL);
}

/* Any array but a vector has a length and a lower bound for each dimension before its elements. */
static void place_items(js_type *type) {
    type->length_offset = LENGTH;
    type->items_offset = type->kind == JS_TYPE_STRING ? STRING_TEXT : VECTOR_ITEMS + JS_CLR_WORD * type->rank;
}

const js_value_ops js_coreclr_values = {open_reader, close_reader, declare, read_members, place_items};
