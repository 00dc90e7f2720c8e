/* Methods as users name them. */
#include "runtime/method.h"

#include <fnmatch.h>

/* Brackets and backslashes are ordinary in names, so only * and ? make a glob. */
static bool ending_matches(const char *pattern, const char *name) {
    JS_AUTO_BUFFER glob = {0};
    bool is_glob = strpbrk(pattern, "*?");
    for (const char *letter = pattern; is_glob && *letter; letter++) {
        if (*letter == '[' || *letter == '\\')
            js_buffer_byte(&glob, '\\');
        js_buffer_byte(&glob, *letter);
    }
    int depth = 0;
    for (const char *ending = name; *ending; ending++) {
        bool starts_part = ending == name || (depth == 0 && ending[-1] == '.');
        if (starts_part &&
            (is_glob ? fnmatch(js_buffer_text(&glob), ending, 0) : strcmp(pattern, ending)) == 0)
            return true;
        depth += (*ending == '<') - (*ending == '>');
    }
    return false;
}

void js_method_name_without_arguments(const char *name, js_buffer *bare) {
    /* A bracket that opens a part belongs to a compiler's name, such as <Main>b__0. */
    int depth = 0;
    for (const char *letter = name; *letter; letter++) {
        if (*letter == '<' && (depth > 0 || (letter != name && letter[-1] != '.' && letter[-1] != '<')))
            depth++;
        else if (depth == 0)
            js_buffer_byte(bare, *letter);
        else if (*letter == '>')
            depth--;
    }
}

bool js_method_name_matches(const char *pattern, const char *name) {
    if (ending_matches(pattern, name))
        return true;
    if (!strchr(name, '<'))
        return false;
    JS_AUTO_BUFFER bare = {0};
    js_method_name_without_arguments(name, &bare);
    return ending_matches(pattern, js_buffer_text(&bare));
}

bool js_pattern_allows_name(const char *method, const char *own_name) {
    const char *dot = strrchr(method, '.'), *word = dot ? dot + 1 : method;
    /* A compiler's name may have brackets that the pattern leaves out. */
    return strstr(own_name, word) || strchr(own_name, '<') || strpbrk(word, "*?<>");
}
