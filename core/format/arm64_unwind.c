#include "format/arm64_unwind.h"

#include "format/arm64_steps.h"
#include "isa/arm64_encoding.h"

enum { UNIT = JS_ARM64_INSTRUCTION_SIZE, WORD = 8, FRAME_LIMIT = 1 << 30 };
enum { PACKED_FUNCTION = 1, PACKED_FRAGMENT, END_OF_OWN_CODES = 0xe5 };

typedef struct header {
    uint32_t function_size, version;
    uint32_t scope_count;      /* of the words that each place an epilog */
    bool ends_in_epilog;       /* its only one, which then has no such word */
    uint32_t last_index;       /* where that one's codes start */
    size_t scopes, codes, end; /* offsets in the record */
} header;

static header read_header(js_bytes record) {
    js_cursor cursor = js_cursor_at(record, 0);
    uint32_t first = js_cursor_u32(&cursor), second = js_cursor_u32(&cursor);
    bool is_extended = js_arm64_field(first, 22, 10) == 0;
    uint32_t epilogs = is_extended ? js_arm64_field(second, 0, 16) : js_arm64_field(first, 22, 5);
    size_t code_words = is_extended ? js_arm64_field(second, 16, 8) : js_arm64_field(first, 27, 5);
    header found = {.function_size = js_arm64_field(first, 0, 18) * UNIT,
                    .version = js_arm64_field(first, 18, 2),
                    .ends_in_epilog = js_arm64_field(first, 21, 1),
                    .last_index = epilogs,
                    .scopes = sizeof first * (1 + is_extended)};
    found.scope_count = found.ends_in_epilog ? 0 : epilogs;
    found.codes = found.scopes + sizeof first * found.scope_count;
    found.end = found.codes + sizeof first * code_words;
    return found;
}

size_t js_arm64_unwind_size(js_bytes record) {
    return read_header(record).end;
}

uint32_t js_arm64_function_size(js_arm64_unwind unwind) {
    return js_arm64_unwind_is_packed(unwind.entry) ? js_arm64_field(unwind.entry, 2, 11) * UNIT
                                                   : read_header(unwind.record).function_size;
}

bool js_arm64_is_fragment(js_arm64_unwind unwind) {
    if (js_arm64_unwind_is_packed(unwind.entry))
        return js_arm64_field(unwind.entry, 0, 2) == PACKED_FRAGMENT;
    js_cursor codes = js_cursor_at(unwind.record, read_header(unwind.record).codes);
    return js_cursor_u8(&codes) == END_OF_OWN_CODES;
}

/* The rule where the steps from `first` on are still to be taken. */
static bool rule_from(const js_arm64_steps *steps, size_t first, js_rule *rule, js_error *error) {
    *rule = js_rule_at_entry(&js_cpu_arm64);
    js_place *sp = &rule->cfa;
    for (const js_arm64_step *step = steps->items + first; step < steps->items + steps->count; step++) {
        if (step->is_from_fp && js_rule_place(rule, JS_ARM64_FP))
            return js_fail(error, JS_CORRUPT, "an unwind record uses fp after restoring it");
        if (step->is_from_fp)
            *sp = js_cfa_from(JS_ARM64_FP, -(int32_t)step->offset);
        for (int i = 0; i < 2; i++)
            if (step->loaded[i] >= JS_ARM64_X19)
                js_rule_save(rule, (js_place){step->loaded[i], JS_PLACE_MEMORY, sp->base,
                                              sp->offset + (int32_t)step->offset + i * WORD});
        if (sp->offset + (int64_t)step->released > FRAME_LIMIT)
            return js_fail(error, JS_CORRUPT, "an unwind record describes a frame of over a gigabyte");
        sp->offset += (int32_t)step->released;
    }
    for (js_place *place = rule->saves; place < rule->saves + rule->save_count; place++)
        if (place->base == sp->base)
            *place = js_saved_at_cfa(place->number, place->offset - sp->offset);
    return true;
}

typedef struct builder {
    js_bytes code;
    uint32_t offset, size; /* of the function in its method */
    uint32_t described;    /* how much of it has its rows */
    js_arm64_steps prolog;
    js_rule_rows *rows;
    js_error *error;
} builder;

static bool add_row(builder *self, uint32_t position, const js_arm64_steps *steps, size_t first) {
    js_rule rule;
    return position >= self->size ||
           (rule_from(steps, first, &rule, self->error) &&
            js_rule_rows_add(self->rows, self->offset + position, &rule, self->error));
}

/* 0 where the code is missing. */
static uint32_t instruction_at(const builder *self, uint32_t position) {
    js_cursor cursor = js_cursor_at(self->code, position);
    return js_cursor_u32(&cursor);
}

/* Code that takes over a running method starts its codes with that method's frame, as if it allocated it. */
static bool inherits_frame(const builder *self) {
    const js_arm64_steps *prolog = &self->prolog;
    for (size_t i = 0; i < prolog->own_count && i * UNIT < self->code.size; i++) {
        const js_arm64_step *step = &prolog->items[prolog->own_count - 1 - i];
        uint32_t word = instruction_at(self, i * UNIT), amount = js_arm64_field(word, 10, 12);
        bool is_subtraction = (word & 0xff8003ff) == 0xd10003ff; /* sub sp, sp, #amount */
        if (step->is_save || !step->released)
            break;
        if (!is_subtraction || amount << 12 * js_arm64_field(word, 22, 1) != step->released)
            return true;
    }
    return false;
}

static bool add_prolog(builder *self) {
    size_t count = self->prolog.own_count - inherits_frame(self);
    self->described = count * UNIT;
    for (size_t done = 0; done <= count; done++)
        if (!add_row(self, done * UNIT, &self->prolog, count - done))
            return false;
    return true;
}

/* The end mark stands for one instruction, but a tail call may first have to find its target. */
static uint32_t end_of_exit(const builder *self, uint32_t position) {
    enum { LONGEST = 8 };
    for (uint32_t next = position; next < position + LONGEST * UNIT; next += UNIT)
        if (js_arm64_ends_run(instruction_at(self, next)))
            return next + UNIT;
    return position + UNIT;
}

static bool add_epilog(builder *self, uint32_t start, const js_arm64_steps *steps) {
    uint32_t exit = start + steps->own_count * UNIT;
    if (start < self->described || start >= self->size)
        return js_fail(self->error, JS_CORRUPT, "an unwind record has an epilog out of place");
    for (size_t done = 0; done <= steps->own_count; done++)
        if (!add_row(self, start + done * UNIT, steps, done))
            return false;
    self->described = exit;
    return add_row(self, end_of_exit(self, exit), &self->prolog, 0);
}

static bool add_last_epilog(builder *self, const js_arm64_steps *steps) {
    return add_epilog(self, self->size - (steps->own_count + 1) * UNIT, steps);
}

static bool add_packed(builder *self, uint32_t entry) {
    js_arm64_steps epilog;
    unsigned form = js_arm64_field(entry, 0, 2);
    if (form > PACKED_FRAGMENT)
        return js_fail(self->error, JS_CORRUPT, "a function's entry has an unknown form of unwind data");
    if (!js_arm64_steps_unpack(entry, &self->prolog, &epilog, self->error))
        return false;
    return form == PACKED_FUNCTION ? add_prolog(self) && add_last_epilog(self, &epilog)
                                   : add_row(self, 0, &self->prolog, 0);
}

static bool add_record(builder *self, js_bytes record) {
    header found = read_header(record);
    js_bytes codes;
    js_arm64_steps epilog;
    if (found.version != 0)
        return js_fail(self->error, JS_CORRUPT, "an unwind record has version %u", found.version);
    if (!js_bytes_slice(record, found.codes, found.end - found.codes, &codes))
        return js_fail(self->error, JS_CORRUPT, "an unwind record is cut short");
    if (!js_arm64_steps_read(codes, 0, &self->prolog, self->error) || !add_prolog(self))
        return false;
    if (found.ends_in_epilog)
        return js_arm64_steps_read(codes, found.last_index, &epilog, self->error) &&
               add_last_epilog(self, &epilog);
    for (size_t i = 0; i < found.scope_count; i++) {
        uint32_t scope = js_le32(record.data + found.scopes + i * sizeof scope);
        if (!js_arm64_steps_read(codes, js_arm64_field(scope, 22, 10), &epilog, self->error) ||
            !add_epilog(self, js_arm64_field(scope, 0, 18) * UNIT, &epilog))
            return false;
    }
    return true;
}

bool js_arm64_unwind_rows(js_arm64_unwind unwind, js_bytes code, uint32_t offset, js_rule_rows *rows,
                          js_error *error) {
    builder self = {code, offset, js_arm64_function_size(unwind), .rows = rows, .error = error};
    if (!self.size)
        return js_fail(error, JS_CORRUPT, "an unwind record describes no code");
    return js_arm64_unwind_is_packed(unwind.entry) ? add_packed(&self, unwind.entry)
                                                   : add_record(&self, unwind.record);
}
