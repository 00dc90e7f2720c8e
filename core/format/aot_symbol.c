#include "format/aot_symbol.h"

#include "format/aot_spelling.h"
#include "support/text.h"
#include "support/vector.h"

#include <ctype.h>

/* Longer symbols, which would take long to take apart, are left as they are. */
enum { SYMBOL_LIMIT = 8192, DEPTH_LIMIT = 32, SEPARATOR_SIZE = 2 };

typedef struct span {
    const char *start, *end;
} span;

typedef struct demangling {
    const js_aot_demangler *demangler;
    js_arena *arena;
    unsigned depth;
    bool failed;
} demangling;

static const struct {
    const char *mangled, *raw_name;
} short_names[] = {
    {"Void", "System.Void"},       {"Bool", "System.Boolean"},  {"Char", "System.Char"},
    {"Int8", "System.SByte"},      {"UInt8", "System.Byte"},    {"Int16", "System.Int16"},
    {"UInt16", "System.UInt16"},   {"Int32", "System.Int32"},   {"UInt32", "System.UInt32"},
    {"Int64", "System.Int64"},     {"UInt64", "System.UInt64"}, {"IntPtr", "System.IntPtr"},
    {"UIntPtr", "System.UIntPtr"}, {"Single", "System.Single"}, {"Double", "System.Double"},
    {"Object", "System.Object"},   {"String", "System.String"}, {"System___Canon", "System.__Canon"},
};

static const struct {
    const char *mangled, *before, *after;
} wrappers[] = {{"__Array", "", "[]"}, {"__Pointer", "", "*"}, {"__ByRef", "ref ", ""}};

static span span_of(const char *text) {
    return (span){text, text + strlen(text)};
}

static size_t size_of(span text) {
    return text.end - text.start;
}

static bool equals(span text, const char *word) {
    return size_of(text) && *text.start == *word && size_of(text) == strlen(word) &&
           memcmp(text.start, word, size_of(text)) == 0;
}

static void put_span(js_buffer *out, span text) {
    js_buffer_append(out, text.start, size_of(text));
}

static const char *short_name(span text) {
    for (size_t i = 0; i < JS_COUNT(short_names); i++)
        if (equals(text, short_names[i].mangled))
            return short_names[i].raw_name;
    return NULL;
}

/* What follows the assembly's name and an underscore at the start of `text`, or NULL. */
static const char *after_assembly(const char *text, const char *assembly) {
    const char *private = js_text_after(assembly, "System.Private.");
    if (private && !(text = js_text_after(text, "S_P_")))
        return NULL;
    for (assembly = private ? private : assembly; *assembly; assembly++, text++)
        if (*text != (isalnum((unsigned char)*assembly) ? *assembly : '_'))
            return NULL;
    return *text == '_' ? text + 1 : NULL;
}

const char *js_aot_symbol_assembly(const js_aot_demangler *demangler, const char *symbol) {
    const char *longest = NULL;
    for (js_cursor names = js_cursor_at(demangler->assemblies, 0); js_cursor_remaining(&names);) {
        const char *name = js_cursor_string(&names);
        if (*name && after_assembly(symbol, name) && (!longest || strlen(name) > strlen(longest)))
            longest = name;
    }
    return longest;
}

const char *js_aot_symbol_type(const char *symbol) {
    const char *type = js_text_after(symbol, "_ZTV");
    if (!type)
        return NULL;
    type += strspn(type, "0123456789");
    const char *unboxed = js_text_after(type, "Boxed_");
    return unboxed ? unboxed : type;
}

/* The next "__" from `from` on that is outside all brackets, or the end. */
static const char *next_separator(span text, const char *from) {
    for (int depth = 0; from + 1 < text.end; from++) {
        depth += (*from == '<') - (*from == '>');
        if (depth == 0 && from[0] == '_' && from[1] == '_')
            return from;
    }
    return text.end;
}

/* Cuts a final <...> off `text`, and gives its inside. */
static span cut_arguments(span *text) {
    int depth = 0;
    for (const char *letter = text->end; size_of(*text) && text->end[-1] == '>' && --letter > text->start;) {
        depth += (*letter == '>') - (*letter == '<');
        if (depth == 0) {
            span inside = {letter + 1, text->end - 1};
            text->end = letter;
            return inside;
        }
    }
    return (span){text->end, text->end};
}

static bool starts_type(const demangling *self, span text) {
    span first = {text.start, next_separator(text, text.start)};
    bool is_wrapper = js_text_starts_with(text.start, "__") && isupper((unsigned char)text.start[2]);
    return is_wrapper || short_name(first) || js_text_starts_with(text.start, "System_") ||
           js_aot_symbol_assembly(self->demangler, text.start);
}

/* A compiler's own types have the separator in their names too. */
static const char *end_of_argument(const demangling *self, span list) {
    const char *end = list.start;
    while ((end = next_separator(list, end == list.start ? end + 1 : end)) != list.end) {
        if (end[-1] == '>' || short_name((span){list.start, end}) ||
            starts_type(self, (span){end + SEPARATOR_SIZE, list.end}))
            break;
        end++;
    }
    return end;
}

static void put_type(demangling *self, span text, bool is_owner, js_buffer *out);

static js_type_arguments read_arguments(demangling *self, span list) {
    JS_AUTO_VECTOR(const char *) items = {0};
    JS_AUTO_BUFFER name = {0};
    while (size_of(list)) {
        const char *end = end_of_argument(self, list);
        js_buffer_truncate(&name, 0);
        put_type(self, (span){list.start, end}, false, &name);
        const char *kept = js_arena_string(self->arena, js_buffer_text(&name));
        self->failed |= name.failed || !kept || !js_vector_push(&items, kept);
        list.start = end == list.end ? end : end + SEPARATOR_SIZE;
    }
    const char **kept = items.count ? js_arena_copy_vector(self->arena, &items) : NULL;
    self->failed |= items.count && !kept;
    return (js_type_arguments){kept, kept ? items.count : 0};
}

static void guess_raw_name(const demangling *self, span text, bool is_generic, js_buffer *out) {
    const char *assembly = js_aot_symbol_assembly(self->demangler, text.start);
    const char *start = assembly ? after_assembly(text.start, assembly) : text.start;
    start = start < text.end ? start : text.start;
    for (const char *letter = start; letter < text.end; letter++) {
        bool is_lone = *letter == '_' && letter > start && letter + 1 < text.end && letter[-1] != '_' &&
                       letter[1] != '_';
        if (is_lone && !isdigit((unsigned char)letter[1]))
            js_buffer_byte(out, '.');
        else
            js_buffer_byte(out, is_lone && is_generic ? '`' : *letter);
    }
}

static bool find_raw_name(const demangling *self, span text, js_buffer *out) {
    const char *name = short_name(text);
    if (name)
        js_buffer_put(out, name);
    return name || self->demangler->find_type(self->demangler->context, text.start, size_of(text), out);
}

static void put_named_type(demangling *self, span text, span list, bool is_owner, js_buffer *out) {
    for (size_t i = 0; size_of(list) && i < JS_COUNT(wrappers); i++)
        if (equals(text, wrappers[i].mangled)) {
            js_buffer_put(out, wrappers[i].before);
            put_type(self, list, false, out);
            js_buffer_put(out, wrappers[i].after);
            return;
        }
    JS_AUTO_BUFFER raw_name = {0};
    if (!find_raw_name(self, text, &raw_name))
        guess_raw_name(self, text, size_of(list), &raw_name);
    self->failed |= raw_name.failed;
    js_aot_put_type(out, js_buffer_text(&raw_name), read_arguments(self, list), is_owner);
}

static void put_type(demangling *self, span text, bool is_owner, js_buffer *out) {
    span name = text, list = cut_arguments(&name);
    if (self->depth == DEPTH_LIMIT || size_of(text) > SYMBOL_LIMIT ||
        memchr(name.start, '<', size_of(name))) {
        put_span(out, text);
        return;
    }
    self->depth++;
    put_named_type(self, name, list, is_owner, out);
    self->depth--;
}

void js_aot_demangle_type(const js_aot_demangler *demangler, const char *mangled, js_buffer *out) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    demangling self = {.demangler = demangler, .arena = &arena};
    put_type(&self, span_of(mangled), false, out);
    out->failed |= self.failed;
}

/* After the owner's arguments, else after the longest type that is known, else at the first separator. */
static const char *end_of_owner(const demangling *self, span symbol) {
    JS_AUTO_BUFFER unused = {0};
    const char *end = symbol.end;
    for (const char *next = symbol.start; (next = next_separator(symbol, next + 1)) != symbol.end;) {
        if (next[-1] == '>')
            return next;
        if (end == symbol.end || find_raw_name(self, (span){symbol.start, next}, &unused))
            end = next;
    }
    return end;
}

void js_aot_demangle_method(const js_aot_demangler *demangler, const char *symbol, js_buffer *out) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    demangling self = {.demangler = demangler, .arena = &arena};
    span whole = span_of(symbol), name = whole, list = cut_arguments(&name);
    bool is_plain = size_of(whole) && size_of(whole) <= SYMBOL_LIMIT && *symbol != '_';
    span owner = {symbol, is_plain ? end_of_owner(&self, name) : name.end};
    if (owner.end == name.end) {
        js_buffer_put(out, symbol);
        return;
    }
    put_type(&self, owner, true, out);
    name.start = owner.end + SEPARATOR_SIZE;
    bool is_constructor = js_text_starts_with(name.start, "_ctor") || equals(name, "_cctor");
    js_buffer_put(out, is_constructor ? ".." : ".");
    put_span(out, (span){name.start + is_constructor, name.end});
    js_aot_put_arguments(out, read_arguments(&self, list));
    out->failed |= self.failed;
}

bool js_aot_demangle_generics(const js_aot_demangler *demangler, const char *symbol, js_arena *arena,
                              js_generics *generics) {
    demangling self = {.demangler = demangler, .arena = arena};
    span name = span_of(symbol);
    *generics = (js_generics){0};
    if (size_of(name) > SYMBOL_LIMIT)
        return true;
    generics->method = read_arguments(&self, cut_arguments(&name));
    const char *bracket = memrchr(name.start, '>', size_of(name));
    if (bracket)
        generics->type = read_arguments(&self, cut_arguments(&(span){symbol, bracket + 1}));
    return !self.failed;
}
