#include "format/r2r_signature.h"

enum {
    IS_UNBOXING_STUB = 0x01,
    IS_INSTANTIATING_STUB = 0x02,
    HAS_ARGUMENTS = 0x04,
    IS_MEMBER_REF = 0x10,
    IS_CONSTRAINED = 0x20,
    HAS_OWNER = 0x40,
    HAS_MODULE = 0x80,
    IS_ASYNC_VARIANT = 0x100,
    METHOD_FLAGS = IS_UNBOXING_STUB | IS_INSTANTIATING_STUB | HAS_ARGUMENTS | IS_MEMBER_REF | IS_CONSTRAINED |
                   HAS_OWNER | HAS_MODULE | IS_ASYNC_VARIANT,
    FIELD_FLAGS = IS_MEMBER_REF | HAS_OWNER,
    FIXUP_HAS_MODULE = 0x80,
};

static void skip_type(js_cursor *signature, unsigned depth);

static void skip_types(js_cursor *signature, uint32_t count, unsigned depth) {
    for (; count && !signature->failed; count--)
        skip_type(signature, depth + 1);
}

static void skip_type(js_cursor *signature, unsigned depth) {
    signature->failed |= depth > JS_NAME_DEPTH_LIMIT;
    switch (js_cursor_u8(signature)) {
    case JS_ELEMENT_MODULE:
    case JS_ELEMENT_REQUIRED_MODIFIER:
    case JS_ELEMENT_OPTIONAL_MODIFIER:
        js_cursor_packed(signature);
        skip_types(signature, 1, depth);
        break;
    case JS_ELEMENT_POINTER:
    case JS_ELEMENT_BY_REFERENCE:
    case JS_ELEMENT_VECTOR:
    case JS_ELEMENT_NATIVE_VALUE_TYPE:
        skip_types(signature, 1, depth);
        break;
    case JS_ELEMENT_VALUE_TYPE:
    case JS_ELEMENT_CLASS:
    case JS_ELEMENT_TYPE_PARAMETER:
    case JS_ELEMENT_METHOD_PARAMETER:
    case JS_ELEMENT_PARAMETER_ROW:
        js_cursor_packed(signature);
        break;
    case JS_ELEMENT_ARRAY:
        skip_types(signature, 1, depth);
        js_cursor_array_shape(signature);
        break;
    case JS_ELEMENT_INSTANCE:
        skip_types(signature, 1, depth);
        skip_types(signature, js_cursor_packed(signature), depth);
        break;
    case JS_ELEMENT_FUNCTION_POINTER:
        skip_types(signature, js_cursor_method_shape(signature).parameter_count + 1, depth);
        break;
    default:
        break;
    }
}

static uint32_t read_flags(js_speller *speller, js_cursor *signature, uint32_t known) {
    uint32_t flags = js_cursor_packed(signature);
    if (flags & ~known)
        js_error_set(js_speller_error(speller), JS_UNSUPPORTED, "a signature has the unknown flags %#x",
                     flags);
    return flags;
}

/* Spells the owner, from the signature or else from the token, and gives the token. */
static uint32_t spell_owner(js_speller *speller, js_cursor *signature, uint32_t flags, js_table definitions) {
    if (flags & HAS_OWNER)
        js_spell_owner(speller, signature);
    uint32_t token =
        js_token(flags & IS_MEMBER_REF ? JS_TABLE_MEMBER_REF : definitions, js_cursor_packed(signature));
    if (!(flags & HAS_OWNER))
        js_spell_owner_of(speller, token);
    return token;
}

/* `owner_module` is the module of the token if that is not the current one, or 0. */
static js_r2r_method spell_flagged_method(js_speller *speller, js_cursor *signature, uint32_t flags,
                                          uint32_t owner_module) {
    js_metadata *initial = speller->metadata;
    js_r2r_method method = {.module = flags & HAS_MODULE ? js_cursor_packed(signature) : owner_module};
    if (flags & HAS_MODULE)
        js_speller_use_module(speller, method.module);
    method.token = spell_owner(speller, signature, flags, JS_TABLE_METHOD_DEF);
    js_speller_use(speller, initial);
    if (flags & HAS_ARGUMENTS)
        speller->generics.method = js_spell_arguments(speller, signature);
    if (flags & HAS_MODULE || owner_module)
        js_speller_use_module(speller, method.module);
    js_spell_member(speller, method.token);
    method.name_end = speller->out->size;
    js_spell_parameters(speller, method.token);
    js_speller_use(speller, initial);
    speller->generics = (js_generics){0};

    js_spell_text(speller, flags & IS_ASYNC_VARIANT ? " async" : "");
    js_spell_text(speller, flags & IS_UNBOXING_STUB ? " unboxing" : "");
    if (flags & IS_CONSTRAINED) {
        js_spell_text(speller, " on ");
        js_spell_type(speller, signature);
    }
    return method;
}

/* In the table of instances a token belongs to the module of its owner, and a primitive's goes without
 * saying. */
static uint32_t module_of_owner(js_cursor owner, uint32_t flags) {
    unsigned element = flags & HAS_OWNER && !(flags & HAS_MODULE) ? js_cursor_u8(&owner) : 0;
    if (element == JS_ELEMENT_MODULE)
        return js_cursor_packed(&owner);
    return js_element_keyword(element) ? JS_R2R_SYSTEM_MODULE : 0;
}

js_r2r_method js_r2r_read_instance(js_cursor *signature) {
    uint32_t flags = js_cursor_packed(signature);
    js_r2r_method method = {.module = flags & HAS_MODULE ? js_cursor_packed(signature)
                                                         : module_of_owner(*signature, flags)};
    skip_types(signature, flags & HAS_OWNER ? 1 : 0, 0);
    method.token = js_token(flags & IS_MEMBER_REF ? JS_TABLE_MEMBER_REF : JS_TABLE_METHOD_DEF,
                            js_cursor_packed(signature));
    skip_types(signature, flags & HAS_ARGUMENTS ? js_cursor_packed(signature) : 0, 0);
    skip_types(signature, flags & IS_CONSTRAINED ? 1 : 0, 0);
    return method;
}

js_r2r_method js_r2r_spell_instance(js_speller *speller, js_cursor *signature) {
    uint32_t flags = read_flags(speller, signature, METHOD_FLAGS);
    js_r2r_method method =
        spell_flagged_method(speller, signature, flags, module_of_owner(*signature, flags));
    js_cursor_check(signature, "a signature", js_speller_error(speller));
    return method;
}

static void spell_method(js_speller *speller, js_cursor *signature) {
    uint32_t flags = read_flags(speller, signature, METHOD_FLAGS);
    spell_flagged_method(speller, signature, flags, 0);
    js_spell_text(speller, flags & IS_INSTANTIATING_STUB ? " instantiating" : "");
}

static void spell_method_def(js_speller *speller, js_cursor *signature) {
    spell_flagged_method(speller, signature, 0, 0);
}

static void spell_method_ref(js_speller *speller, js_cursor *signature) {
    spell_flagged_method(speller, signature, IS_MEMBER_REF, 0);
}

static void spell_field(js_speller *speller, js_cursor *signature) {
    uint32_t flags = read_flags(speller, signature, FIELD_FLAGS);
    js_spell_member(speller, spell_owner(speller, signature, flags, JS_TABLE_FIELD));
    speller->generics = (js_generics){0};
}

static void spell_delegate(js_speller *speller, js_cursor *signature) {
    spell_method(speller, signature);
    js_spell_text(speller, " as ");
    js_spell_type(speller, signature);
}

static void spell_helper(js_speller *speller, js_cursor *signature) {
    uint32_t number = js_cursor_packed(signature);
    const char *name = js_r2r_helper_name(number);
    if (name)
        js_spell_text(speller, name);
    else
        js_buffer_printf(speller->out, "helper %#x", number);
}

/* The type of an async method's saved state is made up from its base type and a layout. */
static void spell_continuation(js_speller *speller, js_cursor *signature) {
    js_spell_type(speller, signature);
    js_cursor_packed(signature); /* what the layout has after its size */
    js_buffer_printf(speller->out, "_%u", js_cursor_packed(signature));
}

static void spell_lookup(js_speller *speller, js_cursor *signature);

static void spell_lookup_in_this(js_speller *speller, js_cursor *signature) {
    js_spell_type(speller, signature);
    js_spell_text(speller, ": ");
    spell_lookup(speller, signature);
}

enum { FIXUP_STRING = 0x1b };

/* Those that code can refer to. The others are checks that the runtime makes before it uses a method. */
static const struct fixup {
    js_r2r_cell_kind kind;
    const char *before;
    void (*spell)(js_speller *speller, js_cursor *signature);
    const char *after;
} fixups[] = {
    [0x07] = {JS_CELL_HELPER, "lookup(this ", spell_lookup_in_this, ")"},
    [0x08] = {JS_CELL_HELPER, "lookup(type: ", spell_lookup, ")"},
    [0x09] = {JS_CELL_HELPER, "lookup(method: ", spell_lookup, ")"},
    [0x10] = {JS_CELL_TYPE, "", js_spell_type, ""},
    [0x11] = {JS_CELL_HANDLE, "methodof(", spell_method, ")"},
    [0x12] = {JS_CELL_HANDLE, "fieldof(", spell_field, ")"},
    [0x13] = {JS_CELL_METHOD, "", spell_method, ""},
    [0x14] = {JS_CELL_METHOD, "", spell_method_def, ""},
    [0x15] = {JS_CELL_METHOD, "", spell_method_ref, ""},
    [0x16] = {JS_CELL_METHOD, "virtual ", spell_method, ""},
    [0x17] = {JS_CELL_METHOD, "virtual ", spell_method_def, ""},
    [0x18] = {JS_CELL_METHOD, "virtual ", spell_method_ref, ""},
    [0x1a] = {JS_CELL_HELPER, "", spell_helper, ""},
    [0x1c] = {JS_CELL_HELPER, "new ", js_spell_type, ""},
    [0x1d] = {JS_CELL_HELPER, "new ", js_spell_type, ""},
    [0x1e] = {JS_CELL_HELPER, "as ", js_spell_type, ""},
    [0x1f] = {JS_CELL_HELPER, "cast to ", js_spell_type, ""},
    [0x20] = {JS_CELL_STATIC, "", spell_field, ""},
    [0x21] = {JS_CELL_HELPER, "initialize ", js_spell_type, ""},
    [0x22] = {JS_CELL_HELPER, "statics of ", js_spell_type, ""},
    [0x23] = {JS_CELL_HELPER, "GC statics of ", js_spell_type, ""},
    [0x24] = {JS_CELL_HELPER, "thread statics of ", js_spell_type, ""},
    [0x25] = {JS_CELL_HELPER, "GC thread statics of ", js_spell_type, ""},
    [0x26] = {JS_CELL_HANDLE, "offset of the fields of ", js_spell_type, ""},
    [0x27] = {JS_CELL_HANDLE, "offsetof(", spell_field, ")"},
    [0x28] = {JS_CELL_HANDLE, "dictionary of ", js_spell_type, ""},
    [0x29] = {JS_CELL_HANDLE, "dictionary of ", spell_method, ""},
    [0x2c] = {JS_CELL_HELPER, "new delegate ", spell_delegate, ""},
    [0x2e] = {JS_CELL_HANDLE, "address of the P/Invoke target of ", spell_method, ""},
    [0x2f] = {JS_CELL_HANDLE, "P/Invoke target of ", spell_method, ""},
    [0x37] = {JS_CELL_TYPE, "", spell_continuation, ""},
};

static js_r2r_cell_kind spell_fixup(js_speller *speller, unsigned number, js_cursor *signature) {
    if (number >= JS_COUNT(fixups) || !fixups[number].spell) {
        js_error_set(js_speller_error(speller), JS_UNSUPPORTED, "fixups of kind %#x are not read", number);
        return JS_CELL_HANDLE;
    }
    js_spell_text(speller, fixups[number].before);
    fixups[number].spell(speller, signature);
    js_spell_text(speller, fixups[number].after);
    return fixups[number].kind;
}

static void spell_lookup(js_speller *speller, js_cursor *signature) {
    enum { FIRST_PLAIN_FIXUP = 0x10 };
    unsigned number = js_cursor_u8(signature);
    signature->failed |= number < FIRST_PLAIN_FIXUP; /* lookups do not nest */
    if (!signature->failed)
        spell_fixup(speller, number, signature);
}

js_r2r_cell_kind js_r2r_spell_cell(js_speller *speller, js_cursor *signature, js_bytes *string) {
    unsigned number = js_cursor_u8(signature);
    if (number & FIXUP_HAS_MODULE) {
        js_speller_use_module(speller, js_cursor_packed(signature));
        speller->outer = speller->metadata;
        number &= ~FIXUP_HAS_MODULE;
    }
    js_r2r_cell_kind kind = JS_CELL_STRING;
    if (number == FIXUP_STRING)
        *string = js_metadata_user_string(speller->metadata, js_cursor_packed(signature));
    else
        kind = spell_fixup(speller, number, signature);
    js_cursor_check(signature, "a signature", js_speller_error(speller));
    return kind;
}
