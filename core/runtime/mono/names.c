#include "runtime/mono/names.h"

#include "format/names.h"
#include "runtime/mono/memory.h"
#include "runtime/mono/records.h"
#include "support/text.h"

enum { WRAPPER_KIND_WIDTH = 5, ISINST_WRAPPER = 16 };

static const char *const wrapper_names[] = {
    NULL,
    "delegate-invoke",
    "delegate-begin-invoke",
    "delegate-end-invoke",
    "runtime-invoke",
    "native-to-managed",
    "managed-to-native",
    "managed-to-managed",
    "remoting-invoke",
    "remoting-invoke-with-check",
    "xdomain-invoke",
    "xdomain-dispatch",
    "ldfld",
    "stfld",
    "synchronized",
    "dynamic-method",
    "castclass",
    "proxy-isinst",
    "stelemref",
    "unbox",
    "ldflda",
    "write-barrier",
    "wrapper",
    "cominterop-invoke",
    "cominterop",
    "alloc",
};

unsigned js_mono_wrapper_kind(const js_mono *mono, uint64_t method) {
    js_peek peek = {.target = mono->target};
    unsigned kind =
        method ? js_mono_bits(&peek, method, mono->layout.method.wrapper_bits, WRAPPER_KIND_WIDTH) : 0;
    return mono->layout.has_isinst_wrapper && kind > ISINST_WRAPPER ? kind - 1 : kind;
}

bool js_mono_is_stub_wrapper(const js_mono *mono, uint64_t method) {
    unsigned kind = js_mono_wrapper_kind(mono, method);
    return kind && kind != JS_MONO_DYNAMIC_METHOD;
}

/* Failure is sticky. */
typedef struct speller {
    const js_mono *mono;
    const js_mono_layout *layout;
    js_peek peek;
    js_buffer *out;
    size_t start, steps;
    unsigned depth;
    js_error failure;
} speller;

static void begin(speller *self, const js_mono *mono, js_buffer *out) {
    *self = (speller){mono, &mono->layout, {.target = mono->target}, out, .start = out->size};
}

static bool is_sound(speller *self) {
    if (self->failure.status != JS_OK || self->peek.failed)
        return false;
    return (self->depth <= JS_NAME_DEPTH_LIMIT && self->out->size - self->start <= JS_NAME_LIMIT &&
            ++self->steps <= JS_NAME_LIMIT) ||
           js_fail(&self->failure, JS_LIMIT, "a type's name is too long or too deeply nested");
}

static bool finish(speller *self, js_error *error) {
    if (js_peek_check(&self->peek, "Mono's record of a type or method", &self->failure) && is_sound(self))
        return js_buffer_check(self->out, error);
    js_buffer_truncate(self->out, self->start);
    return js_fail_as(error, &self->failure);
}

static uint64_t word(speller *self, uint64_t address) {
    return js_peek_u64(&self->peek, address);
}

/* Gives what was written. */
static const char *put_string_at(speller *self, uint64_t pointer) {
    size_t mark = self->out->size;
    uint64_t string = word(self, pointer);
    if (is_sound(self))
        js_target_read_string(self->mono->target, string, JS_NAME_LIMIT, self->out, &self->failure);
    return js_buffer_text(self->out) + JS_MIN(mark, self->out->size);
}

static void drop_ending(speller *self, const char *ending) {
    js_buffer_truncate(self->out, self->out->size - strlen(ending));
}

static unsigned element_of(speller *self, uint64_t type) {
    return js_mono_bits(&self->peek, type, self->layout->type.element_bits, 8);
}

typedef struct type_list {
    uint64_t first;
    uint32_t count;
} type_list;

static type_list arguments_at(speller *self, uint64_t pointer) {
    uint64_t arguments = word(self, pointer);
    if (!arguments)
        return (type_list){0};
    return (type_list){
        arguments + JS_MONO_ARGUMENTS_TYPES,
        js_mono_bits(&self->peek, arguments, JS_MONO_ARGUMENTS_COUNT_BIT, JS_MONO_ARGUMENTS_COUNT_WIDTH)};
}

static void put_type(speller *self, uint64_t type);

/* Takes `count` types off the list. */
static void put_types(speller *self, type_list *types, uint32_t count) {
    for (uint32_t i = 0; i < count && is_sound(self); i++, types->count--, types->first += JS_MONO_WORD) {
        js_buffer_put(self->out, i ? ", " : "");
        put_type(self, word(self, types->first));
    }
}

static void put_arguments(speller *self, type_list *arguments, uint32_t count) {
    js_buffer_put(self->out, count ? "<" : "");
    put_types(self, arguments, count);
    js_buffer_put(self->out, count ? ">" : "");
}

/* The arguments of a nested type begin with those of the types around it, and each takes its own. */
static void put_definition(speller *self, uint64_t class, type_list *arguments, bool is_innermost) {
    uint64_t enclosing = word(self, class + self->layout->class.enclosing);
    self->depth++;
    if (enclosing && is_sound(self)) {
        put_definition(self, enclosing, arguments, false);
        js_buffer_put(self->out, ".");
    } else if (*put_string_at(self, class + self->layout->class.name_space)) {
        js_buffer_put(self->out, ".");
    }
    self->depth--;

    const char *mark = strrchr(put_string_at(self, class + self->layout->class.name), '`');
    char *end = NULL;
    unsigned long arity = mark ? strtoul(mark + 1, &end, 10) : 0;
    /* A definition without arguments keeps its mark, which tells it from its namesakes. */
    if (arity && !*end && arguments->count)
        drop_ending(self, mark);
    put_arguments(self, arguments, is_innermost ? arguments->count : JS_MIN(arity, arguments->count));
}

static void put_named_type(speller *self, uint64_t class) {
    size_t mark = self->out->size;
    put_definition(self, class, &(type_list){0}, true);
    /* It is the one type that has a keyword and no element of its own. */
    if (is_sound(self) && !self->out->failed && strcmp(self->out->data + mark, "System.Decimal") == 0) {
        js_buffer_truncate(self->out, mark);
        js_buffer_put(self->out, "decimal");
    }
}

/* Code that is shared by all reference types has T_REF for an argument, and is named for T. */
static void put_parameter(speller *self, uint64_t parameter, const char *mark) {
    static const char shared[] = "_REF";
    if (!js_mono_has_name(self->mono, js_mono_word(self->mono, parameter + JS_MONO_PARAMETER_NAME)))
        js_buffer_printf(self->out, "%s%u", mark,
                         js_peek_u16(&self->peek, parameter + JS_MONO_PARAMETER_NUMBER));
    else if (js_text_ends_with(put_string_at(self, parameter + JS_MONO_PARAMETER_NAME), shared))
        drop_ending(self, shared);
}

static void put_array(speller *self, uint64_t array) {
    put_type(self, word(self, array + JS_MONO_ARRAY_ELEMENT) + self->layout->class.type);
    js_name_rank(self->out, js_peek_u8(&self->peek, array + JS_MONO_ARRAY_RANK));
}

static void put_element(speller *self, unsigned element, uint64_t data) {
    switch (element) {
    case JS_ELEMENT_CLASS:
    case JS_ELEMENT_VALUE_TYPE:
        put_named_type(self, data);
        break;
    case JS_ELEMENT_INSTANCE: {
        type_list arguments = arguments_at(self, data + JS_MONO_GENERIC_CLASS_ARGUMENTS);
        put_definition(self, word(self, data + JS_MONO_GENERIC_CLASS_DEFINITION), &arguments, true);
        break;
    }
    case JS_ELEMENT_VECTOR:
        put_type(self, data + self->layout->class.type);
        js_buffer_put(self->out, "[]");
        break;
    case JS_ELEMENT_ARRAY:
        put_array(self, data);
        break;
    case JS_ELEMENT_POINTER:
        put_type(self, data);
        js_buffer_put(self->out, "*");
        break;
    case JS_ELEMENT_TYPE_PARAMETER:
    case JS_ELEMENT_METHOD_PARAMETER:
        put_parameter(self, data, element == JS_ELEMENT_TYPE_PARAMETER ? "!" : "!!");
        break;
    case JS_ELEMENT_TYPED_REFERENCE:
        js_buffer_put(self->out, "System.TypedReference");
        break;
    case JS_ELEMENT_FUNCTION_POINTER:
        js_buffer_put(self->out, "delegate*");
        break;
    default:
        if (js_element_keyword(element))
            js_buffer_put(self->out, js_element_keyword(element));
        else
            js_error_set(&self->failure, JS_CORRUPT, "a type has the unknown element %#x", element);
    }
}

static void put_type(speller *self, uint64_t type) {
    unsigned element = element_of(self, type);
    uint64_t data = word(self, type);
    self->depth++;
    if (js_mono_bits(&self->peek, type, self->layout->type.by_reference_bit, 1))
        js_buffer_put(self->out, "ref ");
    if (is_sound(self))
        put_element(self, element, data);
    self->depth--;
}

/* Before a member, a type is spelled in full even if it has a keyword. */
static void put_owner(speller *self, uint64_t class) {
    uint64_t type = class + self->layout->class.type;
    if (word(self, type) == class)
        put_definition(self, class, &(type_list){0}, true);
    else
        put_type(self, type);
}

bool js_mono_name_method(js_mono *mono, uint64_t method, js_buffer *out, js_error *error) {
    const js_mono_layout *layout = &mono->layout;
    speller self;
    begin(&self, mono, out);
    unsigned wrapper = js_mono_wrapper_kind(mono, method);
    if (js_mono_is_stub_wrapper(mono, method))
        js_buffer_printf(out, "[%s] ",
                         wrapper < JS_COUNT(wrapper_names) ? wrapper_names[wrapper] : "wrapper");
    if (wrapper != JS_MONO_DYNAMIC_METHOD) {
        put_owner(&self, word(&self, method + layout->method.class));
        js_buffer_put(out, ".");
    }
    put_string_at(&self, method + layout->method.name);
    if (js_mono_bits(&self.peek, method, layout->method.inflated_bit, 1)) {
        type_list arguments =
            arguments_at(&self, method + layout->method.context + JS_MONO_CONTEXT_METHOD_ARGUMENTS);
        put_arguments(&self, &arguments, arguments.count);
    }
    return finish(&self, error);
}

bool js_mono_name_parameters(js_mono *mono, uint64_t method, js_buffer *out, js_error *error) {
    const js_mono_layout *layout = &mono->layout;
    speller self;
    begin(&self, mono, out);
    uint64_t signature = word(&self, method + layout->method.signature);
    if (!signature && !self.peek.failed)
        return js_fail(error, JS_NOT_FOUND, "Mono has not loaded the method's signature");
    type_list types = {signature + layout->signature.parameters,
                       js_peek_u16(&self.peek, signature + layout->signature.count)};
    js_buffer_put(out, "(");
    put_types(&self, &types, types.count);
    js_buffer_put(out, ")");
    return finish(&self, error);
}

bool js_mono_name_type(js_mono *mono, uint64_t type, js_buffer *out, js_error *error) {
    speller self;
    begin(&self, mono, out);
    put_type(&self, type);
    return finish(&self, error);
}

bool js_mono_name_arguments(js_mono *mono, uint64_t pointer, js_buffer *out, js_error *error) {
    speller self;
    begin(&self, mono, out);
    type_list arguments = arguments_at(&self, pointer);
    put_arguments(&self, &arguments, arguments.count);
    return finish(&self, error);
}

bool js_mono_name_class(js_mono *mono, uint64_t class, js_buffer *out, js_error *error) {
    return js_mono_name_type(mono, class + mono->layout.class.type, out, error);
}
