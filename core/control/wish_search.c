/* Finding the methods that a breakpoint means, in metadata and symbol files. */
#include "control/wish.h"

#include "support/text.h"

enum { NO_INLINING = 8 };

/* An assembly that is unloaded leaves its handle and its record's address to others. A dynamic one grows. */
uint64_t js_wish_assembly_key(uint64_t handle, const js_assembly *assembly) {
    const uint64_t facts[] = {handle, js_metadata_rows(&assembly->metadata, JS_TABLE_METHOD_DEF),
                              assembly->mvid ? js_hash(assembly->mvid, JS_GUID_SIZE, 0) : 0};
    return js_hash(facts, sizeof facts, 0);
}

static bool add_method(js_wish *wish, uint64_t handle, js_assembly *assembly, uint32_t token,
                       js_error *error) {
    JS_AUTO_BUFFER name = {0};
    JS_AUTO_BUFFER bare = {0};
    if (!js_name_member(&assembly->metadata, token, NULL, &name, NULL))
        return true;
    js_method_name_without_arguments(js_buffer_text(&name), &bare);
    js_wished_method method = {
        {handle, token},
        js_wish_assembly_key(handle, assembly),
        strdup(js_buffer_text(&bare)),
        !(js_metadata_get(&assembly->metadata, token, JS_METHOD_IMPL_FLAGS) & NO_INLINING)};
    if (method.name && js_vector_push(&wish->methods, method))
        return true;
    free(method.name);
    return js_fail_memory(error);
}

static bool same_without_spaces(const char *spaced, const char *plain) {
    for (; *spaced; spaced++)
        if (*spaced != ' ' && *spaced != *plain++)
            return false;
    return !*plain;
}

/* Spelling a signature with stand-ins for the type parameters changes it only if it uses one. */
static bool uses_generic_parameter(js_metadata *metadata, uint32_t token, const char *signature) {
    static const char *const stand_ins[] = {"?", "?", "?", "?", "?", "?", "?", "?"};
    js_type_arguments arguments = {stand_ins, JS_COUNT(stand_ins)};
    JS_AUTO_BUFFER text = {0};
    return !js_name_parameters(metadata, token, &(js_generics){arguments, arguments}, &text, NULL) ||
           strcmp(text.data, signature) != 0;
}

static bool has_wished_name(js_wish *wish, const char *pattern, js_metadata *metadata, uint32_t token) {
    JS_AUTO_BUFFER text = {0};
    if (!js_name_member(metadata, token, NULL, &text, NULL) || !js_method_name_matches(pattern, text.data))
        return false;
    js_buffer_truncate(&text, 0);
    if (!wish->signature)
        return true;
    if (!js_name_parameters(metadata, token, NULL, &text, NULL) ||
        !same_without_spaces(text.data, wish->signature))
        return false;
    wish->has_generic_parameter |= uses_generic_parameter(metadata, token, text.data);
    return true;
}

static bool search_names(js_wish *wish, uint64_t handle, js_assembly *assembly, js_error *error) {
    JS_AUTO_BUFFER bare = {0};
    js_method_name_without_arguments(wish->pattern, &bare);
    /* Spelling a name costs far more than comparing the end of it. */
    const char *pattern = js_buffer_text(&bare), *ending = pattern + bare.size;
    while (ending > pattern && !strchr(".*?", ending[-1]))
        ending--;
    js_metadata *metadata = &assembly->metadata;
    for (uint32_t row = 1; row <= js_metadata_rows(metadata, JS_TABLE_METHOD_DEF); row++) {
        uint32_t token = js_token(JS_TABLE_METHOD_DEF, row);
        if (js_text_ends_with(js_metadata_string(metadata, token, JS_METHOD_NAME), ending) &&
            has_wished_name(wish, pattern, metadata, token) &&
            !add_method(wish, handle, assembly, token, error))
            return false;
    }
    js_metadata_check(metadata, NULL);
    return true;
}

static bool is_separator(char letter) {
    return letter == '/' || letter == '\\';
}

/* The wished file is the whole path, or its last parts. */
static bool is_wished_file(const js_wish *wish, const char *path) {
    size_t left = strlen(path), wished = strlen(wish->file);
    for (; left && wished; left--, wished--) {
        char a = path[left - 1], b = wish->file[wished - 1];
        if (a != b && !(is_separator(a) && is_separator(b)))
            return false;
    }
    return !wished && (!left || is_separator(path[left - 1]));
}

/* How well a method serves the line: the lower the better, and UINT64_MAX for not at all. As in a debugger,
 * a line without code stands for the next, preferably in a method that spans it. */
static uint64_t distance(const js_wish *wish, const js_sequence_points *points) {
    uint32_t first = UINT32_MAX, next = UINT32_MAX;
    for (size_t i = 0; i < points->count; i++) {
        const js_sequence_point *point = &points->items[i];
        if (point->is_hidden || !is_wished_file(wish, point->file))
            continue;
        first = JS_MIN(first, point->line);
        if (point->line >= wish->line)
            next = JS_MIN(next, point->line);
    }
    return next == UINT32_MAX ? UINT64_MAX : (uint64_t)(first > wish->line) << 32 | (next - wish->line);
}

static bool has_wished_file(const js_wish *wish, js_symbols *symbols) {
    for (uint32_t i = 0; i < symbols->document_count; i++) {
        const js_document *document = js_symbols_document(symbols, i, NULL);
        if (document && is_wished_file(wish, document->path))
            return true;
    }
    return false;
}

static bool search_lines(js_wish *wish, uint64_t handle, js_assembly *assembly, js_symbols *symbols,
                         js_error *error) {
    if (!has_wished_file(wish, symbols))
        return true;
    wish->has_found_file = true;
    JS_AUTO_FREE js_sequence_points points = {0};
    size_t before = wish->methods.count;
    uint64_t best = UINT64_MAX - 1;
    for (uint32_t i = 0; i < symbols->method_count; i++) {
        uint32_t token = js_symbols_token_at(symbols, i);
        uint64_t found =
            js_symbols_points(symbols, token, &points, NULL) ? distance(wish, &points) : UINT64_MAX;
        if (found > best)
            continue;
        while (found < best && wish->methods.count > before)
            free(wish->methods.items[--wish->methods.count].name);
        best = found;
        if (!add_method(wish, handle, assembly, token, error))
            return false;
    }
    return true;
}

/* Once, however often the assembly is loaded. */
static void note_lack_of_symbols(js_wish *wish, const char *name) {
    js_buffer *list = &wish->without_symbols;
    JS_AUTO_BUFFER entry = {0};
    js_buffer_printf(&entry, " %s", name);
    if (!strstr(js_buffer_text(list), js_buffer_text(&entry)))
        js_buffer_printf(list, "%s %s", list->size ? "," : "", name);
}

bool js_wish_search(js_wish *wish, uint64_t handle, js_assembly *assembly, bool is_framework,
                    js_error *error) {
    uint64_t key = js_wish_assembly_key(handle, assembly);
    if (js_map_get(&wish->searched, key))
        return true;
    if (!js_map_put(&wish->searched, key, wish))
        return js_fail_memory(error);
    if (wish->pattern)
        return search_names(wish, handle, assembly, error);
    js_symbols *symbols = js_assembly_symbols(assembly, NULL);
    if (!symbols && !is_framework)
        note_lack_of_symbols(wish, assembly->file_name);
    return !symbols || search_lines(wish, handle, assembly, symbols, error);
}

void js_wish_keep_only(js_wish *wish, const js_map *loaded) {
    size_t kept = 0, covered = 0;
    for (size_t i = 0; i < wish->methods.count; i++) {
        js_wished_method method = wish->methods.items[i];
        if (js_map_get(loaded, method.assembly_key)) {
            wish->methods.items[kept++] = method;
            covered += i < wish->covered;
        } else {
            free(method.name);
        }
    }
    wish->methods.count = kept;
    wish->covered = covered;
    /* A removal may move another key into the slot. */
    for (size_t i = 0; i < wish->searched.capacity; i++)
        while (wish->searched.slots[i].value && !js_map_get(loaded, wish->searched.slots[i].key))
            js_map_remove(&wish->searched, wish->searched.slots[i].key);
}

static size_t count_parameters(const char *signature) {
    size_t count = strcmp(signature, "()") != 0;
    for (int depth = 0; *signature; signature++) {
        depth += (*signature == '<' || *signature == '[') - (*signature == '>' || *signature == ']');
        count += *signature == ',' && depth == 0;
    }
    return count;
}

/* An instantiation's signature has types where the wish may have their parameters' names. */
static bool fits_signature(const js_wish *wish, const js_identity *identity) {
    /* A word such as "async" may follow the parameters. */
    const char *end = strrchr(identity->signature, ')');
    JS_AUTO_BUFFER text = {0};
    js_buffer_append(&text, identity->signature, end ? (size_t)(end + 1 - identity->signature) : 0);
    const char *parameters = js_buffer_text(&text);
    return same_without_spaces(parameters, wish->signature) ||
           (wish->has_generic_parameter && count_parameters(parameters) == count_parameters(wish->signature));
}

const js_wished_method *js_wish_find(const js_wish *wish, js_method *body) {
    if (!wish->methods.count || body->code.is_stub)
        return NULL;
    const js_identity *identity = js_method_identity(body);
    JS_AUTO_BUFFER name = {0};
    for (const char *letter = identity->name; wish->pattern && *letter; letter++)
        if (*letter != ' ')
            js_buffer_byte(&name, *letter);
    if (wish->pattern && !js_method_name_matches(wish->pattern, js_buffer_text(&name)))
        return NULL;
    if (wish->signature && identity->signature && !fits_signature(wish, identity))
        return NULL;
    js_buffer_truncate(&name, 0);
    js_method_name_without_arguments(identity->name, &name);
    for (size_t i = 0; i < wish->methods.count; i++)
        if (strcmp(wish->methods.items[i].name, js_buffer_text(&name)) == 0)
            return &wish->methods.items[i];
    return NULL;
}

void js_wish_explain(const js_wish *wish, js_buffer *out) {
    if (wish->pattern)
        js_buffer_printf(out, "no assembly loaded so far has a method %s%s", wish->pattern,
                         wish->signature ? wish->signature : "");
    else if (wish->has_found_file)
        js_buffer_printf(out, "%s has no code at or after line %u", wish->file, wish->line);
    else
        js_buffer_printf(out, "no assembly loaded so far has %s in its PDB%s%s", wish->file,
                         wish->without_symbols.size ? "; there is no usable PDB for" : "",
                         js_buffer_text(&wish->without_symbols));
}
