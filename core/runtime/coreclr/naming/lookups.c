/* The signatures by which shared generic code asks for a type or a method. They are like those of ECMA-335,
 * but hold the runtime's own pointers in place of tokens. A type parameter is !0, and a method's is !!0. */
#include "runtime/coreclr/naming/naming.h"

enum { SIGNATURE_LIMIT = 4096 };
enum { TYPE = 1, METHOD_DESC, METHOD_ENTRY, CONSTRAINED_ENTRY, DISPATCH_CELL, FIELD, DECLARING_TYPE };
enum { HAS_ARGUMENTS = 4, HAS_SLOT = 8, ASYNC_VARIANT = 0x100 };
enum { INTERNAL = 0x21 }; /* the element that a type handle follows */

typedef struct reader {
    js_clr_naming *naming;
    js_cursor cursor;
    js_arena arena;
    unsigned depth;
} reader;

/* A type that may have members. */
typedef struct owner {
    uint64_t type;
    js_type_arguments arguments;
} owner;

// NOLINTBEGIN(misc-no-recursion): types nest, to a depth that put_type bounds
static bool put_type(reader *self, js_buffer *out, owner *found);

static bool read_arguments(reader *self, js_type_arguments *arguments) {
    uint32_t count = js_cursor_packed(&self->cursor);
    const char **items = count > js_cursor_remaining(&self->cursor)
                             ? NULL
                             : js_arena_alloc(&self->arena, count, sizeof *items);
    for (uint32_t i = 0; items && i < count; i++) {
        JS_AUTO_BUFFER text = {0};
        if (!put_type(self, &text, &(owner){0}) ||
            !(items[i] = js_arena_string(&self->arena, js_buffer_text(&text))))
            return false;
    }
    *arguments = (js_type_arguments){items, count};
    return items != NULL;
}

static bool put_instantiation(reader *self, js_buffer *out, owner *found) {
    uint32_t token;
    found->type = js_cursor_u8(&self->cursor) == INTERNAL ? js_cursor_u64(&self->cursor) : 0;
    js_metadata *metadata = js_coreclr_is_method_table(self->naming->clr, found->type)
                                ? js_clr_metadata_of_type(self->naming, found->type, &token)
                                : NULL;
    return metadata && read_arguments(self, &found->arguments) &&
           js_name_type(metadata, token, &(js_generics){.type = found->arguments}, out, NULL);
}

static bool put_element(reader *self, js_buffer *out, owner *found) {
    unsigned element = js_cursor_u8(&self->cursor);
    switch (element) {
    case INTERNAL:
        found->type = js_cursor_u64(&self->cursor);
        return js_clr_name_type(self->naming, found->type, out) == JS_REFERENT_TYPE;
    case JS_ELEMENT_INSTANCE:
        return put_instantiation(self, out, found);
    case JS_ELEMENT_TYPE_PARAMETER:
    case JS_ELEMENT_METHOD_PARAMETER:
        js_buffer_printf(out, "%s%u", element == JS_ELEMENT_TYPE_PARAMETER ? "!" : "!!",
                         js_cursor_packed(&self->cursor));
        return true;
    case JS_ELEMENT_POINTER:
    case JS_ELEMENT_BY_REFERENCE:
    case JS_ELEMENT_VECTOR:
    case JS_ELEMENT_ARRAY:
        if (!put_type(self, out, &(owner){0}))
            return false;
        if (element == JS_ELEMENT_ARRAY)
            js_buffer_printf(out, "[rank %u]", js_cursor_array_shape(&self->cursor));
        else
            js_buffer_put(out, element == JS_ELEMENT_VECTOR    ? "[]"
                               : element == JS_ELEMENT_POINTER ? "*"
                                                               : "&");
        return true;
    default:
        js_buffer_put(out, js_element_keyword(element) ? js_element_keyword(element) : "");
        return js_element_keyword(element) != NULL;
    }
}

static bool put_type(reader *self, js_buffer *out, owner *found) {
    self->depth++;
    bool is_spelt = self->depth < JS_NAME_DEPTH_LIMIT && put_element(self, out, found);
    self->depth--;
    return is_spelt;
}
// NOLINTEND(misc-no-recursion)

static bool put_method(reader *self, js_buffer *out) {
    JS_AUTO_BUFFER type_name = {0};
    owner type = {0}, declaring = {0};
    if (!put_type(self, &type_name, &type))
        return false;
    uint32_t flags = js_cursor_packed(&self->cursor), token;
    if (flags & HAS_SLOT) {
        uint32_t slot = js_cursor_packed(&self->cursor);
        if (type.type && js_clr_put_slot(self->naming, type.type, slot, type.arguments, out))
            return true;
        /* An array's methods have no metadata. */
        js_buffer_printf(out, "%s.slot%u", js_buffer_text(&type_name), slot);
        return true;
    }
    js_buffer_truncate(&type_name, 0);
    js_generics generics = {.type = type.arguments};
    js_metadata *metadata = put_type(self, &type_name, &declaring)
                                ? js_clr_metadata_of_type(self->naming, declaring.type, &token)
                                : NULL;
    token = js_token(JS_TABLE_METHOD_DEF, js_cursor_packed(&self->cursor));
    if (!metadata || ((flags & HAS_ARGUMENTS) && !read_arguments(self, &generics.method)) ||
        (!type.arguments.count &&
         !js_coreclr_type_arguments(self->naming->clr, type.type, &self->arena, &generics.type, NULL)))
        return false;
    bool is_named = js_name_member(metadata, token, &generics, out, NULL) &&
                    js_name_parameters(metadata, token, &generics, out, NULL);
    js_buffer_put(out, flags & ASYNC_VARIANT ? " async" : "");
    return is_named;
}

static bool put_request(reader *self, bool has_dictionary_index, js_buffer *out) {
    uint32_t kind = js_cursor_packed(&self->cursor);
    if (has_dictionary_index)
        js_cursor_packed(&self->cursor);
    if (kind == DECLARING_TYPE || kind == CONSTRAINED_ENTRY) {
        if (!put_type(self, out, &(owner){0}))
            return false;
        js_buffer_put(out, ": ");
    }
    if (kind >= METHOD_DESC && kind <= DISPATCH_CELL) {
        js_buffer_put(out, kind == METHOD_DESC ? "methodof " : "");
        return put_method(self, out);
    }
    if (kind < TYPE || kind > DECLARING_TYPE || !put_type(self, out, &(owner){0}))
        return false;
    if (kind == FIELD)
        js_buffer_printf(out, ".field%u", js_cursor_packed(&self->cursor));
    return true;
}

js_referent js_clr_name_lookup(js_clr_naming *naming, uint64_t address, bool is_for_class) {
    uint8_t bytes[SIGNATURE_LIMIT];
    size_t size = js_target_read_some(naming->namer->target, address, bytes, sizeof bytes);
    reader self = {.naming = naming, .cursor = js_cursor_at((js_bytes){bytes, size}, 0)};
    JS_AUTO_BUFFER name = {0};
    bool is_named = put_request(&self, is_for_class, &name) && !self.cursor.failed;
    js_arena_deinit(&self.arena);
    return is_named ? js_namer_keep(naming->namer, JS_REFERENT_HANDLE, "lookup(%s)", js_buffer_text(&name))
                    : (js_referent){JS_REFERENT_UNKNOWN, NULL};
}
