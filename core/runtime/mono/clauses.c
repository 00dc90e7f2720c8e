/* A method's exception clauses. */
#include "runtime/mono/parts.h"

#include "runtime/mono/aot_image.h"
#include "runtime/mono/jit_table.h"

static js_clause convert_clause(const js_mono_clause *clause) {
    js_clause converted = {JS_CATCH, clause->try_start, clause->try_end, clause->handler_start, 0, 0};
    if (clause->kind == JS_MONO_FILTER) {
        converted.kind = JS_FILTER;
        converted.filter_start = clause->detail;
    } else if (clause->kind == JS_MONO_FINALLY) {
        converted.kind = JS_FINALLY;
        converted.handler_end = clause->detail > clause->handler_start ? clause->detail : 0;
    } else if (clause->kind == JS_MONO_FAULT) {
        converted.kind = JS_FAULT;
    }
    return converted;
}

static bool keep_clauses(js_method *method, const js_mono_clauses *clauses, js_error *error) {
    js_clause *items = js_arena_alloc(&method->arena, clauses->count, sizeof *items);
    if (!items)
        return js_fail_memory(error);
    for (size_t i = 0; i < clauses->count; i++)
        items[i] = convert_clause(&clauses->items[i]);
    method->clauses = (js_clause_table){items, clauses->count};
    return true;
}

bool js_mono_decode_clauses(js_method *method, js_error *error) {
    if (js_mono_kind_of(&method->code) == JS_MONO_AOT_METHOD) {
        JS_AUTO_MONO_AOT_RECORD record = {0};
        return js_mono_aot_record_read(method, &record, error) &&
               keep_clauses(method, &record.clauses, error);
    }
    js_mono *mono = js_mono_of(method);
    js_mono_entry entry;
    JS_AUTO_FREE js_mono_clauses clauses = {0};
    if (js_mono_kind_of(&method->code) == JS_MONO_JIT_METHOD &&
        !(js_mono_entry_read(mono, method->code.private[JS_MONO_RECORD], &entry, error) &&
          js_mono_entry_clauses(mono, &entry, &clauses, error)))
        return false;
    return keep_clauses(method, &clauses, error);
}
