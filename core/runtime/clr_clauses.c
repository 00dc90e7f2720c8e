#include "runtime/clr_clauses.h"

enum { FLAGS = 0, TRY_START = 4, TRY_END = 8, HANDLER_START = 12, HANDLER_END = 16 };
enum { NARROW_FILTER = 20, NARROW_SIZE = 24, WIDE_FILTER = 24 };
enum { IS_FILTER = 1, IS_FINALLY = 2, IS_FAULT = 4, IS_DUPLICATE = 8 };

static js_clause_kind kind_of(uint32_t flags) {
    if (flags & IS_FILTER)
        return JS_FILTER;
    if (flags & IS_FINALLY)
        return JS_FINALLY;
    return flags & IS_FAULT ? JS_FAULT : JS_CATCH;
}

bool js_clr_clauses(js_method *method, js_bytes records, size_t record_size, js_error *error) {
    size_t total = records.size / record_size, count = 0;
    size_t filter = record_size == NARROW_SIZE ? NARROW_FILTER : WIDE_FILTER;
    js_clause *clauses = js_arena_alloc(&method->arena, total, sizeof *clauses);
    if (!clauses)
        return js_fail_memory(error);
    for (size_t i = 0; i < total; i++) {
        const uint8_t *record = records.data + i * record_size;
        uint32_t flags = js_le32(record + FLAGS);
        /* A try block's clause is repeated for each funclet that was moved out of it. */
        if (flags & IS_DUPLICATE)
            continue;
        clauses[count++] = (js_clause){
            .kind = kind_of(flags),
            .try_start = js_le32(record + TRY_START),
            .try_end = js_le32(record + TRY_END),
            .handler_start = js_le32(record + HANDLER_START),
            .handler_end = js_le32(record + HANDLER_END),
            .filter_start = flags & IS_FILTER ? js_le32(record + filter) : 0,
        };
    }
    method->clauses = (js_clause_table){clauses, count};
    return true;
}
