/* The runtime's records of types, methods and fields, and the objects that stand for literals. */
#include "runtime/coreclr/naming/naming.h"

#include "support/text.h"

enum { DESC_INDEX_SHIFT = 16, CHUNK_NEXT_BEFORE = 16 };
enum { STRING_LIMIT = 1 << 24, STRING_SEARCH = 1 << 16 };
enum { RUNTIME_TYPE_HANDLE = 24, VTABLE_SEARCH = 128 };

js_referent_kind js_clr_name_type(js_clr_naming *self, uint64_t handle, js_buffer *name) {
    return js_coreclr_type_name(self->clr, handle, name, NULL) ? JS_REFERENT_TYPE : JS_REFERENT_UNKNOWN;
}

static bool is_pointer(const js_clr_naming *self, uint64_t word) {
    return js_target_mapping_at(self->namer->target, word) != NULL;
}

/* A MethodDesc says only how far it is from the start of its chunk, which begins with a type. Any word that
 * follows an object or a pointer to a type by chance would pass for one, so the rest is checked too. */
bool js_clr_is_method(js_clr_naming *self, uint64_t address, js_coreclr_method_desc *desc) {
    uint64_t word = js_clr_word(self, address);
    if (!word || !js_coreclr_read_method_desc(self->clr, address, desc, NULL) || is_pointer(self, word))
        return false;
    uint64_t first = address - (uint64_t)JS_CLR_WORD * (uint8_t)(word >> DESC_INDEX_SHIFT);
    uint64_t next_chunk = js_clr_word(self, first - CHUNK_NEXT_BEFORE);
    if ((uint8_t)(js_clr_word(self, first) >> DESC_INDEX_SHIFT) ||
        (next_chunk && !is_pointer(self, next_chunk)))
        return false;
    uint32_t type;
    js_metadata *metadata = js_clr_metadata_of_type(self, desc->method_table, &type);
    /* The types of dynamic methods and of arrays have no row. */
    if (desc->classification == JS_METHOD_DYNAMIC || desc->classification == JS_METHOD_ARRAY)
        return js_token_row(type) == 0;
    bool is_member = metadata && js_metadata_owner(metadata, desc->token) == type;
    return metadata && js_metadata_check(metadata, NULL) && is_member;
}

js_referent_kind js_clr_name_callee(js_clr_naming *self, uint64_t address, js_method *code, js_buffer *name) {
    js_coreclr_method_desc desc;
    size_t start = name->size;
    const js_identity *identity =
        code && !code->code.is_stub && code->code.handle == address ? js_method_identity(code) : NULL;
    /* A thunk is called by its method's name, compiled or not. */
    if (identity && !code->failures[JS_PART_IDENTITY] && identity->name[0] != '[') {
        js_buffer_put(name, identity->name);
        js_buffer_put(name, identity->signature ? identity->signature : "");
    } else if (!js_coreclr_read_method_desc(self->clr, address, &desc, NULL) ||
               !js_coreclr_method_name(self->clr, &desc, name, name, NULL)) {
        return JS_REFERENT_UNKNOWN;
    }
    /* Helpers move from native to managed code between versions. Those that programs can call for themselves,
     * such as Memmove, keep their own names. */
    const char *spelt = js_buffer_text(name) + start;
    bool is_private = js_text_starts_with(spelt, "System.Runtime.CompilerServices.") ||
                      js_text_starts_with(spelt, "Internal.Runtime.") ||
                      js_text_starts_with(spelt, "System.String.StrCns(");
    const char *helper = is_private ? js_clr_helper(self, address) : NULL;
    if (!helper)
        return JS_REFERENT_METHOD;
    js_buffer_truncate(name, start);
    js_buffer_put(name, helper);
    return JS_REFERENT_HELPER;
}

bool js_clr_put_field(js_clr_naming *self, uint64_t type, uint32_t field, js_buffer *name) {
    uint32_t owner;
    js_metadata *metadata = js_clr_metadata_of_type(self, type, &owner);
    if (!metadata || js_clr_name_type(self, type, name) == JS_REFERENT_UNKNOWN)
        return false;
    bool is_member = js_metadata_owner(metadata, field) == owner;
    js_buffer_printf(name, ".%s", js_metadata_string(metadata, field, JS_FIELD_NAME));
    return js_metadata_check(metadata, NULL) && is_member;
}

static bool is_type_named(js_clr_naming *self, uint64_t type, const char *wanted) {
    if (!js_coreclr_is_method_table(self->clr, type))
        return false;
    js_referent referent = js_namer_name(self->namer, JS_USE_VALUE, type);
    return referent.kind == JS_REFERENT_TYPE && strcmp(referent.name, wanted) == 0;
}

static bool put_field_desc(js_clr_naming *self, uint64_t address, js_buffer *name) {
    enum { KIND_SHIFT = 59 };
    uint64_t type = js_clr_word(self, address), details = js_clr_word(self, address + JS_CLR_FIELD_TOKEN);
    /* Whatever else begins with a type has no element type up here, save by chance. */
    return details >> KIND_SHIFT && js_coreclr_is_method_table(self->clr, type) &&
           !is_type_named(self, type, "string") &&
           js_clr_put_field(self, type, js_token(JS_TABLE_FIELD, (uint32_t)details), name);
}

static bool put_module(js_clr_naming *self, uint64_t module, js_buffer *name) {
    js_assembly *assembly =
        js_clr_is_module(self, module) ? js_coreclr_assembly(self->clr, module, NULL) : NULL;
    if (!assembly)
        return false;
    /* Unlike the file's name, the assembly's is the same wherever it was copied to. */
    js_buffer_put(name,
                  js_metadata_string(&assembly->metadata, js_token(JS_TABLE_ASSEMBLY, 1), JS_ASSEMBLY_NAME));
    return js_metadata_check(&assembly->metadata, NULL);
}

js_referent_kind js_clr_name_handle(js_clr_naming *self, uint64_t address, js_buffer *name) {
    /* An IL stub's MethodDesc and its resolver point to each other just as a type and its class do. */
    bool is_table = js_coreclr_is_method_table(self->clr, address) &&
                    is_pointer(self, js_clr_word(self, address + JS_CLR_TABLE_MODULE));
    if (is_table || address % JS_CLR_WORD == JS_CLR_TYPE_DESC_TAG)
        return js_clr_name_type(self, address, name);
    if (address % JS_CLR_WORD)
        return JS_REFERENT_UNKNOWN;
    js_coreclr_method_desc desc;
    uint64_t statics_owner = js_clr_module_of_statics(self, address);
    bool is_named;
    if (statics_owner || js_clr_is_module(self, address)) {
        js_buffer_put(name, statics_owner ? "staticsof(" : "moduleof(");
        is_named = put_module(self, statics_owner ? statics_owner : address, name);
    } else if (js_clr_is_method(self, address, &desc)) {
        js_buffer_put(name, "methodof(");
        is_named = js_coreclr_method_name(self->clr, &desc, name, name, NULL);
    } else {
        js_buffer_put(name, "fieldof(");
        is_named = put_field_desc(self, address, name);
    }
    js_buffer_put(name, ")");
    return is_named ? JS_REFERENT_HANDLE : JS_REFERENT_UNKNOWN;
}

js_referent_kind js_clr_name_vtable(js_clr_naming *self, uint64_t address, js_buffer *name) {
    for (uint64_t run = 0; run < VTABLE_SEARCH; run++) {
        uint64_t type = address - JS_CLR_TABLE_SIZE - JS_CLR_WORD * run;
        if (!js_coreclr_is_method_table(self->clr, type))
            continue;
        js_buffer_put(name, "vtableof(");
        if (run >= js_coreclr_vtable_runs(&(js_peek){.target = self->namer->target}, type) ||
            js_clr_name_type(self, type, name) == JS_REFERENT_UNKNOWN)
            break;
        js_buffer_printf(name, ")[%" PRIu64 "]", run);
        return JS_REFERENT_HANDLE;
    }
    return JS_REFERENT_UNKNOWN;
}

static js_referent_kind name_string(js_clr_naming *self, uint64_t string, js_buffer *name) {
    size_t length = (uint32_t)js_clr_word(self, string + JS_CLR_LENGTH_OFFSET);
    JS_AUTO_FREE uint16_t *units = length < STRING_LIMIT ? calloc(length + 1, sizeof *units) : NULL;
    if (!units || !js_target_read(self->namer->target, string + JS_CLR_CHARACTERS_OFFSET, units,
                                  length * sizeof *units, NULL))
        return JS_REFERENT_UNKNOWN;
    js_referent_quote(name, units, length);
    return JS_REFERENT_STRING;
}

js_referent_kind js_clr_name_literal(js_clr_naming *self, uint64_t object, js_buffer *name) {
    uint64_t type = object % JS_CLR_WORD ? 0 : js_clr_word(self, object);
    if (is_type_named(self, type, "string"))
        return name_string(self, object, name);
    if (!is_type_named(self, type, "System.RuntimeType"))
        return JS_REFERENT_UNKNOWN;
    js_buffer_put(name, "typeof(");
    js_referent_kind kind = js_clr_name_type(self, js_clr_word(self, object + RUNTIME_TYPE_HANDLE), name);
    js_buffer_put(name, ")");
    return kind;
}

js_referent_kind js_clr_name_characters(js_clr_naming *self, uint64_t address, js_buffer *name) {
    /* Text does not look like a pointer, so the first pointer before it is the string's type. */
    js_peek peek = {.target = self->namer->target};
    uint64_t string = address / JS_CLR_WORD * JS_CLR_WORD;
    while (address - string < STRING_SEARCH && !is_pointer(self, js_peek_u64(&peek, string)) && !peek.failed)
        string -= JS_CLR_WORD;
    uint64_t length = js_peek_u32(&peek, string + JS_CLR_LENGTH_OFFSET);
    if (address - string > JS_CLR_CHARACTERS_OFFSET + 2 * length ||
        js_clr_name_literal(self, string, name) != JS_REFERENT_STRING)
        return JS_REFERENT_UNKNOWN;
    js_referent_put_offset(name, address - string);
    return JS_REFERENT_STRING;
}
