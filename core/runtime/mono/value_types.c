/* Mono's types, for variables. Fields and parameters have a MonoType. The record of a local points to one
 * too, but to one that is simplified or has been freed, so locals take theirs from the metadata. */
#include "format/names.h"
#include "runtime/mono/assemblies.h"
#include "runtime/mono/memory.h"
#include "runtime/mono/names.h"
#include "runtime/mono/parts.h"
#include "runtime/mono/records.h"
#include "runtime/signatures.h"
#include "support/text.h"

/* These offsets are the same in every release. */
enum { SIGNATURE_RESULT = 0, CACHE_SIZE = 24, CACHE_BUCKETS = 32, CLASS_NEXT_IN_CACHE = 248 };
enum { VTABLE_LIMIT = 1 << 18 };

static js_mono *mono_of(const js_types *types) {
    return types->runtime->state;
}

static bool has_text(const js_mono *mono, uint64_t pointer, const char *text) {
    JS_AUTO_BUFFER found = {0};
    return js_target_read_string(mono->target, js_mono_word(mono, pointer), JS_TYPE_NAME_LIMIT, &found,
                                 NULL) &&
           strcmp(js_buffer_text(&found), text) == 0;
}

static uint64_t parent_of(const js_mono *mono, uint64_t class) {
    return js_mono_word(mono, class + mono->layout.class.parent);
}

static bool derives_from_system(const js_mono *mono, uint64_t class, const char *name) {
    uint64_t parent = parent_of(mono, class);
    return has_text(mono, parent + mono->layout.class.name, name) &&
           has_text(mono, parent + mono->layout.class.name_space, "System");
}

/* NULL for a class that the program generated. */
static js_metadata *metadata_of(js_mono *mono, uint64_t class, uint32_t *token) {
    js_assembly *assembly =
        js_mono_assembly(mono, js_mono_word(mono, class + mono->layout.class.image), NULL);
    *token = js_mono_u32(mono, class + mono->layout.class.token);
    return assembly && js_token_table(*token) == JS_TABLE_TYPE_DEF ? &assembly->metadata : NULL;
}

static js_definition origin_of(js_mono *mono, uint64_t class) {
    uint64_t image = js_mono_word(mono, class + mono->layout.class.image);
    return js_type_origin(image, js_mono_assembly(mono, image, NULL),
                          js_mono_u32(mono, class + mono->layout.class.token));
}

static void measure_value(js_types *types, uint64_t class, js_type *type) {
    const js_mono *mono = mono_of(types);
    if (derives_from_system(mono, class, "ValueType")) {
        uint32_t boxed = js_mono_u32(mono, class + mono->layout.class.instance_size);
        type->size = boxed > JS_MONO_OBJECT_HEADER ? boxed - JS_MONO_OBJECT_HEADER : 0;
        type->kind = type->size ? JS_TYPE_STRUCT : JS_TYPE_UNKNOWN;
        return;
    }
    /* A class begins with the class of its elements, which for an enum is that of its numbers. */
    type->target = js_types_primitive(
        types, js_mono_type_element(mono, js_mono_word(mono, class) + mono->layout.class.type));
    type->size = type->target->size;
    type->kind = type->size && type->target->kind < JS_TYPE_FLOAT ? JS_TYPE_ENUM : JS_TYPE_UNKNOWN;
}

/* `class` is 0 for a generic instance that Mono has not needed yet. */
static js_type *defined_type(js_types *types, uint64_t type, uint64_t class, uint64_t definition) {
    js_mono *mono = mono_of(types);
    uint64_t key = js_mono_word(mono, type);
    js_type *known = js_map_get(&types->known, key);
    if (known)
        return known;
    JS_AUTO_BUFFER name = {0};
    if (!js_mono_is_class(mono, definition) || !js_mono_name_type(mono, type, &name, NULL))
        return &types->unknown;
    const char *text = js_buffer_text(&name);
    text += js_text_starts_with(text, "ref ") ? strlen("ref ") : 0;
    js_type made = {JS_TYPE_CLASS, text, JS_REFERENCE_SIZE, .handle = class, .was_asked = !class};
    unsigned element = js_mono_type_element(mono, definition + mono->layout.class.type);
    if (element == JS_ELEMENT_VALUE_TYPE && class)
        measure_value(types, class, &made);
    else if (element == JS_ELEMENT_VALUE_TYPE)
        made = (js_type){.name = text};
    else if (element != JS_ELEMENT_CLASS)
        return js_types_primitive(types, element);
    else if (class == definition)
        made.origin = origin_of(mono, class);
    return js_types_add(types, key, made);
}

// NOLINTBEGIN(misc-no-recursion): types nest, to JS_TYPE_DEPTH_LIMIT
static js_type *read_type(js_types *types, uint64_t type, unsigned depth);

static js_type *read_element(js_types *types, uint64_t type, unsigned depth) {
    const js_mono *mono = mono_of(types);
    uint64_t data = js_mono_word(mono, type), own = mono->layout.class.type;
    unsigned element = js_mono_type_element(mono, type);
    switch (element) {
    case JS_ELEMENT_CLASS:
    case JS_ELEMENT_VALUE_TYPE:
        return defined_type(types, type, data, data);
    case JS_ELEMENT_INSTANCE: {
        uint64_t class = js_mono_word(mono, data + JS_MONO_GENERIC_CLASS_CLASS);
        return defined_type(types, type, js_mono_is_class(mono, class) ? class : 0,
                            js_mono_word(mono, data + JS_MONO_GENERIC_CLASS_DEFINITION));
    }
    case JS_ELEMENT_VECTOR:
        return js_types_array(types, read_type(types, data + own, depth), 0);
    case JS_ELEMENT_ARRAY:
        return js_types_array(types, read_type(types, js_mono_word(mono, data) + own, depth),
                              (uint8_t)js_mono_u32(mono, data + JS_MONO_ARRAY_RANK));
    case JS_ELEMENT_POINTER:
        return js_types_pointer(types, JS_TYPE_POINTER, read_type(types, data, depth));
    case JS_ELEMENT_FUNCTION_POINTER:
        return js_types_pointer(types, JS_TYPE_POINTER, NULL);
    case JS_ELEMENT_TYPE_PARAMETER:
    case JS_ELEMENT_METHOD_PARAMETER:
        /* In shared code, a parameter says what all the types that it stands for have in common. */
        return read_type(types, js_mono_word(mono, data + JS_MONO_PARAMETER_CONSTRAINT), depth);
    default:
        return js_types_primitive(types, element);
    }
}

static js_type *read_type(js_types *types, uint64_t type, unsigned depth) {
    const js_mono *mono = mono_of(types);
    if (depth == JS_TYPE_DEPTH_LIMIT || !js_mono_is_pointer(type))
        return &types->unknown;
    js_type *read = read_element(types, type, depth + 1);
    return js_mono_type_is_by_reference(mono, type) ? js_types_pointer(types, JS_TYPE_BY_REFERENCE, read)
                                                    : read;
}

/* Offsets count from an object's start even in a struct. They are 0 until Mono has laid the class out. */
static bool add_fields(js_types *types, uint64_t class, unsigned header, unsigned depth,
                       js_members *members) {
    js_mono *mono = mono_of(types);
    const js_mono_layout *layout = &mono->layout;
    uint64_t parent = parent_of(mono, class), field = js_mono_word(mono, class + layout->class.fields);
    if (parent && !header && depth < JS_TYPE_DEPTH_LIMIT)
        add_fields(types, parent, header, depth + 1, members);
    /* Mono counts them in a different place for each kind of class. */
    uint32_t token;
    js_metadata *metadata = metadata_of(mono, class, &token);
    js_rows rows = metadata ? js_metadata_list(metadata, token, JS_TYPE_DEF_FIELDS) : (js_rows){0};
    JS_AUTO_BUFFER name = {0};
    for (uint32_t i = rows.first; i < rows.end && js_types_may_go_on(types);
         i++, field += layout->field.size) {
        uint64_t type = js_mono_word(mono, field + layout->field.type);
        uint32_t offset = js_mono_u32(mono, field + layout->field.offset);
        if (js_mono_field_attributes(mono, field) & JS_MONO_FIELD_STATIC)
            continue;
        js_buffer_truncate(&name, 0);
        if (js_mono_word(mono, field + layout->field.class) != class || offset < JS_MONO_OBJECT_HEADER ||
            !js_target_read_string(mono->target, js_mono_word(mono, field + layout->field.name),
                                   JS_TYPE_NAME_LIMIT, &name, NULL))
            return false;
        js_member member = {js_buffer_text(&name), read_type(types, type, 0), offset - header};
        if (!js_types_add_member(types, members, member))
            return false;
    }
    return metadata && js_metadata_check(metadata, NULL);
}
// NOLINTEND(misc-no-recursion)

static bool read_members(js_types *types, const js_type *type, js_members *members) {
    js_mono *mono = mono_of(types);
    if (type->kind != JS_TYPE_ENUM)
        return add_fields(types, type->handle, type->kind == JS_TYPE_STRUCT ? JS_MONO_OBJECT_HEADER : 0, 0,
                          members);
    uint32_t token;
    js_metadata *metadata = metadata_of(mono, type->handle, &token);
    return metadata && js_types_add_constants(types, metadata, token, members);
}

/* 0 if Mono has not loaded it. */
static uint64_t class_of_definition(js_types *types, js_definition definition) {
    const js_mono *mono = mono_of(types);
    uint64_t cache = definition.module + mono->layout.image.classes;
    uint64_t size = js_mono_u32(mono, cache + CACHE_SIZE),
             buckets = js_mono_word(mono, cache + CACHE_BUCKETS);
    uint64_t class = size ? js_mono_word(mono, buckets + JS_MONO_WORD * (definition.token % size)) : 0;
    for (; js_mono_is_class(mono, class) && js_types_may_go_on(types);
         class = js_mono_word(mono, class + CLASS_NEXT_IN_CACHE))
        if (js_mono_u32(mono, class + mono->layout.class.token) == definition.token)
            return class;
    return 0;
}

/* Mono's own tables of generic instances are spread over sets of images, but one that has objects has a
 * vtable. An array's vtable vouches for its elements. */
static uint64_t class_of_instance(js_types *types, uint64_t definition, const char *name) {
    js_mono *mono = mono_of(types);
    const js_mono_layout *layout = &mono->layout;
    JS_AUTO_BUFFER spelled = {0};
    for (size_t i = 0; definition && i < mono->domains.count; i++) {
        uint32_t count;
        uint64_t items = js_mono_domain_vtables(mono, mono->domains.items[i], &count);
        for (uint64_t k = 0; k < count && k < VTABLE_LIMIT && js_types_may_go_on(types); k++) {
            uint64_t vtable = js_mono_word(mono, items + k * JS_MONO_WORD);
            uint64_t class = js_mono_word(mono, vtable + layout->vtable.class);
            if (js_mono_type_element(mono, class + layout->class.type) == JS_ELEMENT_VECTOR)
                class = js_mono_word(mono, class + layout->class.type);
            uint64_t type = class + layout->class.type;
            js_buffer_truncate(&spelled, 0);
            if (js_mono_type_element(mono, type) == JS_ELEMENT_INSTANCE &&
                js_mono_word(mono, js_mono_word(mono, type) + JS_MONO_GENERIC_CLASS_DEFINITION) ==
                    definition &&
                js_mono_name_type(mono, type, &spelled, NULL) && strcmp(js_buffer_text(&spelled), name) == 0)
                return class;
        }
    }
    return 0;
}

static js_type *find_defined(js_types *types, js_definition definition, js_type_span arguments,
                             bool is_value) {
    uint64_t key =
        js_hash(arguments.items, arguments.count * sizeof(js_type *), js_definition_key(definition));
    js_type *found = js_map_get(&types->known, key);
    const char *name = found ? NULL : js_types_spell(types, definition, arguments, NULL);
    if (!name)
        return found ? found : &types->unknown;
    uint64_t class = class_of_definition(types, definition);
    if (arguments.count)
        class = class_of_instance(types, class, name);
    if (!class)
        return js_types_add(types, key,
                            (js_type){is_value ? JS_TYPE_UNKNOWN : JS_TYPE_CLASS, name, JS_REFERENCE_SIZE,
                                      .was_asked = true});
    found = read_type(types, class + mono_of(types)->layout.class.type, 0);
    types->failed |= !js_map_put(&types->known, key, found);
    return found;
}

/* Those of the MonoGenericInst that `pointer` points to. */
static js_type_span arguments_at(js_types *types, uint64_t pointer) {
    const js_mono *mono = mono_of(types);
    uint64_t list = js_mono_word(mono, pointer);
    uint32_t count = js_mono_bits(&(js_peek){.target = mono->target}, list, JS_MONO_ARGUMENTS_COUNT_BIT,
                                  JS_MONO_ARGUMENTS_COUNT_WIDTH);
    js_type_span arguments = js_types_span(types, count <= JS_MEMBER_LIMIT ? count : 0);
    for (size_t i = 0; i < arguments.count; i++)
        arguments.items[i] =
            read_type(types, js_mono_word(mono, list + JS_MONO_ARGUMENTS_TYPES + JS_MONO_WORD * i), 0);
    return arguments;
}

static void declare_arguments(js_types *types, js_method *method, uint64_t owner,
                              js_declarations *declarations) {
    const js_mono *mono = mono_of(types);
    uint64_t signature = js_mono_word(mono, method->code.handle + mono->layout.method.signature);
    size_t count = (uint16_t)js_mono_u32(mono, signature + mono->layout.signature.count), recorded = 0;
    for (size_t i = 0; i < method->variables.count; i++)
        recorded += method->variables.items[i].is_argument;
    if (!signature || count > recorded)
        return;
    if (recorded > count)
        types->failed |=
            !js_vector_push(&declarations->arguments, js_types_receiver(types, read_type(types, owner, 0)));
    for (size_t i = 0; i < count; i++) {
        uint64_t type = js_mono_word(mono, signature + mono->layout.signature.parameters + JS_MONO_WORD * i);
        types->failed |= !js_vector_push(&declarations->arguments, read_type(types, type, 0));
    }
    /* A finally clause is called like a funclet, but is not recorded as one. */
    const js_clause_table *clauses = js_method_clauses(method, NULL);
    if (clauses && !clauses->count)
        declarations->result = read_type(types, js_mono_word(mono, signature + SIGNATURE_RESULT), 0);
}

static bool declare(js_types *types, js_method *method, js_declarations *declarations) {
    const js_mono *mono = mono_of(types);
    const js_mono_layout *layout = &mono->layout;
    uint64_t handle = method->code.handle;
    uint64_t owner = js_mono_word(mono, handle + layout->method.class) + layout->class.type;
    declarations->assembly = js_mono_method_definition(method, &declarations->token, NULL);
    if (!declarations->assembly)
        return false;
    js_signature_context within = {.scope = {js_mono_image_of_method(mono, handle),
                                             &declarations->assembly->metadata, declarations->token}};
    if (js_mono_type_element(mono, owner) == JS_ELEMENT_INSTANCE)
        within.type = arguments_at(types, js_mono_word(mono, owner) + JS_MONO_GENERIC_CLASS_ARGUMENTS);
    if (js_mono_bits(&(js_peek){.target = mono->target}, handle, layout->method.inflated_bit, 1))
        within.method =
            arguments_at(types, handle + layout->method.context + JS_MONO_CONTEXT_METHOD_ARGUMENTS);
    declare_arguments(types, method, owner, declarations);
    js_types_declare_locals(types, &within, declarations);
    return js_metadata_check(within.scope.metadata, NULL);
}

static void place_items(js_type *type) {
    bool is_string = type->kind == JS_TYPE_STRING;
    type->length_offset = is_string ? JS_MONO_STRING_LENGTH : JS_MONO_ARRAY_LENGTH;
    type->items_offset = is_string ? JS_MONO_STRING_TEXT : JS_MONO_ARRAY_ITEMS;
}

const js_value_ops js_mono_values = {
    .declare = declare, .defined = find_defined, .members = read_members, .place_items = place_items};
