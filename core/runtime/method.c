#include "runtime/runtime.h"

#include "support/search.h"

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
