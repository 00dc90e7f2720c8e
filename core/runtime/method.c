#include "runtime/runtime.h"

#include "support/search.h"

#include <fnmatch.h>

static bool decode(js_method *method, js_method_part part, js_error *error) {
    static const js_error no_memory = {JS_NO_MEMORY, "out of memory"};
    if (!(method->decoded >> part & 1)) {
        js_error failure = {0};
        if (!method->runtime->ops->decode(method, part, &failure)) {
            const js_error *kept = js_arena_copy(&method->arena, &failure, 1, sizeof failure);
            method->failures[part] = kept ? kept : &no_memory;
        }
        method->decoded |= 1U << part;
    }
    return !method->failures[part] || js_fail_as(error, method->failures[part]);
}

const js_identity *js_method_identity(js_method *method) {
    js_error failure;
    bool is_new = !(method->decoded >> JS_PART_IDENTITY & 1);
    if (is_new && !decode(method, JS_PART_IDENTITY, &failure)) {
        js_target_note(method->runtime->target, "cannot name a method: %s", failure.message);
        const char *name =
            js_arena_format(&method->arena, "[unnamed method at 0x%" PRIx64 "]", method->code.start);
        method->identity.name = name ? name : "[unnamed method]";
    }
    return &method->identity;
}

const js_rule_table *js_method_rules(js_method *method, js_error *error) {
    return decode(method, JS_PART_RULES, error) ? &method->rules : NULL;
}

const js_line_table *js_method_lines(js_method *method, js_error *error) {
    bool is_new = !(method->decoded >> JS_PART_LINES & 1);
    if (decode(method, JS_PART_LINES, error))
        return &method->lines;
    /* Most assemblies have no symbol file, but one that is there and does not serve is news. */
    const js_error *failure = method->failures[JS_PART_LINES];
    if (is_new && failure->status != JS_NOT_FOUND)
        js_target_note(method->runtime->target, "no lines: %s", failure->message);
    return NULL;
}

const js_variable_table *js_method_variables(js_method *method, js_error *error) {
    return decode(method, JS_PART_VARIABLES, error) ? &method->variables : NULL;
}

const js_clause_table *js_method_clauses(js_method *method, js_error *error) {
    return decode(method, JS_PART_CLAUSES, error) ? &method->clauses : NULL;
}

const js_funclet_table *js_method_funclets(js_method *method, js_error *error) {
    return decode(method, JS_PART_FUNCLETS, error) ? &method->funclets : NULL;
}

const js_gc_source *js_method_gc(js_method *method, js_error *error) {
    return decode(method, JS_PART_GC, error) ? &method->gc : NULL;
}

const js_line_row *js_method_line_at(js_method *method, uint64_t address) {
    const js_line_table *lines = js_method_lines(method, NULL);
    size_t count =
        lines ? js_count_up_to(lines->rows, lines->count, offset, address - method->code.start) : 0;
    return count && lines->rows[count - 1].line ? &lines->rows[count - 1] : NULL;
}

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
