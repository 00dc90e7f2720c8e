#include "runtime/il_lines.h"

#include "support/map.h"
#include "support/search.h"

#include <ctype.h>

/* Sorts by `key`, and among equal keys keeps the original order. */
typedef struct ranked {
    uint32_t key, index;
} ranked;

typedef JS_VECTOR(ranked) ranking;

static int compare_ranked(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    return a->key != b->key ? JS_COMPARE(a->key, b->key) : JS_COMPARE(a->index, b->index);
}

typedef struct builder {
    js_sequence_points points;
    ranking visible; /* the points that have a line, by IL offset */
    ranking pairs;   /* by native offset */
    JS_VECTOR(js_line_row) rows;
    js_map line_starts; /* the first pair of each line */
    uint64_t last_line; /* its key there */
} builder;

static void builder_deinit(builder *state) {
    free(state->points.items);
    free(state->visible.items);
    free(state->pairs.items);
    free(state->rows.items);
    js_map_deinit(&state->line_starts);
}

static bool is_windows_path(const char *path) {
    bool has_drive = isalpha((unsigned char)path[0]) && path[1] == ':';
    return has_drive || path[0] == '\\' || !strchr(path, '/');
}

/* The method can outlive the assembly, so it needs paths of its own. */
static bool copy_paths(js_arena *arena, js_line_row *rows, size_t count) {
    const char *original = NULL;
    char *copy = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!rows[i].file)
            continue;
        if (rows[i].file != original) {
            original = rows[i].file;
            copy = js_arena_string(arena, original);
            if (!copy)
                return false;
            for (char *mark = is_windows_path(copy) ? strchr(copy, '\\') : NULL; mark;
                 mark = strchr(mark, '\\'))
                *mark = '/';
        }
        rows[i].file = copy;
    }
    return true;
}

static bool rank(builder *state, const js_il_pair *pairs, size_t count, uint32_t code_size) {
    for (size_t i = 0; i < state->points.count; i++) {
        const js_sequence_point *point = &state->points.items[i];
        if (!point->is_hidden && point->line &&
            !js_vector_push(&state->visible, (ranked){point->il_offset, i}))
            return false;
    }
    for (size_t i = 0; i < count; i++)
        if (pairs[i].native_offset < code_size &&
            !js_vector_push(&state->pairs, (ranked){pairs[i].native_offset, i}))
            return false;
    js_vector_sort(&state->visible, compare_ranked);
    js_vector_sort(&state->pairs, compare_ranked);
    return true;
}

static js_line_row row_of(const builder *state, size_t visible_index) {
    const js_sequence_point *point = &state->points.items[state->visible.items[visible_index].index];
    return (js_line_row){.line = point->line, .column = point->column, .file = point->file};
}

static js_line_row row_at_il(const builder *state, uint32_t il_offset) {
    size_t before = js_count_up_to(state->visible.items, state->visible.count, key, il_offset);
    return before ? row_of(state, before - 1) : (js_line_row){0};
}

/* A row that starts where the last did replaces it, and one that says the same as the last adds nothing. */
static bool add_row(builder *state, uint32_t offset, js_line_row row, uint32_t prolog_end) {
    if (state->rows.count && state->rows.items[state->rows.count - 1].offset == offset)
        state->rows.count--;
    const js_line_row *last = state->rows.count ? &state->rows.items[state->rows.count - 1] : NULL;
    /* Debuggers take the second row for the end of the prolog, so that one always stays. */
    if (last && last->line == row.line && last->column == row.column && last->file == row.file &&
        offset != prolog_end)
        return true;
    row.offset = offset;
    return js_vector_push(&state->rows, row);
}

static bool mark_if_copy(builder *state, const js_il_pair *pair, js_line_row *row) {
    uint64_t key = js_hash(&row->line, sizeof row->line, (uintptr_t)row->file);
    const js_il_pair *first = js_map_get(&state->line_starts, key);
    /* With no other line between them, the two are parts of one statement. */
    row->is_copy = first && first->il_offset == pair->il_offset && key != state->last_line;
    state->last_line = key;
    return first || js_map_put(&state->line_starts, key, (void *)pair);
}

static bool add_rows(builder *state, const js_il_pair *pairs, uint32_t prolog_end) {
    size_t first = 0, count = state->pairs.count;
    while (first < count && pairs[state->pairs.items[first].index].il_offset < 0)
        first++;
    js_line_row last_mapped = row_of(state, 0);
    if (!add_row(state, 0, last_mapped, prolog_end))
        return false;

    /* A funclet's prolog waits for the first IL offset after it. */
    const js_il_pair *prolog = NULL;
    for (size_t i = first; i < count; i++) {
        const js_il_pair *pair = &pairs[state->pairs.items[i].index];
        if (pair->il_offset == JS_IL_PROLOG && !prolog)
            prolog = pair;
        if (pair->il_offset >= 0)
            last_mapped = row_at_il(state, pair->il_offset);
        else if (prolog && pair->il_offset != JS_IL_EPILOG)
            continue;
        js_line_row row = last_mapped;
        if (pair->il_offset == JS_IL_LOST)
            row = row_at_il(state, 0);
        else if (pair->il_offset < 0 && (pair->il_offset != JS_IL_EPILOG || prolog))
            row = (js_line_row){0};
        else if (pair->il_offset >= 0 && row.line && !mark_if_copy(state, pair, &row))
            return false;
        if (!add_row(state, (prolog ? prolog : pair)->native_offset, row, prolog_end))
            return false;
        prolog = NULL;
    }
    return !prolog || add_row(state, prolog->native_offset, (js_line_row){0}, prolog_end);
}

static uint32_t first_mapped_offset(const js_il_pair *pairs, size_t count, uint32_t code_size) {
    uint32_t first = code_size;
    for (size_t i = 0; i < count; i++)
        if (pairs[i].il_offset >= 0)
            first = JS_MIN(first, pairs[i].native_offset);
    return first < code_size ? first : 0;
}

bool js_il_lines(js_method *method, js_assembly *assembly, uint32_t token, const js_il_pair *pairs,
                 size_t count, js_error *error) {
    JS_CLEANUP(builder_deinit) builder state = {0};
    uint32_t prolog_end = first_mapped_offset(pairs, count, method->code.size);
    method->lines.prolog_end = prolog_end;
    js_symbols *symbols = js_assembly_symbols(assembly, error);
    if (!symbols)
        return false;
    if (!js_symbols_points(symbols, token, &state.points, error))
        return js_fail_within(error, "%s", assembly->symbols_path);
    if (!rank(&state, pairs, count, method->code.size))
        return js_fail_memory(error);
    if (!state.visible.count)
        return js_fail(error, JS_NOT_FOUND, "%s has no lines for the method", assembly->symbols_path);
    if (!state.pairs.count)
        return js_fail(error, JS_NOT_FOUND, "the runtime kept no IL offsets for the method");

    if (!add_rows(&state, pairs, prolog_end) ||
        !copy_paths(&method->arena, state.rows.items, state.rows.count))
        return js_fail_memory(error);
    method->lines =
        (js_line_table){js_arena_copy_vector(&method->arena, &state.rows), state.rows.count, prolog_end};
    return method->lines.rows || js_fail_memory(error);
}
