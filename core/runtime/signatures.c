#include "runtime/signatures.h"

enum { WORK_LIMIT = 1 << 22 };

const char *js_types_spell(js_types *types, js_definition definition, js_type_span arguments,
                           const char *(*name_of)(const js_type *argument)) {
    JS_AUTO_BUFFER name = {0};
    JS_AUTO_FREE const char **names = calloc(arguments.count + 1, sizeof *names);
    for (size_t i = 0; names && i < arguments.count; i++)
        names[i] = name_of ? name_of(arguments.items[i]) : arguments.items[i]->name;
    js_generics generics = {.type = {names, arguments.count}};
    if (!names || !js_name_type(definition.metadata, definition.token, &generics, &name, NULL))
        return NULL;
    types->work += name.size;
    return name.size > JS_TYPE_NAME_LIMIT ? NULL : js_arena_string(&types->arena, js_buffer_text(&name));
}

js_type_span js_types_span(js_types *types, size_t count) {
    js_type **items = js_arena_alloc(&types->arena, count, sizeof(js_type *));
    types->failed |= !items;
    types->work += count;
    return (js_type_span){items, items ? count : 0};
}

bool js_types_may_go_on(js_types *types) {
    return types->depth < JS_TYPE_DEPTH_LIMIT && ++types->work < WORK_LIMIT;
}

// NOLINTBEGIN(misc-no-recursion): types nest, to a depth that js_types_may_go_on bounds
static js_type_span read_types(js_types *types, const js_signature_context *within, js_cursor *signature,
                               size_t count) {
    signature->failed |= count > js_cursor_remaining(signature) || !js_types_may_go_on(types);
    js_type_span list = js_types_span(types, signature->failed ? 0 : count);
    for (size_t i = 0; i < list.count; i++)
        list.items[i] = js_types_read(types, within, signature);
    return list;
}

js_type *js_types_of_token(js_types *types, const js_signature_context *within, uint32_t token,
                           js_type_span arguments, bool is_value) {
    js_definition named = {within->scope.module, within->scope.metadata, token};
    if (js_token_table(token) == JS_TABLE_TYPE_SPEC) {
        js_cursor signature = js_cursor_at(js_metadata_blob(named.metadata, token, 0), 0);
        return js_types_read(types, within, &signature);
    }
    js_definition found = js_types_resolve(types, named);
    return types->runtime->ops->values->defined(types, found.module ? found : named, arguments, is_value);
}

static js_type *read_array(js_types *types, const js_signature_context *within, js_cursor *signature) {
    js_type *element = js_types_read(types, within, signature);
    return js_types_array(types, element, js_cursor_array_shape(signature));
}

/* Gives the result's type, and then each parameter's. */
static js_type_span read_method(js_types *types, const js_signature_context *within, js_cursor *signature,
                                bool *has_this) {
    js_method_shape shape = js_cursor_method_shape(signature);
    *has_this = shape.has_this;
    return read_types(types, within, signature, (size_t)shape.parameter_count + 1);
}

static js_type *read_element(js_types *types, const js_signature_context *within, unsigned element,
                             js_cursor *signature) {
    switch (element) {
    case JS_ELEMENT_POINTER:
        return js_types_pointer(types, JS_TYPE_POINTER, js_types_read(types, within, signature));
    case JS_ELEMENT_BY_REFERENCE:
        return js_types_pointer(types, JS_TYPE_BY_REFERENCE, js_types_read(types, within, signature));
    case JS_ELEMENT_VECTOR:
        return js_types_array(types, js_types_read(types, within, signature), 0);
    case JS_ELEMENT_ARRAY:
        return read_array(types, within, signature);
    case JS_ELEMENT_VALUE_TYPE:
    case JS_ELEMENT_CLASS:
        return js_types_of_token(types, within, js_cursor_type_token(signature), (js_type_span){0},
                                 element == JS_ELEMENT_VALUE_TYPE);
    case JS_ELEMENT_INSTANCE: {
        bool is_value = js_cursor_u8(signature) == JS_ELEMENT_VALUE_TYPE;
        uint32_t token = js_cursor_type_token(signature);
        js_type_span arguments = read_types(types, within, signature, js_cursor_packed(signature));
        return js_types_of_token(types, within, token, arguments, is_value);
    }
    case JS_ELEMENT_TYPE_PARAMETER:
    case JS_ELEMENT_METHOD_PARAMETER: {
        js_type_span list = element == JS_ELEMENT_TYPE_PARAMETER ? within->type : within->method;
        uint32_t number = js_cursor_packed(signature);
        return number < list.count ? list.items[number] : &types->unknown;
    }
    case JS_ELEMENT_FUNCTION_POINTER:
        read_method(types, within, signature, &(bool){false});
        return js_types_pointer(types, JS_TYPE_POINTER, NULL);
    case JS_ELEMENT_REQUIRED_MODIFIER:
    case JS_ELEMENT_OPTIONAL_MODIFIER:
        js_cursor_type_token(signature);
        return js_types_read(types, within, signature);
    case JS_ELEMENT_PINNED:
    case JS_ELEMENT_SENTINEL:
        return js_types_read(types, within, signature);
    default:
        signature->failed |= !js_element_keyword(element) && element != JS_ELEMENT_TYPED_REFERENCE;
        return js_types_primitive(types, element);
    }
}

js_type *js_types_read(js_types *types, const js_signature_context *within, js_cursor *signature) {
    unsigned element = js_cursor_u8(signature);
    signature->failed |= !js_types_may_go_on(types);
    types->depth++;
    js_type *type = signature->failed ? NULL : read_element(types, within, element, signature);
    types->depth--;
    return signature->failed ? &types->unknown : type;
}

// NOLINTEND(misc-no-recursion)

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

static void append(js_types *types, js_type_list *list, js_type_span more, size_t first) {
    for (size_t i = first; i < more.count; i++)
        types->failed |= !js_vector_push(list, more.items[i]);
}

void js_types_declare_arguments(js_types *types, const js_signature_context *within, js_type *owner,
                                js_declarations *declarations) {
    bool has_this;
    js_bytes blob = js_metadata_blob(within->scope.metadata, within->scope.token, JS_METHOD_SIGNATURE);
    js_cursor signature = js_cursor_at(blob, 0);
    js_type_span parameters = read_method(types, within, &signature, &has_this);
    js_type *receiver = js_types_receiver(types, owner);
    append(types, &declarations->arguments, (js_type_span){&receiver, has_this}, 0);
    append(types, &declarations->arguments, parameters, 1);
    declarations->result = parameters.count ? parameters.items[0] : NULL;
}

void js_types_declare_locals(js_types *types, const js_signature_context *within,
                             js_declarations *declarations) {
    js_cursor signature = js_cursor_at(locals_signature(declarations->assembly, within->scope.token), 1);
    append(types, &declarations->locals, read_types(types, within, &signature, js_cursor_packed(&signature)),
           0);
}
