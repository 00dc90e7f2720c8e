#include "format/speller.h"

#include "support/vector.h"

enum {
    VISIBILITY_MASK = 7,
    VISIBILITY_FIRST_NESTED = 2,
    /* Type specifications refer to each other, so a short signature can stand for a great deal of work. */
    WORK_LIMIT = 64 * JS_NAME_LIMIT,
    STEP_WORK = 16,
};

static const struct {
    const char *keyword, *name;
} primitives[] = {
    [0x01] = {"void", "Void"},     [0x02] = {"bool", "Boolean"},  [0x03] = {"char", "Char"},
    [0x04] = {"sbyte", "SByte"},   [0x05] = {"byte", "Byte"},     [0x06] = {"short", "Int16"},
    [0x07] = {"ushort", "UInt16"}, [0x08] = {"int", "Int32"},     [0x09] = {"uint", "UInt32"},
    [0x0a] = {"long", "Int64"},    [0x0b] = {"ulong", "UInt64"},  [0x0c] = {"float", "Single"},
    [0x0d] = {"double", "Double"}, [0x0e] = {"string", "String"}, [0x18] = {"nint", "IntPtr"},
    [0x19] = {"nuint", "UIntPtr"}, [0x1c] = {"object", "Object"},
};

const char *js_element_keyword(unsigned element) {
    return element < JS_COUNT(primitives) ? primitives[element].keyword : NULL;
}

const char *js_type_keyword(const char *name) {
    for (size_t i = 0; i < JS_COUNT(primitives); i++)
        if (primitives[i].name && strcmp(primitives[i].name, name) == 0)
            return primitives[i].keyword;
    return strcmp(name, "Decimal") == 0 ? "decimal" : NULL;
}

void js_name_rank(js_buffer *out, uint32_t rank) {
    js_buffer_put(out, rank == 1 ? "[*" : "[");
    for (rank = JS_MIN(rank, (uint32_t)JS_RANK_LIMIT); rank > 1; rank--)
        js_buffer_byte(out, ',');
    js_buffer_byte(out, ']');
}

void js_speller_init(js_speller *speller, js_metadata *metadata, js_buffer *out) {
    *speller = (js_speller){.metadata = metadata, .outer = metadata, .out = out, .start = out->size};
}

void js_speller_use(js_speller *speller, js_metadata *metadata) {
    js_metadata_check(speller->metadata, js_speller_error(speller));
    speller->metadata = metadata;
}

void js_speller_use_module(js_speller *speller, uint32_t index) {
    if (!speller->resolve)
        js_error_set(js_speller_error(speller), JS_CORRUPT, "a signature refers to another module");
    if (!js_speller_ok(speller))
        return;
    js_error cause;
    js_metadata *module = speller->resolve(speller->resolver_context, index, &cause);
    if (module)
        js_speller_use(speller, module);
    else
        speller->failure = cause;
}

bool js_speller_finish(js_speller *speller, js_error *error) {
    js_arena_deinit(&speller->arena);
    /* A failure in the metadata comes first, as the zeros that it gave may have caused the other. */
    if (js_metadata_check(speller->metadata, &speller->failure) && js_speller_ok(speller))
        return js_buffer_check(speller->out, error);
    js_buffer_truncate(speller->out, speller->start);
    return js_fail_as(error, &speller->failure);
}

static bool spend(js_speller *speller, size_t work) {
    speller->work += work;
    if (speller->work > WORK_LIMIT || speller->out->size - speller->start > JS_NAME_LIMIT)
        js_error_set(js_speller_error(speller), JS_LIMIT, "a name is longer than %d bytes", JS_NAME_LIMIT);
    return js_speller_ok(speller);
}

static void put(js_speller *speller, const char *text, size_t size) {
    if (spend(speller, size))
        js_buffer_append(speller->out, text, size);
}

void js_spell_text(js_speller *speller, const char *text) {
    put(speller, text, strlen(text));
}

static void too_deep(js_speller *speller) {
    js_error_set(js_speller_error(speller), JS_LIMIT, "a type is nested more than %d deep",
                 JS_NAME_DEPTH_LIMIT);
}

static const char **allocate_names(js_speller *speller, size_t count) {
    if (!count || !spend(speller, count * STEP_WORK))
        return NULL;
    const char **names = js_arena_alloc(&speller->arena, count, sizeof *names);
    if (!names)
        (void)js_fail_memory(js_speller_error(speller));
    return names;
}

static js_rows find_rows(js_speller *speller, js_table table, unsigned column, uint32_t key) {
    if (!spend(speller, js_metadata_find_cost(speller->metadata, table)))
        return (js_rows){0};
    return js_metadata_find(speller->metadata, table, column, key);
}

static js_type_arguments parameter_names(js_speller *speller, uint32_t owner) {
    js_rows rows = find_rows(speller, JS_TABLE_GENERIC_PARAM, JS_GENERIC_PARAM_OWNER, owner);
    const char **names = allocate_names(speller, rows.end - rows.first);
    size_t count = 0;
    for (uint32_t row = rows.first; names && row < rows.end; row++)
        names[count++] = js_metadata_string(speller->metadata, js_token(JS_TABLE_GENERIC_PARAM, row),
                                            JS_GENERIC_PARAM_NAME);
    return (js_type_arguments){names, count};
}

static void put_arguments(js_speller *speller, js_type_arguments arguments, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        js_spell_text(speller, i == first ? "<" : ", ");
        js_spell_text(speller, arguments.items[i]);
    }
    if (first < end)
        js_spell_text(speller, ">");
}

/* The token of the enclosing type, or 0. */
static uint32_t enclosing_type(js_speller *speller, uint32_t type) {
    js_metadata *metadata = speller->metadata;
    if (js_token_table(type) == JS_TABLE_TYPE_REF) {
        uint32_t scope = js_metadata_get(metadata, type, JS_TYPE_REF_SCOPE);
        return js_token_table(scope) == JS_TABLE_TYPE_REF ? scope : 0;
    }
    if ((js_metadata_get(metadata, type, JS_TYPE_DEF_FLAGS) & VISIBILITY_MASK) < VISIBILITY_FIRST_NESTED)
        return 0;
    js_rows rows = find_rows(speller, JS_TABLE_NESTED_CLASS, JS_NESTED_CLASS, type);
    if (rows.first == rows.end)
        return 0;
    return js_metadata_get(metadata, js_token(JS_TABLE_NESTED_CLASS, rows.first), JS_NESTED_ENCLOSING);
}

/* Writes List for List`1, and gives the 1. */
static size_t put_without_arity(js_speller *speller, const char *name) {
    const char *mark = strrchr(name, '`');
    size_t digits = mark ? strspn(mark + 1, "0123456789") : 0;
    bool has_arity = digits && !mark[1 + digits];
    put(speller, name, has_arity ? (size_t)(mark - name) : strlen(name));
    return has_arity ? strtoul(mark + 1, NULL, 10) : 0;
}

static void spell_named_type(js_speller *speller, uint32_t token, js_type_arguments arguments,
                             bool is_owner) {
    js_metadata *metadata = speller->metadata;
    uint32_t chain[JS_NAME_DEPTH_LIMIT];
    size_t depth = 0;
    if (js_token_table(token) != JS_TABLE_TYPE_DEF && js_token_table(token) != JS_TABLE_TYPE_REF) {
        js_error_set(js_speller_error(speller), JS_CORRUPT, "token %#x is not a type", token);
        return;
    }
    for (uint32_t type = token; type; type = enclosing_type(speller, type)) {
        if (depth == JS_COUNT(chain)) {
            too_deep(speller);
            return;
        }
        chain[depth++] = type;
    }
    const char *space = js_metadata_string(metadata, chain[depth - 1], JS_TYPE_NAMESPACE);
    if (!is_owner && depth == 1 && strcmp(space, "System") == 0) {
        const char *keyword = js_type_keyword(js_metadata_string(metadata, token, JS_TYPE_NAME));
        if (keyword) {
            js_spell_text(speller, keyword);
            return;
        }
    }
    if (!arguments.count && js_token_table(token) == JS_TABLE_TYPE_DEF)
        arguments = parameter_names(speller, token);
    if (is_owner)
        speller->generics.type = arguments;

    js_spell_text(speller, space);
    js_spell_text(speller, *space ? "." : "");
    for (size_t used = 0; depth--;) {
        size_t arity = put_without_arity(speller, js_metadata_string(metadata, chain[depth], JS_TYPE_NAME));
        /* Not every compiler writes the arity, so the innermost type takes all that remain. */
        size_t end = depth ? used + JS_MIN(arity, arguments.count - used) : arguments.count;
        put_arguments(speller, arguments, used, end);
        used = end;
        js_spell_text(speller, depth ? "." : "");
    }
}

static void spell_signature_type(js_speller *speller, js_cursor *signature, bool is_owner);

static void spell_token(js_speller *speller, uint32_t token, js_type_arguments arguments, bool is_owner) {
    if (js_token_table(token) != JS_TABLE_TYPE_SPEC) {
        spell_named_type(speller, token, arguments, is_owner);
        return;
    }
    js_metadata *outer = speller->outer;
    speller->outer = speller->metadata;
    js_cursor signature = js_cursor_at(js_metadata_blob(speller->metadata, token, 0), 0);
    spell_signature_type(speller, &signature, is_owner);
    speller->outer = outer;
}

/* Spells a type into the arena instead of the output. */
static const char *set_aside(js_speller *speller, js_cursor *signature) {
    size_t mark = speller->out->size;
    js_spell_type(speller, signature);
    const char *text = js_arena_string(&speller->arena, js_buffer_text(speller->out) + mark);
    js_buffer_truncate(speller->out, mark);
    if (!text)
        (void)js_fail_memory(js_speller_error(speller));
    return text ? text : "";
}

js_type_arguments js_spell_arguments(js_speller *speller, js_cursor *signature) {
    size_t count = js_cursor_packed(signature);
    if (count > js_cursor_remaining(signature))
        signature->failed = true;
    if (!js_cursor_check(signature, "a signature", js_speller_error(speller)))
        return (js_type_arguments){0};
    const char **names = allocate_names(speller, count);
    for (size_t i = 0; names && i < count; i++)
        names[i] = js_speller_ok(speller) ? set_aside(speller, signature) : "";
    return (js_type_arguments){names, names ? count : 0};
}

static void spell_instance(js_speller *speller, js_cursor *signature, bool is_owner) {
    js_metadata *current = speller->metadata;
    if (js_cursor_u8(signature) == JS_ELEMENT_MODULE) {
        js_speller_use_module(speller, js_cursor_packed(signature));
        js_cursor_u8(signature);
    }
    js_metadata *definer = speller->metadata;
    uint32_t token = js_cursor_type_token(signature);
    js_speller_use(speller, speller->outer);
    js_type_arguments arguments = js_spell_arguments(speller, signature);
    js_speller_use(speller, definer);
    spell_named_type(speller, token, arguments, is_owner);
    js_speller_use(speller, current);
}

/* Leaves the cursor on the first parameter. */
static const char *read_result(js_speller *speller, js_cursor *signature, uint32_t *parameter_count) {
    *parameter_count = js_cursor_method_shape(signature).parameter_count;
    return set_aside(speller, signature);
}

static void spell_list(js_speller *speller, js_cursor *signature, uint32_t count) {
    for (uint32_t i = 0; i < count && js_speller_ok(speller); i++) {
        js_spell_text(speller, i ? ", " : "");
        js_spell_type(speller, signature);
    }
}

static void spell_function_pointer(js_speller *speller, js_cursor *signature) {
    uint32_t count;
    const char *result = read_result(speller, signature, &count);
    js_spell_text(speller, "delegate*<");
    spell_list(speller, signature, count);
    js_spell_text(speller, count ? ", " : "");
    js_spell_text(speller, result);
    js_spell_text(speller, ">");
}

static void spell_parameter(js_speller *speller, js_type_arguments arguments, const char *mark,
                            uint32_t number) {
    if (number < arguments.count)
        js_spell_text(speller, arguments.items[number]);
    else
        js_buffer_printf(speller->out, "%s%u", mark, number);
}

static void spell_primitive(js_speller *speller, unsigned element, bool is_owner) {
    if (!js_element_keyword(element)) {
        js_error_set(js_speller_error(speller), JS_CORRUPT, "a signature has the unknown element %#x",
                     element);
        return;
    }
    js_spell_text(speller, is_owner ? "System." : "");
    js_spell_text(speller, is_owner ? primitives[element].name : primitives[element].keyword);
}

static void spell_element(js_speller *speller, unsigned element, js_cursor *signature, bool is_owner) {
    js_metadata *metadata = speller->metadata;
    switch (element) {
    case JS_ELEMENT_POINTER:
    case JS_ELEMENT_VECTOR:
        js_spell_type(speller, signature);
        js_spell_text(speller, element == JS_ELEMENT_POINTER ? "*" : "[]");
        break;
    case JS_ELEMENT_ARRAY:
        js_spell_type(speller, signature);
        js_name_rank(speller->out, js_cursor_array_shape(signature));
        break;
    case JS_ELEMENT_BY_REFERENCE:
        js_spell_text(speller, "ref ");
        js_spell_type(speller, signature);
        break;
    case JS_ELEMENT_VALUE_TYPE:
    case JS_ELEMENT_CLASS:
        spell_token(speller, js_cursor_type_token(signature), (js_type_arguments){0}, is_owner);
        break;
    case JS_ELEMENT_INSTANCE:
        spell_instance(speller, signature, is_owner);
        break;
    case JS_ELEMENT_TYPE_PARAMETER:
        spell_parameter(speller, speller->generics.type, "!", js_cursor_packed(signature));
        break;
    case JS_ELEMENT_METHOD_PARAMETER:
        spell_parameter(speller, speller->generics.method, "!!", js_cursor_packed(signature));
        break;
    case JS_ELEMENT_PARAMETER_ROW: {
        uint32_t parameter = js_token(JS_TABLE_GENERIC_PARAM, js_cursor_packed(signature));
        js_spell_text(speller, js_metadata_string(metadata, parameter, JS_GENERIC_PARAM_NAME));
        break;
    }
    case JS_ELEMENT_FUNCTION_POINTER:
        spell_function_pointer(speller, signature);
        break;
    case JS_ELEMENT_TYPED_REFERENCE:
        js_spell_text(speller, "System.TypedReference");
        break;
    case JS_ELEMENT_CANON:
        js_spell_text(speller, "System.__Canon");
        break;
    case JS_ELEMENT_MODULE:
        js_speller_use_module(speller, js_cursor_packed(signature));
        spell_signature_type(speller, signature, is_owner);
        js_speller_use(speller, metadata);
        break;
    case JS_ELEMENT_REQUIRED_MODIFIER:
    case JS_ELEMENT_OPTIONAL_MODIFIER:
        js_cursor_type_token(signature);
        spell_signature_type(speller, signature, is_owner);
        break;
    case JS_ELEMENT_SENTINEL:
    case JS_ELEMENT_PINNED:
    case JS_ELEMENT_NATIVE_VALUE_TYPE:
        spell_signature_type(speller, signature, is_owner);
        break;
    default:
        spell_primitive(speller, element, is_owner);
    }
}

static void spell_signature_type(js_speller *speller, js_cursor *signature, bool is_owner) {
    unsigned element = js_cursor_u8(signature);
    if (++speller->depth > JS_NAME_DEPTH_LIMIT)
        too_deep(speller);
    if (!signature->failed && spend(speller, STEP_WORK))
        spell_element(speller, element, signature, is_owner);
    speller->depth--;
    js_cursor_check(signature, "a signature", js_speller_error(speller));
}

void js_spell_type(js_speller *speller, js_cursor *signature) {
    spell_signature_type(speller, signature, false);
}

void js_spell_owner(js_speller *speller, js_cursor *signature) {
    spell_signature_type(speller, signature, true);
}

typedef struct member_columns {
    unsigned name, signature;
} member_columns;

static member_columns columns_of(js_speller *speller, uint32_t member) {
    js_table table = js_token_table(member);
    if (table == JS_TABLE_METHOD_DEF)
        return (member_columns){JS_METHOD_NAME, JS_METHOD_SIGNATURE};
    if (table == JS_TABLE_FIELD)
        return (member_columns){JS_FIELD_NAME, JS_FIELD_SIGNATURE};
    if (table != JS_TABLE_MEMBER_REF)
        js_error_set(js_speller_error(speller), JS_CORRUPT, "token %#x is not a method or a field", member);
    return (member_columns){JS_MEMBER_REF_NAME, JS_MEMBER_REF_SIGNATURE};
}

static js_cursor signature_of(js_speller *speller, uint32_t member) {
    unsigned column = columns_of(speller, member).signature;
    return js_cursor_at(
        js_speller_ok(speller) ? js_metadata_blob(speller->metadata, member, column) : (js_bytes){0}, 0);
}

void js_spell_owner_of(js_speller *speller, uint32_t member) {
    uint32_t owner = member;
    if (js_token_table(owner) == JS_TABLE_MEMBER_REF)
        owner = js_metadata_get(speller->metadata, member, JS_MEMBER_REF_PARENT);
    if (js_token_table(owner) == JS_TABLE_METHOD_DEF || js_token_table(owner) == JS_TABLE_FIELD)
        owner = js_metadata_owner(speller->metadata, owner);
    if (js_token_table(owner) == JS_TABLE_MODULE_REF)
        js_spell_text(speller, "<Module>");
    else
        spell_token(speller, owner, speller->generics.type, true);
}

void js_spell_member(js_speller *speller, uint32_t member) {
    unsigned column = columns_of(speller, member).name;
    if (!js_speller_ok(speller))
        return;
    js_spell_text(speller, ".");
    js_spell_text(speller, js_metadata_string(speller->metadata, member, column));
    if (!speller->generics.method.count && js_token_table(member) == JS_TABLE_METHOD_DEF)
        speller->generics.method = parameter_names(speller, member);
    put_arguments(speller, speller->generics.method, 0, speller->generics.method.count);
}

bool js_is_conversion(const char *name) {
    return strcmp(name, "op_Explicit") == 0 || strcmp(name, "op_Implicit") == 0 ||
           strcmp(name, "op_CheckedExplicit") == 0;
}

void js_spell_parameters(js_speller *speller, uint32_t method) {
    js_cursor signature = signature_of(speller, method);
    js_metadata *outer = speller->outer;
    speller->outer = speller->metadata;
    uint32_t count;
    const char *result = read_result(speller, &signature, &count);
    js_spell_text(speller, "(");
    spell_list(speller, &signature, count);
    js_spell_text(speller, ")");
    if (js_speller_ok(speller) &&
        js_is_conversion(js_metadata_string(speller->metadata, method, columns_of(speller, method).name))) {
        js_spell_text(speller, " -> ");
        js_spell_text(speller, result);
    }
    speller->outer = outer;
}

static void begin(js_speller *speller, js_metadata *metadata, const js_generics *generics, js_buffer *out) {
    js_speller_init(speller, metadata, out);
    if (generics)
        speller->generics = *generics;
}

/* Gives the member that `token` names, which for a MethodSpec is the generic method. */
static uint32_t spell_whole_member(js_speller *speller, uint32_t token) {
    js_type_arguments arguments = speller->generics.method;
    if (js_token_table(token) == JS_TABLE_METHOD_SPEC) {
        js_bytes blob = js_metadata_blob(speller->metadata, token, JS_METHOD_SPEC_ARGUMENTS);
        js_cursor signature = js_cursor_at(blob, 1); /* past the convention */
        arguments = js_spell_arguments(speller, &signature);
        token = js_metadata_get(speller->metadata, token, JS_METHOD_SPEC_METHOD);
    }
    js_spell_owner_of(speller, token);
    speller->generics.method = arguments;
    js_spell_member(speller, token);
    return token;
}

bool js_name_type(js_metadata *metadata, uint32_t token, const js_generics *generics, js_buffer *out,
                  js_error *error) {
    js_speller speller;
    begin(&speller, metadata, generics, out);
    spell_token(&speller, token, speller.generics.type, false);
    return js_speller_finish(&speller, error);
}

bool js_name_member(js_metadata *metadata, uint32_t token, const js_generics *generics, js_buffer *out,
                    js_error *error) {
    js_speller speller;
    begin(&speller, metadata, generics, out);
    spell_whole_member(&speller, token);
    return js_speller_finish(&speller, error);
}

bool js_name_parameters(js_metadata *metadata, uint32_t token, const js_generics *generics, js_buffer *out,
                        js_error *error) {
    js_speller speller;
    begin(&speller, metadata, generics, out);
    /* Spelling the name binds the generic parameters. */
    token = spell_whole_member(&speller, token);
    js_buffer_truncate(out, speller.start);
    js_spell_parameters(&speller, token);
    return js_speller_finish(&speller, error);
}

bool js_name_method(js_metadata *metadata, uint32_t token, const js_generics *generics, js_buffer *out,
                    size_t *name_end, js_error *error) {
    js_speller speller;
    begin(&speller, metadata, generics, out);
    token = spell_whole_member(&speller, token);
    *name_end = out->size;
    js_spell_parameters(&speller, token);
    return js_speller_finish(&speller, error);
}
