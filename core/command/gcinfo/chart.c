/* The chart of each slot's lifetime. The code is cut into columns, so a row is one word of bits. */
#include "command/gcinfo/table.h"

#include "format/gc_text.h"
#include "runtime/gc_table.h"

enum { COLUMN_LIMIT = 64, NAME_WIDTH = 18, VARIABLE_LIMIT = 4 };

typedef struct chart {
    const js_gc_info *info;
    uint32_t column_bytes, columns;
    uint64_t safepoints, interruptible;
    uint64_t *rows; /* for each tracked slot */
} chart;

static uint64_t columns_of(const chart *drawing, js_gc_range range) {
    unsigned first = range.start / drawing->column_bytes, last = (range.end - 1) / drawing->column_bytes;
    return (UINT64_MAX << first) & (UINT64_MAX >> (COLUMN_LIMIT - 1 - last));
}

static void mark(chart *drawing, uint64_t columns, const uint64_t *live) {
    for (uint32_t word = 0; word < drawing->info->set_words; word++)
        for (uint64_t rest = live[word]; rest; rest &= rest - 1)
            drawing->rows[word * 64 + __builtin_ctzll(rest)] |= columns;
}

static bool mark_span(void *context, js_gc_range span, const uint64_t *live, js_error *error) {
    (void)error;
    chart *drawing = context;
    drawing->interruptible |= columns_of(drawing, span);
    mark(drawing, columns_of(drawing, span), live);
    return true;
}

/* The call that returns to a safepoint ends just before it. */
static js_gc_range call_before(uint32_t safepoint) {
    return safepoint ? (js_gc_range){safepoint - 1, safepoint} : (js_gc_range){0, 1};
}

static void put_row(js_buffer *out, const chart *drawing, uint64_t strong, char strong_mark, uint64_t weak,
                    char weak_mark) {
    char *cells = js_buffer_extend(out, drawing->columns);
    for (uint32_t column = 0; cells && column < drawing->columns; column++)
        cells[column] = (char)(strong >> column & 1 ? strong_mark : weak >> column & 1 ? weak_mark : ' ');
}

static bool holds(const js_gc_info *info, const js_gc_slot *slot, const js_variable *variable) {
    if (slot->base == JS_GC_REGISTER)
        return !variable->in_memory && variable->base == js_gc_dwarf_register(info->arch, slot->number);
    if (slot->base == JS_GC_CALLER_SP || !variable->in_memory || variable->offset != slot->offset)
        return false;
    if (slot->base == JS_GC_SP)
        return variable->base == (info->arch == JS_GC_X64 ? js_cpu_x64.sp : js_cpu_arm64.sp);
    return variable->base == js_gc_dwarf_register(info->arch, info->header.frame_register);
}

/* A register holds many things in turn. A variable is the slot's if the slot is live amid its stay there. */
static bool is_live_with(const js_gc_info *info, uint32_t slot, const js_variable *variable, uint64_t *live) {
    if (slot >= info->tracked_count)
        return true;
    uint32_t next = js_gc_next_safepoint(info, variable->start + 1);
    js_gc_query query = {.offset = variable->start + (variable->end - variable->start) / 2,
                         .flags = JS_GC_ACTIVE_FRAME | JS_GC_SCRATCH};
    if (next < info->safepoint_count && info->safepoints[next] <= variable->end)
        query.offset = info->safepoints[next];
    js_gc_position position;
    return js_gc_live_slots(info, &query, live, &position, NULL) && js_gc_set_has(live, slot);
}

static void print_variables(js_output *out, const js_gc_info *info, uint32_t slot,
                            const js_variable_table *variables, uint64_t *live) {
    const char *shown[VARIABLE_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < variables->count && count < VARIABLE_LIMIT; i++) {
        const js_variable *variable = &variables->items[i];
        bool is_new = variable->name && holds(info, &info->slots[slot], variable);
        for (size_t j = 0; is_new && j < count; j++)
            is_new = strcmp(shown[j], variable->name) != 0;
        if (!is_new || !is_live_with(info, slot, variable, live))
            continue;
        js_buffer_put(&out->pending, count ? ", " : "  ");
        js_output_safe(out, JS_STYLE_FUNCTION, variable->name);
        shown[count++] = variable->name;
    }
}

static void print_slot(js_buffer *out, const chart *drawing, uint32_t slot) {
    const js_gc_info *info = drawing->info;
    js_buffer_put(out, "    ");
    size_t name_start = out->size;
    js_gc_put_slot(out, info, slot);
    js_buffer_printf(out, "%*s", JS_MAX(NAME_WIDTH - (int)(out->size - name_start), 1), "");
    if (slot < info->tracked_count)
        put_row(out, drawing, drawing->rows[slot], '#', drawing->safepoints | drawing->interruptible, '.');
    else
        put_row(out, drawing, UINT64_MAX, '=', 0, ' ');
    js_buffer_put(out, info->slots[slot].flags ? "  " : "");
    js_buffer_put(out, js_gc_flag_names(info->slots[slot].flags));
}

static void end_row(js_output *output) {
    js_output_trim(output);
    js_buffer_put(&output->pending, "\n");
}

bool js_gc_print_chart(js_output *output, const js_gc_info *info, js_method *method, js_error *error) {
    JS_AUTO_FREE uint64_t *live = calloc((size_t)info->set_words + info->tracked_count, sizeof *live);
    if (!live)
        return js_fail_memory(error);
    uint32_t length = info->header.code_length;
    chart drawing = {
        .info = info, .column_bytes = (length - 1) / COLUMN_LIMIT + 1, .rows = live + info->set_words};
    drawing.columns = (length - 1) / drawing.column_bytes + 1;
    for (uint32_t i = 0; i < info->safepoint_count; i++) {
        uint64_t column = columns_of(&drawing, call_before(info->safepoints[i]));
        drawing.safepoints |= column;
        js_gc_safepoint_live(info, i, live);
        mark(&drawing, column, live);
    }
    if (!js_gc_visit_spans(info, mark_span, &drawing, error))
        return false;

    js_buffer *out = &output->pending;
    js_buffer_printf(out,
                     "\n  Lifetimes, %" PRIu32
                     " byte%s a column (| safepoint, - interruptible, # live, . dead, "
                     "= always live):\n    %-*s",
                     drawing.column_bytes, drawing.column_bytes == 1 ? "" : "s", NAME_WIDTH, "code");
    put_row(out, &drawing, drawing.safepoints, '|', drawing.interruptible, '-');
    end_row(output);
    const js_variable_table *variables = method ? js_method_variables(method, NULL) : NULL;
    for (uint32_t slot = 0; slot < info->slot_count; slot++) {
        print_slot(out, &drawing, slot);
        if (variables)
            print_variables(output, info, slot, variables, live);
        end_row(output);
    }
    return true;
}
