/* Mono's types, for variables. It keeps a MonoType for each variable and field, so all comes from memory
 * except the constants of enums. */
#include "format/speller.h"
#include "runtime/mono/assemblies.h"
#include "runtime/mono/memory.h"
#include "runtime/mono/names.h"
#include "runtime/mono/parts.h"
#include "runtime/mono/records.h"
#include "runtime/mono/variables.h"

/* These small structures are the same in every release. */
enum { TYPE_ATTRIBUTES = 8, FIELD_IS_STATIC = 0x10, SIGNATURE_RESULT = 0, ARRAY_RANK = 8 };
enum { GENERIC_CLASS_DEFINITION = 0, GENERIC_CLASS_CLASS = 32, PARAMETER_CONSTRAINT = 16 };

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

/* Moves to the class's next instance field, from 0 to the first. The count of fields is in a different place
 * for each kind of class, but each field names its class. */
static bool next_field(const js_mono *mono, uint64_t class, uint64_t *field) {
    const js_mono_layout *layout = &mono->layout;
    uint64_t first = js_mono_word(mono, class + layout->class.fields);
    for (*field = *field ? *field + layout->field.size : first;
         first && *field - first < (uint64_t)JS_MEMBER_LIMIT * layout->field.size &&
         js_mono_word(mono, *field + layout->field.class) == class;
         *field += layout->field.size) {
        uint64_t type = js_mono_word(mono, *field + layout->field.type);
        if (!(js_mono_u32(mono, type + TYPE_ATTRIBUTES) & FIELD_IS_STATIC))
            return true;
    }
    return false;
}

static unsigned element_of(const js_mono *mono, uint64_t type) {
    return js_mono_bits(&(js_peek){.target = mono->target}, type, mono->layout.type.element_bits, 8);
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
    type->target =
        js_types_primitive(types, element_of(mono, js_mono_word(mono, class) + mono->layout.class.type));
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
    text += strncmp(text, "ref ", strlen("ref ")) == 0 ? strlen("ref ") : 0;
    js_type made = {JS_TYPE_CLASS, text, JS_REFERENCE_SIZE, .handle = class, .was_asked = !class};
    unsigned element = element_of(mono, definition + mono->layout.class.type);
    if (element == JS_ELEMENT_VALUE_TYPE && class)
        measure_value(types, class, &made);
    else if (element == JS_ELEMENT_VALUE_TYPE)
        made = (js_type){.name = text};
    else if (element != JS_ELEMENT_CLASS)
        return js_types_primitive(types, element);
    return js_types_add(types, key, made);
}

// NOLINTBEGIN(misc-no-recursion): types nest, to JS_TYPE_DEPTH_LIMIT
static js_type *read_type(js_types *types, uint64_t type, unsigned depth);

static js_type *read_element(js_types *types, uint64_t type, unsigned depth) {
    const js_mono *mono = mono_of(types);
    uint64_t data = js_mono_word(mono, type), own = mono->layout.class.type;
    unsigned element = element_of(mono, type);
    switch (element) {
    case JS_ELEMENT_CLASS:
    case JS_ELEMENT_VALUE_TYPE:
        return defined_type(types, type, data, data);
    case JS_ELEMENT_INSTANCE: {
        uint64_t class = js_mono_word(mono, data + GENERIC_CLASS_CLASS);
        return defined_type(types, type, js_mono_is_class(mono, class) ? class : 0,
                            js_mono_word(mono, data + GENERIC_CLASS_DEFINITION));
    }
    case JS_ELEMENT_VECTOR:
        return js_types_array(types, read_type(types, data + own, depth), 0);
    case JS_ELEMENT_ARRAY:
        return js_types_array(types, read_type(types, js_mono_word(mono, data) + own, depth),
                              (uint8_t)js_mono_u32(mono, data + ARRAY_RANK));
    case JS_ELEMENT_POINTER:
        return js_types_pointer(types, JS_TYPE_POINTER, read_type(types, data, depth));
    case JS_ELEMENT_FUNCTION_POINTER:
        return js_types_pointer(types, JS_TYPE_POINTER, NULL);
    case JS_ELEMENT_TYPE_PARAMETER:
    case JS_ELEMENT_METHOD_PARAMETER:
        /* In shared code, a parameter says what all the types that it stands for have in common. */
        return read_type(types, js_mono_word(mono, data + PARAMETER_CONSTRAINT), depth);
    default:
        return js_types_primitive(types, element);
    }
}

static js_type *read_type(js_types *types, uint64_t type, unsigned depth) {
    const js_mono *mono = mono_of(types);
    if (depth == JS_TYPE_DEPTH_LIMIT || !js_mono_is_pointer(type))
        return &types->unknown;
    js_type *read = read_element(types, type, depth + 1);
    return js_mono_bits(&(js_peek){.target = mono->target}, type, mono->layout.type.by_reference_bit, 1)
               ? js_types_pointer(types, JS_TYPE_BY_REFERENCE, read)
               : read;
}

/* Offsets count from an object's start even in a struct. They are 0 until Mono has laid the class out. */
static bool add_fields(js_types *types, uint64_t class, unsigned header, unsigned depth,
                       js_members *members) {
    const js_mono *mono = mono_of(types);
    const js_mono_layout *layout = &mono->layout;
    uint64_t parent = parent_of(mono, class);
    if (parent && depth < JS_TYPE_DEPTH_LIMIT)
        add_fields(types, parent, header, depth + 1, members);
    JS_AUTO_BUFFER name = {0};
    for (uint64_t field = 0; next_field(mono, class, &field);) {
        uint32_t offset = js_mono_u32(mono, field + layout->field.offset);
        js_buffer_truncate(&name, 0);
        if (offset < JS_MONO_OBJECT_HEADER || offset > INT32_MAX ||
            !js_target_read_string(mono->target, js_mono_word(mono, field + layout->field.name),
                                   JS_TYPE_NAME_LIMIT, &name, NULL))
            return false;
        js_member member = {js_buffer_text(&name),
                            read_type(types, js_mono_word(mono, field + layout->field.type), 0),
                            offset - header};
        if (!js_types_add_member(types, members, member))
            return false;
    }
    return js_mono_u32(mono, class + layout->class.instance_size) >= JS_MONO_OBJECT_HEADER;
}
// NOLINTEND(misc-no-recursion)

static bool read_members(js_types *types, const js_type *type, js_members *members) {
    js_mono *mono = mono_of(types);
    if (type->kind != JS_TYPE_ENUM)
        return add_fields(types, type->handle, type->kind == JS_TYPE_STRUCT ? JS_MONO_OBJECT_HEADER : 0, 0,
                          members);
    js_assembly *assembly =
        js_mono_assembly(mono, js_mono_word(mono, type->handle + mono->layout.class.image), NULL);
    uint32_t token = js_mono_u32(mono, type->handle + mono->layout.class.token);
    return assembly && js_token_table(token) == JS_TABLE_TYPE_DEF &&
           js_types_add_constants(types, &assembly->metadata, token, members);
}

static bool declare(js_types *types, js_method *method, js_declarations *declarations) {
    const js_mono *mono = mono_of(types);
    declarations->assembly = js_mono_method_definition(method, &declarations->token, NULL);
    for (size_t i = 0; declarations->assembly && i < method->variables.count; i++) {
        const js_variable *variable = &method->variables.items[i];
        js_type_list *list = variable->is_argument ? &declarations->arguments : &declarations->locals;
        types->failed |= !js_vector_push(list, read_type(types, variable->type, 0));
    }
    /* A finally clause is called like a funclet, but is not recorded as one. */
    const js_clause_table *clauses = js_method_clauses(method, NULL);
    uint64_t signature = js_mono_word(mono, method->code.handle + mono->layout.method.signature);
    if (clauses && !clauses->count)
        declarations->result = read_type(types, js_mono_word(mono, signature + SIGNATURE_RESULT), 0);
    return declarations->assembly;
}

static void place_items(js_type *type) {
    bool is_string = type->kind == JS_TYPE_STRING;
    type->length_offset = is_string ? JS_MONO_STRING_LENGTH : JS_MONO_ARRAY_LENGTH;
    type->items_offset = is_string ? JS_MONO_STRING_TEXT : JS_MONO_ARRAY_ITEMS;
}

const js_value_ops js_mono_values = {.declare = declare, .members = read_members, .place_items = place_items};
