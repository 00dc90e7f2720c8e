/* Rules as .debug_frame. */
#include "symfile/symfile.h"

#include "support/vector.h"

#include <dwarf.h>

enum { ADDRESS_SIZE = 8, CIE_VERSION = 3, DATA_ALIGNMENT = -1 };

void js_dwarf_put_constant(js_buffer *expression, uint64_t value) {
    js_buffer_byte(expression, DW_OP_const8u);
    js_buffer_integer(expression, value, ADDRESS_SIZE);
}

/* A register's expression starts with the CFA on the stack. */
static void put_value_of(js_buffer *expression, js_place place) {
    if (place.base == JS_BASE_CFA) {
        js_buffer_byte(expression, DW_OP_consts);
        js_buffer_sleb(expression, place.offset);
        js_buffer_byte(expression, DW_OP_plus);
    } else {
        js_buffer_byte(expression, DW_OP_bregx);
        js_buffer_uleb(expression, place.base);
        js_buffer_sleb(expression, place.offset);
    }
    if (place.kind == JS_PLACE_MEMORY)
        js_buffer_byte(expression, DW_OP_deref);
}

void js_dwarf_put_block(js_buffer *out, const js_buffer *expression) {
    js_buffer_uleb(out, expression->size);
    js_buffer_append(out, expression->data, expression->size);
    out->failed |= expression->failed;
}

static void put_cfa(js_buffer *out, js_place cfa, uint64_t fixed_cfa, bool is_computed) {
    if (!is_computed && cfa.base != JS_BASE_FIXED && cfa.kind == JS_PLACE_VALUE && cfa.offset >= 0) {
        js_buffer_byte(out, DW_CFA_def_cfa);
        js_buffer_uleb(out, cfa.base);
        js_buffer_uleb(out, cfa.offset);
        return;
    }
    JS_AUTO_BUFFER expression = {0};
    if (cfa.base == JS_BASE_FIXED)
        js_dwarf_put_constant(&expression, fixed_cfa);
    else
        put_value_of(&expression, cfa);
    js_buffer_byte(out, DW_CFA_def_cfa_expression);
    js_dwarf_put_block(out, &expression);
}

/* For each true return: if the CFA is that frame's, give its address and skip to the end. */
static void put_computed(js_buffer *out, js_place place, const js_true_return *returns, size_t count) {
    enum { CASE_SIZE = 27, ANSWER_SIZE = 13, JUMP_SIZE = 2 };
    JS_AUTO_BUFFER usual = {0};
    JS_AUTO_BUFFER expression = {0};
    put_value_of(&usual, place);
    for (size_t i = 0; i < count; i++) {
        js_buffer_byte(&expression, DW_OP_dup);
        js_dwarf_put_constant(&expression, returns[i].cfa);
        js_buffer_byte(&expression, DW_OP_ne);
        js_buffer_byte(&expression, DW_OP_bra);
        js_buffer_integer(&expression, ANSWER_SIZE, JUMP_SIZE);
        js_buffer_byte(&expression, DW_OP_drop);
        js_dwarf_put_constant(&expression, returns[i].address);
        js_buffer_byte(&expression, DW_OP_skip);
        js_buffer_integer(&expression, (count - i - 1) * CASE_SIZE + usual.size, JUMP_SIZE);
    }
    js_buffer_append(&expression, usual.data, usual.size);
    /* LLDB does not let a jump land on the very end. */
    js_buffer_byte(&expression, DW_OP_nop);
    expression.failed |= usual.failed;
    js_buffer_byte(out, DW_CFA_val_expression);
    js_buffer_uleb(out, place.number);
    js_dwarf_put_block(out, &expression);
}

static void put_save(js_buffer *out, js_place place) {
    if (place.kind == JS_PLACE_UNKNOWN) {
        js_buffer_byte(out, DW_CFA_undefined);
        js_buffer_uleb(out, place.number);
    } else if (place.kind == JS_PLACE_MEMORY && place.base == JS_BASE_CFA) {
        js_buffer_byte(out, DW_CFA_offset_extended_sf);
        js_buffer_uleb(out, place.number);
        js_buffer_sleb(out, (int64_t)place.offset / DATA_ALIGNMENT);
    } else {
        put_computed(out, place, NULL, 0);
    }
}

/* LLDB prefers its own reading of the instructions to CFI that starts in the usual way, and that reading is
 * wrong for funclets and tail calls. So the first row computes the return address instead of naming it, or
 * the CFA where the return address is in a register. */
static void put_row(js_buffer *out, const js_cpu *cpu, const js_symfile_function *function, size_t index) {
    enum { TRUE_RETURN_LIMIT = 1000 }; /* a jump has 16 bits */
    static const js_rule none = {0};
    const js_rule *rule = &function->rules.rows[index].rule;
    const js_rule *previous = index ? &function->rules.rows[index - 1].rule : &none;
    bool has_link_register = cpu->return_column != cpu->pc;
    if (!js_place_equal(rule->cfa, previous->cfa) || (has_link_register && index == 1))
        put_cfa(out, rule->cfa, function->fixed_cfa, has_link_register && index == 0);
    for (unsigned i = 0; i < previous->save_count; i++)
        if (!js_rule_place(rule, previous->saves[i].number)) {
            js_buffer_byte(out, DW_CFA_same_value);
            js_buffer_uleb(out, previous->saves[i].number);
        }
    size_t true_returns = JS_MIN(function->true_return_count, (size_t)TRUE_RETURN_LIMIT);
    for (unsigned i = 0; i < rule->save_count; i++) {
        js_place place = rule->saves[i];
        const js_place *before = js_rule_place(previous, place.number);
        bool is_return = place.number == js_rule_return_column(cpu, rule) && place.kind != JS_PLACE_UNKNOWN;
        bool is_new = !before || !js_place_equal(place, *before);
        if (is_return && (index == 0 || (true_returns && is_new)))
            put_computed(out, place, function->true_returns, true_returns);
        else if (is_new || (is_return && index == 1 && !true_returns))
            put_save(out, place);
    }
}

void js_dwarf_end_frame_entry(js_buffer *out, size_t begun) {
    while (out->size % ADDRESS_SIZE && !out->failed)
        js_buffer_byte(out, DW_CFA_nop);
    js_dwarf_end_record(out, begun);
}

void js_dwarf_put_common_entry(js_buffer *out, const js_cpu *cpu, bool is_signal_frame) {
    size_t begun = js_dwarf_begin_record(out);
    js_buffer_integer(out, DW_CIE_ID_32, sizeof(uint32_t));
    js_buffer_byte(out, CIE_VERSION);
    js_symfile_put_string(out, is_signal_frame ? "S" : "");
    js_buffer_uleb(out, 1);
    js_buffer_sleb(out, DATA_ALIGNMENT);
    js_buffer_uleb(out, is_signal_frame ? cpu->pc : cpu->return_column);
    put_cfa(out, js_rule_at_entry(cpu).cfa, 0, false);
    js_dwarf_end_frame_entry(out, begun);
}

size_t js_dwarf_begin_frame_entry(js_buffer *out, size_t common_entry, uint64_t start, uint64_t size) {
    size_t begun = js_dwarf_begin_record(out);
    js_buffer_integer(out, common_entry, sizeof(uint32_t));
    js_buffer_integer(out, start, ADDRESS_SIZE);
    js_buffer_integer(out, size, ADDRESS_SIZE);
    return begun;
}

static void put_function(js_buffer *out, const js_cpu *cpu, const js_symfile_function *function) {
    const js_rule_row *rows = function->rules.rows;
    size_t common_entry = rows[0].rule.is_signal_frame ? out->size : 0;
    if (common_entry)
        js_dwarf_put_common_entry(out, cpu, true);
    size_t begun = js_dwarf_begin_frame_entry(out, common_entry, function->start, function->size);
    for (size_t i = 0; i < function->rules.count && rows[i].offset < function->size; i++) {
        if (i) {
            js_buffer_byte(out, DW_CFA_advance_loc4);
            js_buffer_integer(out, rows[i].offset - rows[i - 1].offset, sizeof(uint32_t));
        }
        put_row(out, cpu, function, i);
    }
    js_dwarf_end_frame_entry(out, begun);
}

void js_symfile_write_frames(const js_cpu *cpu, const js_symfile_function *functions, size_t count,
                             js_buffer *frame) {
    js_dwarf_put_common_entry(frame, cpu, false);
    for (size_t i = 0; i < count; i++)
        if (functions[i].rules.count)
            put_function(frame, cpu, &functions[i]);
}
