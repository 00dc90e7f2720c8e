#include "format/aot_metadata.h"

#include "format/aot_spelling.h"
#include "format/native_format.h"
#include "support/arena.h"
#include "support/vector.h"

enum {
    ARRAY = 0x01,
    BY_REFERENCE = 0x02,
    STRING = 0x1a,
    FUNCTION_POINTER = 0x25,
    GENERIC_PARAMETER = 0x26,
    METHOD_VARIABLE = 0x2c,
    MODIFIED_TYPE = 0x2d,
    NAMESPACE_DEFINITION = 0x2f,
    NAMESPACE_REFERENCE = 0x30,
    POINTER = 0x32,
    VECTOR = 0x37,
    SCOPE_DEFINITION = 0x38,
    SCOPE_REFERENCE = 0x39,
    TYPE_DEFINITION = 0x3a,
    INSTANTIATION = 0x3c,
    TYPE_REFERENCE = 0x3d,
    TYPE_SPECIFICATION = 0x3e,
    TYPE_VARIABLE = 0x3f,
};

enum {
    /* A type's definition has lists of nested types, methods, fields, properties and events. */
    TYPE_MEMBER_LISTS = 5,
    /* Records refer to each other, so a few bytes can stand for a great deal of work. */
    WORK_LIMIT = 4 * JS_NAME_LIMIT,
};

static const uint32_t metadata_signature = 0xdeaddffd;

/* Failure is sticky. */
typedef struct speller {
    const js_aot_metadata *metadata;
    js_buffer *out;
    size_t start, work;
    unsigned depth;
    js_generics generics;
    js_arena arena;
    js_error failure;
} speller;

static bool is_ok(const speller *self) {
    return self->failure.status == JS_OK;
}

static void fail(speller *self, js_status status, const char *fault) {
    if (is_ok(self))
        js_error_set(&self->failure, status, "NativeAOT's metadata %s", fault);
}

static bool spend(speller *self, size_t work) {
    self->work += work;
    if (self->work > WORK_LIMIT || self->depth > JS_NAME_DEPTH_LIMIT)
        fail(self, JS_LIMIT, "has a name that is too long or too deeply nested");
    return is_ok(self);
}

static speller begin(const js_aot_metadata *metadata, js_buffer *out) {
    return (speller){.metadata = metadata, .out = out, .start = out->size};
}

static bool finish(speller *self, js_error *error) {
    js_arena_deinit(&self->arena);
    if (is_ok(self))
        return js_buffer_check(self->out, error);
    js_buffer_truncate(self->out, self->start);
    return js_fail_as(error, &self->failure);
}

static js_native_reader record_at(const js_aot_metadata *metadata, uint32_t offset) {
    return (js_native_reader){.cursor = js_cursor_at(metadata->bytes, offset)};
}

static uint32_t number(speller *self, js_native_reader *record) {
    uint32_t value = js_native_unsigned(record);
    if (record->cursor.failed)
        fail(self, JS_CORRUPT, "has a record that is cut short");
    return spend(self, 1) ? value : 0;
}

static void skip(speller *self, js_native_reader *record, uint32_t count) {
    while (count-- && is_ok(self))
        number(self, record);
}

/* A list of members can be as long as the blob, and is no part of the name. */
static void skip_list(speller *self, js_native_reader *record) {
    for (uint32_t count = number(self, record); count && !record->cursor.failed; count--)
        js_native_unsigned(record);
}

/* A field that may refer to records of several kinds. Any other holds just the offset. */
static js_aot_handle handle(speller *self, js_native_reader *record) {
    uint32_t value = number(self, record), bits = self->metadata->kind_bits;
    return (js_aot_handle){value & ((1U << bits) - 1), value >> bits};
}

js_aot_handle js_aot_handle_of_token(const js_aot_metadata *metadata, uint32_t token) {
    unsigned bits = metadata->kind_bits;
    return (js_aot_handle){token >> (32 - bits), token << bits >> bits};
}

js_bytes js_aot_string(const js_aot_metadata *metadata, uint32_t offset) {
    js_native_reader record = record_at(metadata, offset);
    uint32_t size = offset ? js_native_unsigned(&record) : 0;
    return js_cursor_take(&record.cursor, size);
}

static void put(speller *self, const char *text) {
    if (spend(self, strlen(text)))
        js_buffer_put(self->out, text);
}

static void put_string(speller *self, uint32_t offset) {
    js_bytes text = js_aot_string(self->metadata, offset);
    if (text.size && memchr(text.data, 0, text.size))
        fail(self, JS_CORRUPT, "has a name with a NUL in it");
    if (text.size && spend(self, text.size))
        js_buffer_append(self->out, text.data, text.size);
}

/* Takes back what was written since `mark`, and gives it. */
static const char *take_since(speller *self, size_t mark) {
    const char *text =
        self->out->failed ? NULL : js_arena_string(&self->arena, js_buffer_text(self->out) + mark);
    js_buffer_truncate(self->out, mark);
    if (!text)
        fail(self, JS_NO_MEMORY, "needs more memory than there is");
    return text ? text : "";
}

/* A type, a namespace or an assembly, and the one that it is in. */
typedef struct scope {
    js_aot_handle parent;
    uint32_t name;
    js_native_reader rest;
} scope;

static scope read_scope(speller *self, js_aot_handle named) {
    scope found = {.rest = record_at(self->metadata, named.offset)};
    js_native_reader *record = &found.rest;
    switch (named.kind) {
    case TYPE_DEFINITION:
        skip(self, record, 2); /* flags, base type */
        found.parent = (js_aot_handle){NAMESPACE_DEFINITION, number(self, record)};
        found.name = number(self, record);
        skip(self, record, 2); /* size, packing */
        uint32_t enclosing = number(self, record);
        if (enclosing)
            found.parent = (js_aot_handle){TYPE_DEFINITION, enclosing};
        break;
    case TYPE_REFERENCE:
    case NAMESPACE_DEFINITION:
    case NAMESPACE_REFERENCE:
        found.parent = handle(self, record);
        found.name = number(self, record);
        break;
    case SCOPE_DEFINITION:
    case SCOPE_REFERENCE:
        skip(self, record, 1); /* flags */
        found.name = number(self, record);
        break;
    default:
        fail(self, JS_CORRUPT, "has something else where a type should be");
    }
    return found;
}

static bool is_assembly(js_aot_handle named) {
    return named.kind == SCOPE_DEFINITION || named.kind == SCOPE_REFERENCE;
}

static void put_raw_name(speller *self, js_aot_handle named) {
    /* In a stack trace, a generic parameter is a reference to a type that is in nothing. */
    if (is_assembly(named) || (self->depth && !named.kind && !named.offset) || !is_ok(self))
        return;
    scope found = read_scope(self, named);
    size_t mark = self->out->size;
    self->depth++;
    put_raw_name(self, found.parent);
    self->depth--;
    put(self, self->out->size > mark ? "." : "");
    put_string(self, found.name);
}

/* Leaves `arguments` on the list of an instantiation, and else failed. */
static js_aot_handle definition_of(speller *self, js_aot_handle type, js_native_reader *arguments) {
    js_native_reader record = record_at(self->metadata, type.offset);
    if (type.kind == TYPE_SPECIFICATION)
        type = handle(self, &record);
    *arguments = record_at(self->metadata, type.offset);
    arguments->cursor.failed |= type.kind != INSTANTIATION;
    return type.kind == INSTANTIATION ? handle(self, arguments) : type;
}

static void put_type(speller *self, js_aot_handle type);

typedef void item_writer(speller *self, js_native_reader *list);

static void put_listed_type(speller *self, js_native_reader *list) {
    put_type(self, handle(self, list));
}

static void put_listed_parameter(speller *self, js_native_reader *list) {
    put_type(self, (js_aot_handle){GENERIC_PARAMETER, number(self, list)});
}

static js_type_arguments read_list(speller *self, js_native_reader *list, item_writer *put_item) {
    size_t count = number(self, list), mark = self->out->size;
    const char **items =
        count && spend(self, count) ? js_arena_alloc(&self->arena, count, sizeof *items) : NULL;
    if (count && !items)
        fail(self, JS_NO_MEMORY, "needs more memory than there is");
    for (size_t i = 0; items && i < count && is_ok(self); i++) {
        put_item(self, list);
        items[i] = take_since(self, mark);
    }
    return is_ok(self) ? (js_type_arguments){items, count} : (js_type_arguments){0};
}

static const char *raw_name(speller *self, js_aot_handle definition) {
    size_t mark = self->out->size;
    put_raw_name(self, definition);
    return take_since(self, mark);
}

static void put_instance(speller *self, const char *name, js_type_arguments arguments, bool is_owner) {
    size_t mark = self->out->size;
    js_aot_put_type(self->out, name, arguments, is_owner);
    spend(self, self->out->size - mark);
}

static void put_variable(speller *self, js_type_arguments arguments, const char *mark, int64_t index) {
    if ((uint64_t)index < arguments.count)
        put(self, arguments.items[index]);
    else
        js_buffer_printf(self->out, "%s%" PRId64, mark, index);
}

/* Writes the parameters, and gives the result's type. */
static js_aot_handle put_parameters(speller *self, uint32_t signature) {
    js_native_reader record = record_at(self->metadata, signature);
    skip(self, &record, 2); /* calling convention, number of generic parameters */
    js_aot_handle result = handle(self, &record);
    for (uint32_t i = 0, count = number(self, &record); i < count && is_ok(self); i++) {
        put(self, i ? ", " : "");
        put_listed_type(self, &record);
    }
    return result;
}

static void put_function_pointer(speller *self, uint32_t signature) {
    put(self, "delegate*<");
    size_t mark = self->out->size;
    js_aot_handle result = put_parameters(self, signature);
    put(self, self->out->size > mark ? ", " : "");
    put_type(self, result);
    put(self, ">");
}

static void put_record(speller *self, js_aot_handle type, js_native_reader *record) {
    switch (type.kind) {
    case STRING: /* in a stack trace, a method's generic parameter */
        put_string(self, type.offset);
        break;
    case GENERIC_PARAMETER:
        skip(self, record, 3); /* number, flags, kind */
        put_string(self, number(self, record));
        break;
    case MODIFIED_TYPE:
        js_cursor_u8(&record->cursor); /* whether the modifier is optional */
        handle(self, record);
        put_listed_type(self, record);
        break;
    case TYPE_SPECIFICATION:
    case BY_REFERENCE:
    case POINTER:
    case VECTOR:
        put(self, type.kind == BY_REFERENCE ? "ref " : "");
        put_listed_type(self, record);
        put(self, type.kind == POINTER ? "*" : type.kind == VECTOR ? "[]" : "");
        break;
    case ARRAY:
        put_listed_type(self, record);
        js_name_rank(self->out, js_native_signed(record));
        break;
    case FUNCTION_POINTER:
        put_function_pointer(self, number(self, record));
        break;
    case TYPE_VARIABLE:
        put_variable(self, self->generics.type, "!", js_native_signed(record));
        break;
    case METHOD_VARIABLE:
        put_variable(self, self->generics.method, "!!", js_native_signed(record));
        break;
    case INSTANTIATION: {
        const char *name = raw_name(self, handle(self, record));
        put_instance(self, name, read_list(self, record, put_listed_type), false);
        break;
    }
    default:
        put_instance(self, raw_name(self, type), (js_type_arguments){0}, false);
    }
}

static void put_type(speller *self, js_aot_handle type) {
    js_native_reader record = record_at(self->metadata, type.offset);
    self->depth++;
    if (spend(self, 1))
        put_record(self, type, &record);
    self->depth--;
}

bool js_aot_raw_name(const js_aot_metadata *metadata, js_aot_handle type, js_buffer *out, js_error *error) {
    speller self = begin(metadata, out);
    put_raw_name(&self, definition_of(&self, type, &(js_native_reader){0}));
    return finish(&self, error);
}

bool js_aot_assembly_name(const js_aot_metadata *metadata, js_aot_handle type, js_buffer *out,
                          js_error *error) {
    speller self = begin(metadata, out);
    js_aot_handle named = definition_of(&self, type, &(js_native_reader){0});
    for (; !is_assembly(named) && is_ok(&self); self.depth++)
        named = read_scope(&self, named).parent;
    put_string(&self, read_scope(&self, named).name);
    return finish(&self, error);
}

bool js_aot_list_assemblies(const js_aot_metadata *metadata, js_buffer *out, js_error *error) {
    speller self = begin(metadata, out);
    js_native_reader header = record_at(metadata, 0);
    if (js_cursor_u32(&header.cursor) != metadata_signature)
        fail(&self, JS_CORRUPT, "lacks its signature");
    for (uint32_t count = number(&self, &header); count && is_ok(&self); count--) {
        put_string(&self, read_scope(&self, (js_aot_handle){SCOPE_DEFINITION, number(&self, &header)}).name);
        js_buffer_byte(out, '\0');
    }
    return finish(&self, error);
}

/* Leaves the reader on the list of its parameters. */
static js_native_reader read_method(speller *self, js_aot_method *method) {
    js_native_reader record = record_at(self->metadata, method->record);
    skip(self, &record, 2); /* two kinds of flags */
    method->name = number(self, &record);
    method->signature = number(self, &record);
    return record;
}

bool js_aot_read_method(const js_aot_metadata *metadata, js_aot_method *method, js_error *error) {
    speller self = {.metadata = metadata};
    read_method(&self, method);
    return is_ok(&self) || js_fail_as(error, &self.failure);
}

static js_type_arguments method_parameters(speller *self, js_aot_method method) {
    js_native_reader list = record_at(self->metadata, method.parameter_names);
    if (!method.record)
        return method.parameter_names ? read_list(self, &list, put_listed_type) : (js_type_arguments){0};
    list = read_method(self, &method);
    skip_list(self, &list);
    return read_list(self, &list, put_listed_parameter);
}

static js_type_arguments type_parameters(speller *self, js_aot_handle definition,
                                         js_native_reader *arguments) {
    if (!arguments->cursor.failed)
        return read_list(self, arguments, put_listed_type);
    if (definition.kind != TYPE_DEFINITION)
        return (js_type_arguments){0};
    js_native_reader rest = read_scope(self, definition).rest;
    for (int i = 0; i < TYPE_MEMBER_LISTS; i++)
        skip_list(self, &rest);
    return read_list(self, &rest, put_listed_parameter);
}

bool js_aot_name_method(const js_aot_metadata *metadata, const js_aot_method *method, js_generics generics,
                        js_buffer *out, size_t *name_end, bool *is_open, js_error *error) {
    speller self = begin(metadata, out);
    js_native_reader arguments;
    js_aot_handle definition = definition_of(&self, method->owner, &arguments);
    const char *owner = raw_name(&self, definition);
    js_type_arguments own = method_parameters(&self, *method);
    bool lacks_own = own.count != generics.method.count;
    bool lacks_owners = js_aot_arity(owner) != generics.type.count;
    *is_open = lacks_own || lacks_owners;
    self.generics =
        (js_generics){lacks_owners ? type_parameters(&self, definition, &arguments) : generics.type,
                      lacks_own ? own : generics.method};
    put_instance(&self, owner, self.generics.type, true);
    put(&self, ".");
    size_t mark = out->size;
    put_string(&self, method->name);
    bool shows_result = !out->failed && js_is_conversion(js_buffer_text(out) + mark);
    js_aot_put_arguments(out, self.generics.method);
    *name_end = out->size;
    put(&self, "(");
    js_aot_handle result = put_parameters(&self, method->signature);
    put(&self, shows_result ? ") -> " : ")");
    if (shows_result)
        put_type(&self, result);
    return finish(&self, error);
}
