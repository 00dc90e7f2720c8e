#include "format/aot_spelling.h"

#include "support/text.h"
#include "support/vector.h"

#include <ctype.h>

/* The next `N that ends a part of the name, or NULL. */
static const char *next_arity(const char *name, size_t *arity, const char **rest) {
    for (const char *mark = name; (mark = strchr(mark, '`')); mark++) {
        char *end;
        *arity = strtoul(mark + 1, &end, 10);
        *rest = end;
        if (isdigit((unsigned char)mark[1]) && (!*end || *end == '.'))
            return mark;
    }
    return NULL;
}

size_t js_aot_arity(const char *raw_name) {
    size_t total = 0;
    for (size_t arity; next_arity(raw_name, &arity, &raw_name);)
        total += JS_MIN(arity, (size_t)JS_NAME_LIMIT);
    return total;
}

void js_aot_put_arguments(js_buffer *out, js_type_arguments arguments) {
    for (size_t i = 0; i < arguments.count; i++) {
        js_buffer_put(out, i ? ", " : "<");
        js_buffer_put(out, arguments.items[i]);
    }
    js_buffer_put(out, arguments.count ? ">" : "");
}

void js_aot_put_type(js_buffer *out, const char *raw_name, js_type_arguments arguments, bool is_owner) {
    const char *own_name = is_owner ? NULL : js_text_after(raw_name, "System."), *rest;
    const char *keyword = own_name ? js_type_keyword(own_name) : NULL;
    size_t arity;
    for (const char *mark; (mark = next_arity(raw_name, &arity, &rest)); raw_name = rest) {
        js_buffer_append(out, raw_name, mark - raw_name);
        size_t used = JS_MIN(arity, arguments.count);
        js_aot_put_arguments(out, (js_type_arguments){arguments.items, used});
        if (used)
            arguments = (js_type_arguments){arguments.items + used, arguments.count - used};
    }
    js_buffer_put(out, keyword ? keyword : raw_name);
    js_aot_put_arguments(out, arguments);
}
