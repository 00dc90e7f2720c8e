/* Reading a breakpoint's location. */
#include "control/wish.h"

#include "support/text.h"

#include <ctype.h>
#include <stdio.h>

/* What a debugger would not take in a name is written as this and two hex digits. A name without a dot gets
 * the prefix, which tells it from a C function's. */
static const char escape[] = "__x", any_type[] = "_.";

void js_wish_encode(const char *method, js_buffer *symbol) {
    js_buffer_put(symbol, strchr(method, '.') ? "" : any_type);
    for (; *method; method++)
        if (isalnum((unsigned char)*method) || *method == '_' || *method == '.' ||
            (uint8_t)*method > INT8_MAX)
            js_buffer_byte(symbol, *method);
        else if (*method != ' ')
            js_buffer_printf(symbol, "%s%02x", escape, *method);
}

static void decode(const char *symbol, js_buffer *method) {
    if (js_text_starts_with(symbol, any_type))
        symbol += strlen(any_type);
    for (; *symbol; symbol++) {
        const char *digits = js_text_starts_with(symbol, escape) ? symbol + strlen(escape) : "";
        if (isxdigit((unsigned char)digits[0]) && isxdigit((unsigned char)digits[1])) {
            js_buffer_byte(method, strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16));
            symbol = digits + 1;
        } else if (*symbol != ' ') {
            js_buffer_byte(method, *symbol);
        }
    }
}

static bool is_managed_source(const char *file) {
    static const char *const endings[] = {".cs", ".csx", ".fs", ".fsx", ".vb", ".razor", ".cshtml", ".il"};
    for (size_t i = 0; i < JS_COUNT(endings); i++)
        if (js_text_ends_with(file, endings[i]))
            return true;
    return false;
}

/* C compilers put a dot in the names of the copies that they make of a function. */
static bool is_managed_name(const char *name) {
    static const char *const marks[] = {".part.", ".cold", ".isra.", ".constprop."};
    for (size_t i = 0; i < JS_COUNT(marks); i++)
        if (strstr(name, marks[i]))
            return false;
    return strchr(name, '.') && name[0] != '*';
}

static const char *unquoted(js_wish *wish, const char *text, size_t size) {
    bool is_quoted = size >= 2 && (text[0] == '\'' || text[0] == '"') && text[size - 1] == text[0];
    return js_arena_format(&wish->arena, "%.*s", (int)(size - 2 * (size_t)is_quoted), text + is_quoted);
}

static bool parse_line(js_wish *wish, const char *file, size_t file_size, const char *number) {
    char *end;
    wish->line = strtoul(number, &end, 10);
    wish->file = unquoted(wish, file, file_size);
    return end != number && wish->file && is_managed_source(wish->file);
}

static bool parse_name(js_wish *wish, const char *name) {
    JS_AUTO_BUFFER method = {0};
    wish->symbol = unquoted(wish, name, strlen(name));
    if (!wish->symbol || !is_managed_name(wish->symbol))
        return false;
    decode(wish->symbol, &method);
    const char *text = js_buffer_text(&method), *signature = strchr(text, '(');
    wish->pattern = js_arena_format(&wish->arena, "%.*s", (int)strcspn(text, "("), text);
    wish->signature = signature ? js_arena_string(&wish->arena, signature) : NULL;
    return wish->pattern && (wish->signature || !signature);
}

static bool parse(js_wish *wish, const char *text) {
    static const char line_option[] = " -line ";
    const char *rest = js_text_after(text, "-qualified ");
    text = rest ? rest : text;
    const char *file = js_text_after(text, "-source "), *function = js_text_after(text, "-function ");
    const char *line = file ? strstr(file, line_option) : NULL, *colon = strrchr(text, ':');
    if (line)
        return parse_line(wish, file, line - file, line + strlen(line_option));
    if (colon && isdigit((unsigned char)colon[1]))
        return parse_line(wish, text, colon - text, colon + 1);
    if (file || strstr(text, "::"))
        return false;
    /* GDB allows FILE:FUNCTION. */
    return parse_name(wish, function ? function : colon ? colon + 1 : text);
}

js_wish *js_wish_create(const char *location) {
    js_wish *wish = calloc(1, sizeof *wish);
    if (wish && (wish->location = js_arena_string(&wish->arena, location)) && parse(wish, wish->location))
        return wish;
    js_wish_destroy(wish);
    return NULL;
}

void js_wish_destroy(js_wish *wish) {
    if (!wish)
        return;
    js_wish_keep_only(wish, &(js_map){0});
    free(wish->methods.items);
    js_map_deinit(&wish->searched);
    js_buffer_deinit(&wish->without_symbols);
    js_arena_deinit(&wish->arena);
    free(wish);
}
