/* Mono's .mdb files. Offsets count from the start of the file, and numbers of table entries from 1. */
#include "format/pe.h"
#include "format/symbol_formats.h"

enum {
    MINOR_VERSION = 12,
    ENTRY_DATA = 4, /* the offset of its data, in an entry of any table */
    METHOD_PROGRAM = 8,
    SOURCE_ENTRY_SIZE = 8,
    UNIT_ENTRY_SIZE = 8,
    METHOD_ENTRY_SIZE = 12,
    MD5_SIZE = 16,

    HAS_COLUMNS = 2,
    HAS_END_POSITIONS = 4,
    NO_END_POSITION = 0xffffff,
    HIDDEN_LINE = 0xfeefee, /* what converters from PDBs leave in a hidden row */
    BLOCK_KIND_MASK = 0x3f,
    BLOCK_HAS_DATA = 0x40,
};

enum { OP_EXTENDED, OP_EMIT, OP_ADD_IL, OP_ADD_LINE, OP_SET_FILE, OP_ADD_FIXED_IL = 8 };
enum { EXTENDED_END = 1, EXTENDED_TOGGLE_HIDDEN = 0x40, EXTENDED_LAST_RESERVED = 0x7f };

typedef struct closure {
    uint32_t id;
    size_t offset; /* of its variables */
} closure;

typedef struct mdb {
    js_bytes units, sources, methods;
    uint32_t unit_count, closure_count, closures_offset;
    uint32_t line_base, line_range, opcode_base;
    closure *closures; /* by id, once a method has needed them */
} mdb;

typedef struct method_entry {
    uint32_t unit, locals, name_space, blocks, closures, name, flags;
} method_entry;

/* Negative numbers are written as their 32-bit pattern, so sums wrap to the right result. */
static uint32_t number(js_cursor *cursor) {
    return (uint32_t)js_cursor_uleb(cursor);
}

static void skip_text(js_cursor *cursor) {
    js_cursor_take(cursor, number(cursor));
}

static const char *read_text(js_arena *arena, js_cursor *cursor, js_error *error) {
    return js_symbols_copy_text(arena, cursor, number(cursor), error);
}

static js_cursor entry_data(const js_symbols *symbols, js_bytes table, size_t offset) {
    return js_cursor_at(symbols->bytes, js_le32(table.data + offset));
}

static bool open_mdb(js_symbols *symbols, js_error *error) {
    mdb *file = symbols->state;
    js_cursor header = js_cursor_at(symbols->bytes, MINOR_VERSION);
    uint32_t minor = js_cursor_u32(&header);
    if (minor != 0)
        return js_fail(error, JS_UNSUPPORTED, "it has Mono's format 50.%u, which is newer than 50.0", minor);
    symbols->id = js_cursor_take(&header, JS_GUID_SIZE);
    if (!js_symbols_check_length(symbols, &header, error))
        return false;
    js_cursor_take(&header, 8); /* the data section */
    js_symbols_table(&header, UNIT_ENTRY_SIZE, &file->units, &file->unit_count);
    js_symbols_table(&header, SOURCE_ENTRY_SIZE, &file->sources, &symbols->document_count);
    js_symbols_table(&header, METHOD_ENTRY_SIZE, &file->methods, &symbols->method_count);
    js_cursor_u32(&header); /* the type count */
    file->closure_count = js_cursor_u32(&header);
    file->closures_offset = js_cursor_u32(&header);
    js_cursor_u32(&header); /* their size */
    file->line_base = js_cursor_u32(&header);
    file->line_range = js_cursor_u32(&header);
    file->opcode_base = js_cursor_u32(&header);
    header.failed |= !file->line_range || !file->opcode_base || file->opcode_base > UINT8_MAX ||
                     file->closure_count > symbols->bytes.size;
    return js_cursor_check(&header, "the offset table", error);
}

static uint32_t token_at(js_symbols *symbols, uint32_t index) {
    const mdb *file = symbols->state;
    return js_le32(file->methods.data + (size_t)index * METHOD_ENTRY_SIZE);
}

static bool read_document(js_symbols *symbols, uint32_t index, js_document *document, js_error *error) {
    static const uint8_t unknown[MD5_SIZE];
    const mdb *file = symbols->state;
    js_cursor data = entry_data(symbols, file->sources, (size_t)index * SOURCE_ENTRY_SIZE + ENTRY_DATA);
    document->path = read_text(&symbols->arena, &data, error);
    js_cursor_take(&data, JS_GUID_SIZE);
    js_bytes checksum = js_cursor_take(&data, MD5_SIZE);
    if (checksum.size && memcmp(checksum.data, unknown, MD5_SIZE) != 0)
        document->checksum = checksum;
    return document->path && js_cursor_check(&data, "its entry", error);
}

static bool read_method_entry(js_symbols *symbols, uint32_t index, method_entry *entry, js_error *error) {
    const mdb *file = symbols->state;
    js_cursor data = entry_data(symbols, file->methods, (size_t)index * METHOD_ENTRY_SIZE + ENTRY_DATA);
    entry->unit = number(&data);
    entry->locals = number(&data);
    entry->name_space = number(&data);
    entry->blocks = number(&data);
    entry->closures = number(&data);
    entry->name = number(&data);
    entry->flags = number(&data);
    return js_cursor_check(&data, "the method entry", error);
}

typedef struct line_machine {
    js_cursor program;
    js_sequence_point row;
    uint32_t source;
    bool has_changed, has_ended;
} line_machine;

/* These two say whether the opcode emits a row. */
static bool run_extended(line_machine *machine) {
    js_bytes operation = js_cursor_take(&machine->program, js_cursor_u8(&machine->program));
    uint8_t opcode = operation.size ? *operation.data : 0;
    if (opcode == EXTENDED_END) {
        machine->has_ended = true;
        return machine->has_changed;
    }
    if (opcode == EXTENDED_TOGGLE_HIDDEN) {
        machine->row.is_hidden = !machine->row.is_hidden;
        machine->has_changed = true;
    }
    machine->program.failed |= opcode < EXTENDED_TOGGLE_HIDDEN || opcode > EXTENDED_LAST_RESERVED;
    return false;
}

static bool run_opcode(const mdb *file, line_machine *machine) {
    js_cursor *program = &machine->program;
    unsigned opcode = js_cursor_u8(program);
    if (opcode >= file->opcode_base) {
        machine->row.il_offset += (opcode - file->opcode_base) / file->line_range;
        machine->row.line += file->line_base + (opcode - file->opcode_base) % file->line_range;
        return true;
    }
    switch (opcode) {
    case OP_EXTENDED:
        return run_extended(machine);
    case OP_EMIT:
        return true;
    case OP_ADD_IL:
        machine->row.il_offset += number(program);
        break;
    case OP_ADD_LINE:
        machine->row.line += number(program);
        break;
    case OP_SET_FILE:
        machine->source = number(program);
        break;
    case OP_ADD_FIXED_IL:
        machine->row.il_offset += (UINT8_MAX - file->opcode_base) / file->line_range;
        break;
    default:
        program->failed = true;
    }
    machine->has_changed = true;
    return false;
}

static uint32_t zero_if_negative(uint32_t value) {
    return value > INT32_MAX ? 0 : value;
}

static void read_columns(js_cursor *cursor, uint32_t flags, js_sequence_points *points) {
    for (size_t i = 0; i < points->count && flags & HAS_COLUMNS; i++)
        if (points->items[i].line <= INT32_MAX)
            points->items[i].column = zero_if_negative(number(cursor));
    for (size_t i = 0; i < points->count; i++) {
        js_sequence_point *point = &points->items[i];
        uint32_t lines = flags & HAS_END_POSITIONS ? number(cursor) : NO_END_POSITION;
        if (lines != NO_END_POSITION) {
            point->end_line = zero_if_negative(point->line + lines);
            point->end_column = zero_if_negative(number(cursor));
        }
        point->is_hidden |= point->line > INT32_MAX || point->line == HIDDEN_LINE;
        point->line = zero_if_negative(point->line);
    }
}

static bool read_points(js_symbols *symbols, uint32_t index, js_sequence_points *points, js_error *error) {
    const mdb *file = symbols->state;
    method_entry entry;
    if (!read_method_entry(symbols, index, &entry, error))
        return false;
    line_machine machine = {
        .program = entry_data(symbols, file->methods, (size_t)index * METHOD_ENTRY_SIZE + METHOD_PROGRAM),
        .row.line = 1,
        .source = 1};
    if (machine.program.offset == 0)
        return true;
    while (!machine.has_ended && !machine.program.failed) {
        if (!run_opcode(file, &machine))
            continue;
        machine.has_changed = false;
        machine.row.file = js_symbols_path(symbols, machine.source, error);
        if (!machine.row.file)
            return false;
        if (!js_symbols_add_point(points, machine.row, error))
            return false;
    }
    read_columns(&machine.program, entry.flags, points);
    return js_cursor_check(&machine.program, "the line program", error);
}

/* A counted list at `offset`, where 0 stands for an empty one. */
static uint32_t open_list(const js_symbols *symbols, uint32_t offset, js_cursor *list) {
    *list = js_cursor_at(symbols->bytes, offset);
    return offset ? number(list) : 0;
}

static bool read_blocks(const js_symbols *symbols, uint32_t offset, js_method_details *details,
                        js_error *error) {
    static const char *const kinds[] = {"unknown", "lexical", "generated", "iterator body",
                                        "iterator dispatcher"};
    js_cursor list;
    uint32_t count = open_list(symbols, offset, &list);
    for (uint32_t i = 0; i < count && !list.failed; i++) {
        uint32_t flags = number(&list), kind = flags & BLOCK_KIND_MASK;
        uint32_t parent = number(&list);
        js_scope scope = {.kind = kinds[kind < JS_COUNT(kinds) ? kind : 0],
                          .parent = parent - 1 < count ? (int32_t)(parent - 1) : -1};
        scope.il_start = number(&list);
        scope.il_end = number(&list);
        if (flags & BLOCK_HAS_DATA)
            js_cursor_take(&list, js_cursor_u16(&list));
        if (!js_vector_push(&details->scopes, scope))
            return js_fail_memory(error);
    }
    return js_cursor_check(&list, "the list of blocks", error);
}

static bool read_locals(const js_symbols *symbols, uint32_t offset, js_method_details *details,
                        js_error *error) {
    js_cursor list;
    for (uint32_t count = open_list(symbols, offset, &list); count; count--) {
        js_local local = {.slot = number(&list), .il_end = JS_WHOLE_METHOD};
        local.name = read_text(&details->arena, &list, error);
        if (!local.name)
            return false;
        uint32_t block = number(&list) - 1;
        if (block < details->scopes.count) {
            local.il_start = details->scopes.items[block].il_start;
            local.il_end = details->scopes.items[block].il_end;
        }
        if (!js_vector_push(&details->locals, local))
            return js_fail_memory(error);
    }
    return js_cursor_check(&list, "the list of locals", error);
}

static int compare_closures(const void *a, const void *b) {
    return JS_COMPARE(((const closure *)a)->id, ((const closure *)b)->id);
}

static bool index_closures(js_symbols *symbols, js_error *error) {
    mdb *file = symbols->state;
    JS_AUTO_VECTOR(closure) found = {0};
    js_cursor table = js_cursor_at(symbols->bytes, file->closures_offset);
    for (uint32_t i = 0; i < file->closure_count && !table.failed; i++) {
        uint32_t id = number(&table);
        if (!js_vector_push(&found, (closure){id, table.offset}))
            return js_fail_memory(error);
        for (uint32_t variables = number(&table); variables && !table.failed; variables--) {
            skip_text(&table);
            skip_text(&table);
            js_cursor_u8(&table);
        }
        for (uint32_t outer_scopes = number(&table); outer_scopes && !table.failed; outer_scopes--) {
            number(&table);
            skip_text(&table);
        }
    }
    if (!js_cursor_check(&table, "the table of closures", error))
        return false;
    js_vector_sort(&found, compare_closures);
    file->closures = js_arena_copy_vector(&symbols->arena, &found);
    return file->closures || js_fail_memory(error);
}

/* `budget` is how many more bytes may be read: a method can list one large closure many times over. */
static bool read_closure(js_symbols *symbols, uint32_t id, int32_t slot, size_t *budget,
                         js_method_details *details, js_error *error) {
    static const char *const kinds[] = {"local", "parameter", "this"};
    const mdb *file = symbols->state;
    if (!file->closures && !index_closures(symbols, error))
        return false;
    const closure *found = file->closures ? bsearch(&(closure){.id = id}, file->closures, file->closure_count,
                                                    sizeof *found, compare_closures)
                                          : NULL;
    if (!found)
        return true;
    js_cursor list = js_cursor_at(symbols->bytes, found->offset);
    for (uint32_t count = number(&list); count; count--) {
        js_capture capture = {.slot = slot, .name = read_text(&details->arena, &list, error)};
        capture.field = capture.name ? read_text(&details->arena, &list, error) : NULL;
        if (!capture.field)
            return false;
        uint8_t kind = js_cursor_u8(&list);
        capture.kind = kind < JS_COUNT(kinds) ? kinds[kind] : "unknown";
        if (!js_vector_push(&details->captures, capture))
            return js_fail_memory(error);
    }
    return !__builtin_sub_overflow(*budget, list.offset - found->offset, budget) ||
           js_fail(error, JS_CORRUPT, "a closure is listed repeatedly");
}

static bool read_captures(js_symbols *symbols, uint32_t offset, js_method_details *details, js_error *error) {
    js_cursor list;
    size_t budget = symbols->bytes.size;
    for (uint32_t count = open_list(symbols, offset, &list); count && !list.failed; count--) {
        uint32_t id = number(&list);
        if (!read_closure(symbols, id, (int32_t)number(&list), &budget, details, error))
            return false;
    }
    return js_cursor_check(&list, "the list of closures", error);
}

static bool read_namespace(js_symbols *symbols, const method_entry *entry, js_method_details *details,
                           js_error *error) {
    const mdb *file = symbols->state;
    if (!entry->name_space || entry->unit - 1 >= file->unit_count)
        return true;
    js_cursor unit =
        entry_data(symbols, file->units, (size_t)(entry->unit - 1) * UNIT_ENTRY_SIZE + ENTRY_DATA);
    number(&unit); /* the source file */
    for (uint32_t includes = number(&unit); includes && !unit.failed; includes--)
        number(&unit);
    for (uint32_t count = number(&unit); count && !unit.failed; count--) {
        js_cursor name = unit;
        skip_text(&unit);
        if (number(&unit) == entry->name_space) {
            details->name_space = read_text(&details->arena, &name, error);
            return details->name_space;
        }
        number(&unit); /* the parent */
        for (uint32_t usings = number(&unit); usings && !unit.failed; usings--)
            skip_text(&unit);
    }
    return js_cursor_check(&unit, "the compile unit", error);
}

static bool read_details(js_symbols *symbols, uint32_t index, js_method_details *details, js_error *error) {
    method_entry entry;
    if (!read_method_entry(symbols, index, &entry, error))
        return false;
    js_cursor name = js_cursor_at(symbols->bytes, entry.name);
    if (entry.name) {
        details->name = read_text(&details->arena, &name, error);
        if (!details->name)
            return false;
    }
    return read_namespace(symbols, &entry, details, error) &&
           read_blocks(symbols, entry.blocks, details, error) &&
           read_locals(symbols, entry.locals, details, error) &&
           read_captures(symbols, entry.closures, details, error);
}

const js_symbols_ops js_mdb_50_ops = {
    .name = "mdb 50",
    .state_size = sizeof(mdb),
    .open = open_mdb,
    .token_at = token_at,
    .document = read_document,
    .points = read_points,
    .details = read_details,
};
