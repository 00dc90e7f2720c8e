#include "format/mono_unwind.h"

#include "format/mono_arm64.h"

#include <dwarf.h>

enum {
    ADVANCE_TO_EPILOG = 0x1c,
    PRIMARY_MASK = 0xc0, /* an opcode with one of these bits holds its first operand in the others */
    DATA_ALIGNMENT = -8,
    REMEMBERED_LIMIT = 4,
    ARM64_V0 = 64,
    ARM64_V31 = 95,
};

typedef struct interpreter {
    js_mono_unwind_program program;
    js_cursor cursor;
    js_error *error;
    js_rule_row row;
    js_rule remembered[REMEMBERED_LIMIT];
    unsigned remembered_count;
    js_rule_rows rows;
} interpreter;

static bool corrupt(const interpreter *run, const char *fault) {
    return js_fail(run->error, JS_CORRUPT, "Mono's unwind program %s before offset %zu", fault,
                   run->cursor.offset);
}

static bool finish_row(interpreter *run) {
    if (run->row.offset >= run->program.code_size)
        return true;
    const js_cpu *cpu = run->program.cpu;
    if (run->row.rule.cfa.kind == JS_PLACE_UNKNOWN ||
        (cpu->return_column == cpu->pc && !js_rule_place(&run->row.rule, cpu->pc)))
        return corrupt(run, "does not say where the return address is");
    return js_vector_push(&run->rows, run->row) || js_fail_memory(run->error);
}

static bool move_to(interpreter *run, uint64_t offset) {
    if (offset < run->row.offset || offset > run->program.code_size)
        return corrupt(run, "leaves its method");
    if (offset > run->row.offset && !finish_row(run))
        return false;
    run->row.offset = offset;
    return true;
}

static bool advance(interpreter *run, uint64_t distance) {
    return move_to(run, run->row.offset + distance);
}

static bool check_register(const interpreter *run, uint64_t number) {
    return number < run->program.cpu->register_count || corrupt(run, "names an unknown register");
}

static bool define_cfa(interpreter *run, uint64_t base, uint64_t offset) {
    if (offset > INT32_MAX)
        return corrupt(run, "has an impossible frame size");
    run->row.rule.cfa = js_cfa_from(base, offset);
    return check_register(run, base);
}

static bool save(interpreter *run, uint64_t number, int64_t slots) {
    if (slots <= INT32_MAX / DATA_ALIGNMENT || slots >= INT32_MAX / -DATA_ALIGNMENT)
        return corrupt(run, "saves a register at an impossible offset");
    if (run->program.cpu == &js_cpu_arm64 && number >= ARM64_V0 && number <= ARM64_V31)
        return true;
    return check_register(run, number) &&
           (js_rule_save(&run->row.rule, js_saved_at_cfa(number, slots * DATA_ALIGNMENT)) ||
            corrupt(run, "saves too many registers"));
}

static bool execute(interpreter *run) {
    js_cursor *cursor = &run->cursor;
    js_rule *rule = &run->row.rule;
    uint8_t opcode = js_cursor_u8(cursor);
    uint64_t number;
    switch (opcode & PRIMARY_MASK ? opcode & PRIMARY_MASK : opcode) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_advance_loc:
        return advance(run, opcode & ~PRIMARY_MASK);
    case DW_CFA_advance_loc1:
        return advance(run, js_cursor_u8(cursor));
    case DW_CFA_advance_loc2:
        return advance(run, js_cursor_u16(cursor));
    case DW_CFA_advance_loc4:
        return advance(run, js_cursor_u32(cursor));
    case ADVANCE_TO_EPILOG:
        if (!run->program.epilog_size)
            return corrupt(run, "refers to an epilog that is not recorded");
        return move_to(run, (uint64_t)run->program.code_size - run->program.epilog_size);
    case DW_CFA_def_cfa:
        number = js_cursor_uleb(cursor);
        return define_cfa(run, number, js_cursor_uleb(cursor));
    case DW_CFA_def_cfa_register:
        return define_cfa(run, js_cursor_uleb(cursor), rule->cfa.offset);
    case DW_CFA_def_cfa_offset:
        return define_cfa(run, rule->cfa.base, js_cursor_uleb(cursor));
    case DW_CFA_offset:
        return save(run, opcode & ~PRIMARY_MASK, js_cursor_uleb(cursor));
    case DW_CFA_offset_extended:
        number = js_cursor_uleb(cursor);
        return save(run, number, js_cursor_uleb(cursor));
    case DW_CFA_offset_extended_sf:
        number = js_cursor_uleb(cursor);
        return save(run, number, js_cursor_sleb(cursor));
    case DW_CFA_same_value:
        number = js_cursor_uleb(cursor);
        js_rule_restore(rule, number);
        return check_register(run, number);
    case DW_CFA_remember_state:
        if (run->remembered_count == REMEMBERED_LIMIT)
            return corrupt(run, "remembers too many states");
        run->remembered[run->remembered_count++] = *rule;
        return true;
    case DW_CFA_restore_state:
        if (!run->remembered_count)
            return corrupt(run, "restores a state that it did not remember");
        *rule = run->remembered[--run->remembered_count];
        return true;
    default:
        return corrupt(run, "has an unknown opcode");
    }
}

static bool execute_all(interpreter *run) {
    while (js_cursor_remaining(&run->cursor))
        if (!execute(run))
            return false;
    return js_cursor_check(&run->cursor, "Mono's unwind program", run->error) && finish_row(run) &&
           (run->rows.count || corrupt(run, "describes no code"));
}

bool js_mono_unwind_has_preamble(const js_cpu *cpu, js_bytes bytes) {
    return bytes.size >= 2 && bytes.data[0] == DW_CFA_def_cfa && bytes.data[1] == cpu->sp;
}

bool js_mono_unwind_decode(js_mono_unwind_program program, js_arena *arena, js_rule_table *table,
                           js_error *error) {
    interpreter run = {.program = program, .cursor = js_cursor_at(program.bytes, 0), .error = error};
    bool done =
        execute_all(&run) && (program.cpu != &js_cpu_arm64 ||
                              js_mono_arm64_complete_rows(program.code, &run.rows) || js_fail_memory(error));
    if (done) {
        *table = (js_rule_table){js_arena_copy_vector(arena, &run.rows), run.rows.count};
        done = table->rows || js_fail_memory(error);
    }
    free(run.rows.items);
    return done;
}
