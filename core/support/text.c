#include "support/text.h"

#include <string.h>

const char *js_path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *js_any_path_base(const char *path) {
    const char *name = js_path_base(path), *backslash = strrchr(name, '\\');
    return backslash ? backslash + 1 : name;
}

const char *js_text_after(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool js_text_starts_with(const char *text, const char *prefix) {
    return js_text_after(text, prefix) != NULL;
}

bool js_text_ends_with(const char *text, const char *ending) {
    size_t length = strlen(text), ending_length = strlen(ending);
    return length >= ending_length && strcmp(text + length - ending_length, ending) == 0;
}
