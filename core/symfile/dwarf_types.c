/* Managed types as C's. The plugins' formatters know the names that begin with "System." and "jitscope.". */
#include "symfile/dwarf_info.h"

#include "support/utf8.h"

#include <dwarf.h>

/* Types are written nearest first, until their members have used up an allowance. Past it a class is
 * incomplete, and past twice as much a struct has no fields. */
enum { FIRST_ALLOWANCE = 2048, ALLOWANCE_PER_FUNCTION = 32, ALLOWANCE_LIMIT = 16384 };

typedef struct type_writer {
    js_dwarf_writer *writer;
    js_buffer *out;
    size_t allowance, spent;
} type_writer;

void js_dwarf_writer_deinit(js_dwarf_writer *writer) {
    js_types_deinit(&writer->types);
    js_decoder_release(&writer->decoder);
    free(writer->references.items);
}

void js_dwarf_refer_to_type(js_dwarf_writer *writer, js_type *type, js_type_form form) {
    js_buffer *info = &writer->sections->info;
    info->failed |= !js_vector_push(&writer->references, (js_type_entry){type, form, info->size});
    js_buffer_integer(info, 0, JS_DWARF_OFFSET_SIZE);
}

static void begin(type_writer *self, js_die die, const char *name) {
    js_buffer_byte(self->out, die);
    js_symfile_put_string(self->out, name);
}

static void begin_marked(type_writer *self, js_die die, const char *mark, const js_type *type) {
    js_buffer_byte(self->out, die);
    js_buffer_put(self->out, mark);
    js_symfile_put_string(self->out, type->name);
}

static void refer_to_next(type_writer *self) {
    js_buffer_integer(self->out, self->out->size + JS_DWARF_OFFSET_SIZE, JS_DWARF_OFFSET_SIZE);
}

/* Names the entry that follows. */
static void put_typedef(type_writer *self, const char *name) {
    begin(self, JS_DIE_TYPEDEF, name);
    refer_to_next(self);
}

static void put_pointer(type_writer *self, js_type *target, js_type_form form) {
    js_buffer_byte(self->out, JS_DIE_POINTER);
    js_dwarf_refer_to_type(self->writer, target, form);
}

/* A base type has C's name, since GDB would take a 16-bit `char` for the one in the user's casts. */
static void put_primitive(type_writer *self, const js_type *type) {
    static const struct {
        const char *keyword, *in_c, *shown;
    } renamed[] = {
        {"char", "char16_t", NULL},
        {"sbyte", "signed char", "System.SByte"},
        {"byte", "unsigned char", "System.Byte"},
        {"ushort", "unsigned short", "ushort"},
        {"uint", "unsigned int", "uint"},
        {"ulong", "unsigned long", "ulong"},
        {"nint", "long", "nint"},
        {"nuint", "unsigned long", "nuint"},
    };
    static const uint8_t encodings[] = {[JS_TYPE_BOOL] = DW_ATE_boolean,
                                        [JS_TYPE_CHAR] = DW_ATE_UTF,
                                        [JS_TYPE_SIGNED] = DW_ATE_signed,
                                        [JS_TYPE_UNSIGNED] = DW_ATE_unsigned,
                                        [JS_TYPE_FLOAT] = DW_ATE_float};
    const char *name = type->name;
    for (size_t i = 0; i < JS_COUNT(renamed); i++)
        if (strcmp(renamed[i].keyword, type->name) == 0) {
            name = renamed[i].in_c;
            if (renamed[i].shown)
                put_typedef(self, renamed[i].shown);
        }
    begin(self, JS_DIE_BASE_TYPE, name);
    js_buffer_uleb(self->out, type->size);
    js_buffer_byte(self->out, encodings[type->kind]);
}

static bool afford_members(type_writer *self, js_type *type) {
    size_t allowance = type->kind == JS_TYPE_CLASS ? self->allowance : 2 * self->allowance;
    if (self->spent >= allowance || !js_type_read_members(&self->writer->types, type))
        return false;
    self->spent += 1 + type->member_count;
    return true;
}

static void put_enum(type_writer *self, js_type *type) {
    begin(self, JS_DIE_ENUM, type->name);
    js_buffer_uleb(self->out, type->size);
    js_dwarf_refer_to_type(self->writer, type->target, JS_FORM_VALUE);
    uint64_t sign = type->target->kind == JS_TYPE_SIGNED ? UINT64_C(1) << (8 * type->size - 1) : 0;
    size_t count = afford_members(self, type) ? type->member_count : 0;
    for (size_t i = 0; i < count; i++) {
        begin(self, JS_DIE_CONSTANT, type->members[i].name);
        js_buffer_sleb(self->out, (int64_t)((type->members[i].value ^ sign) - sign));
    }
    js_buffer_byte(self->out, JS_DIE_END);
}

/* A field that a later one hides, as a derived class's does, gets "base_" before its name for each. */
static void put_field_name(type_writer *self, const js_type *type, size_t index) {
    enum { COMPARED_LIMIT = 256 };
    size_t length, other_length;
    const char *name = js_source_name(type->members[index].name, &length);
    if (!name) {
        name = type->members[index].name;
        length = strlen(name);
    }
    for (size_t i = index + 1; i < type->member_count && i - index < COMPARED_LIMIT; i++) {
        const char *other = js_source_name(type->members[i].name, &other_length);
        if (other && other_length == length && memcmp(other, name, length) == 0)
            js_buffer_put(self->out, "base_");
    }
    js_text_printable(self->out, name, length);
    js_buffer_byte(self->out, '\0');
}

/* Damaged metadata could put a struct inside itself, which would hang a debugger. Any such cycle is of
 * structs that have one size. */
// NOLINTNEXTLINE(misc-no-recursion): `steps` bounds it
static bool is_finite(type_writer *self, js_type *type, uint32_t size, unsigned *steps) {
    if (type->kind != JS_TYPE_STRUCT || type->size != size ||
        !js_type_read_members(&self->writer->types, type))
        return true;
    for (size_t i = 0; i < type->member_count; i++)
        if (type->members[i].type->size == size &&
            (++*steps > JS_TYPE_DEPTH_LIMIT || !is_finite(self, type->members[i].type, size, steps)))
            return false;
    return true;
}

static bool is_sound(type_writer *self, const js_type *type, const js_member *field) {
    return field->type->kind != JS_TYPE_UNKNOWN &&
           (type->kind == JS_TYPE_CLASS || (field->value + field->type->size <= type->size &&
                                            is_finite(self, field->type, type->size, &(unsigned){0})));
}

static void put_fields(type_writer *self, js_type *type) {
    bool is_class = type->kind == JS_TYPE_CLASS, has_fields = afford_members(self, type);
    if (is_class && !has_fields) {
        if (type->was_asked)
            js_awaited_add(self->writer->sections->awaited, &self->writer->types, type);
        begin(self, JS_DIE_INCOMPLETE, type->name);
        return;
    }
    uint64_t size = type->size;
    size_t count = has_fields ? type->member_count : 0;
    for (size_t i = 0; is_class && i < count; i++)
        size = JS_MAX(size, type->members[i].value + type->members[i].type->size);
    begin(self, JS_DIE_STRUCT, strcmp(type->name, "decimal") == 0 ? "System.Decimal" : type->name);
    js_buffer_uleb(self->out, size);
    for (size_t i = 0; i < count; i++) {
        if (!is_sound(self, type, &type->members[i]))
            continue;
        js_buffer_byte(self->out, JS_DIE_MEMBER);
        put_field_name(self, type, i);
        js_buffer_uleb(self->out, type->members[i].value);
        js_dwarf_refer_to_type(self->writer, type->members[i].type, JS_FORM_VALUE);
    }
    js_buffer_byte(self->out, JS_DIE_END);
}

/* A string or an array in the heap. GDB reads the count of its items from the object; LLDB leaves it open. */
static void put_sequence(type_writer *self, js_type *type) {
    js_types *types = &self->writer->types;
    bool is_string = type->kind == JS_TYPE_STRING;
    begin(self, JS_DIE_STRUCT, is_string ? "System.String" : type->name);
    js_buffer_uleb(self->out, type->items_offset);
    size_t length = self->out->size;
    begin(self, JS_DIE_MEMBER, "Length");
    js_buffer_uleb(self->out, type->length_offset);
    js_dwarf_refer_to_type(self->writer, js_types_primitive(types, JS_ELEMENT_INT), JS_FORM_VALUE);
    if (!is_string && type->target->kind == JS_TYPE_UNKNOWN) {
        js_buffer_byte(self->out, JS_DIE_END);
        return;
    }
    begin(self, JS_DIE_MEMBER, is_string ? "text" : "items");
    js_buffer_uleb(self->out, type->items_offset);
    js_buffer_integer(self->out, self->out->size + JS_DWARF_OFFSET_SIZE + 1, JS_DWARF_OFFSET_SIZE);
    js_buffer_byte(self->out, JS_DIE_END);

    js_buffer_byte(self->out, JS_DIE_ARRAY);
    js_dwarf_refer_to_type(
        self->writer, is_string ? js_types_primitive(types, JS_ELEMENT_CHAR) : type->target, JS_FORM_VALUE);
    js_buffer_byte(self->out, JS_DIE_COUNT);
    js_buffer_integer(self->out, length, JS_DWARF_OFFSET_SIZE);
    js_buffer_byte(self->out, JS_DIE_END);
}

/* As a bare pointer to the object, field[1] would be the memory after the array's header. A struct around the
 * pointer makes that an error. */
static void put_array(type_writer *self, js_type *type, js_type_form form) {
    put_typedef(self, type->name);
    if (form == JS_FORM_ITEMS) {
        begin_marked(self, JS_DIE_TYPEDEF, "jitscope.items.", type);
        refer_to_next(self);
        put_pointer(self, type->target, JS_FORM_VALUE);
        return;
    }
    begin_marked(self, JS_DIE_STRUCT, "jitscope.array.", type);
    js_buffer_uleb(self->out, JS_REFERENCE_SIZE);
    begin(self, JS_DIE_MEMBER, "array");
    js_buffer_uleb(self->out, 0);
    js_buffer_integer(self->out, self->out->size + JS_DWARF_OFFSET_SIZE + 1, JS_DWARF_OFFSET_SIZE);
    js_buffer_byte(self->out, JS_DIE_END);
    put_pointer(self, type, JS_FORM_OBJECT);
}

static bool is_plain_object(const js_type *type) {
    return type->kind == JS_TYPE_CLASS && strcmp(type->name, js_element_keyword(JS_ELEMENT_OBJECT)) == 0;
}

static void put_object(type_writer *self, js_type *type) {
    if (is_plain_object(type))
        begin(self, JS_DIE_INCOMPLETE, "System.Object");
    else if (type->kind == JS_TYPE_CLASS)
        put_fields(self, type);
    else
        put_sequence(self, type);
}

static void put_value(type_writer *self, js_type *type, js_type_form form) {
    switch (type->kind) {
    case JS_TYPE_UNKNOWN:
        begin(self, JS_DIE_INCOMPLETE, type->name);
        break;
    case JS_TYPE_ENUM:
        put_enum(self, type);
        break;
    case JS_TYPE_STRUCT:
        put_fields(self, type);
        break;
    case JS_TYPE_POINTER:
    case JS_TYPE_BY_REFERENCE:
        if (type->target && type->target->kind != JS_TYPE_UNKNOWN)
            put_pointer(self, type->target, JS_FORM_VALUE);
        else
            js_buffer_byte(self->out, JS_DIE_VOID_POINTER);
        break;
    case JS_TYPE_ARRAY:
        put_array(self, type, form);
        break;
    case JS_TYPE_CLASS:
    case JS_TYPE_STRING:
        /* No typedef: Mono's own GDB script claims whatever is called `string` or `object`. */
        put_pointer(self, type, JS_FORM_OBJECT);
        break;
    default:
        put_primitive(self, type);
    }
}

void js_dwarf_put_types(js_dwarf_writer *writer) {
    js_buffer *info = &writer->sections->info;
    if (!writer->references.count)
        return;
    JS_AUTO_FREE uint32_t(*offsets)[JS_FORM_COUNT] = calloc(JS_TYPE_LIMIT, sizeof *offsets);
    size_t allowance = FIRST_ALLOWANCE + ALLOWANCE_PER_FUNCTION * writer->function_count;
    type_writer self = {writer, info, .allowance = JS_MIN(allowance, (size_t)ALLOWANCE_LIMIT)};
    size_t record = js_dwarf_begin_unit(info, JS_DIE_UNIT_OF_TYPES, "<managed types>");
    for (size_t i = 0; offsets && i < writer->references.count; i++) {
        js_type_entry wanted = writer->references.items[i];
        uint32_t *offset = &offsets[wanted.type->index][wanted.form];
        if (!*offset) {
            *offset = info->size;
            if (wanted.form == JS_FORM_OBJECT)
                put_object(&self, wanted.type);
            else
                put_value(&self, wanted.type, wanted.form);
        }
        js_buffer_patch(info, wanted.offset, *offset, JS_DWARF_OFFSET_SIZE);
    }
    js_buffer_byte(info, JS_DIE_END);
    js_dwarf_end_record(info, record);
    info->failed |= !offsets || writer->types.failed;
}
