/* Saying which variable or field each memory operand of a native function is.
 *
 * DWARF gives the types of the registers and stack slots that hold variables. From there, types follow moves,
 * loads of pointer fields and calls, along the function's jumps. Where two paths disagree, nothing is said.
 */
#include "disasm/listing.h"

#include "disasm/debug_info.h"

#include <dwarf.h>

enum { PASS_LIMIT = 8, ROW_LIMIT = 1 << 15 };

/* A place `offset` bytes into an object of some type. A zeroed one is unknown. */
typedef struct place {
    Dwarf_Die type;
    int64_t offset;
    const char *variable; /* the object's name, if it is a variable */
    bool is_indexed;      /* an unknown number of array elements was added */
} place;

/* What each register points to. */
typedef struct state {
    bool is_reached;
    place registers[JS_REGISTER_LIMIT + 1];
} state;

typedef struct tracker {
    js_listing *listing;
    js_target *target;
    const js_cpu *cpu;
    Dwfl_Module *module;
    js_homes homes;
    js_map types; /* of globals and of functions' results, by address; zeroed where there is none */
    state *at_labels;
    state now;
    bool changed, annotates;
} tracker;

static bool is_known(const place *where) {
    return where->type.addr != NULL;
}

static bool is_same_place(const place *a, const place *b) {
    return a->type.addr == b->type.addr && a->offset == b->offset && a->variable == b->variable &&
           a->is_indexed == b->is_indexed;
}

static place pointee_of(Dwarf_Die type) {
    place where = {0};
    return type.addr && js_dwarf_pointee(&type, &where.type) ? where : (place){0};
}

static place *register_of(tracker *self, unsigned number) {
    self->now.registers[JS_REGISTER_LIMIT] = (place){0};
    return &self->now.registers[js_decoder_register(self->listing->decoder, number)];
}

static void merge(tracker *self, unsigned label) {
    state *into = &self->at_labels[label];
    if (!self->now.is_reached)
        return;
    if (!into->is_reached) {
        *into = self->now;
        self->changed = true;
    }
    for (unsigned i = 0; i < JS_REGISTER_LIMIT; i++)
        if (is_known(&into->registers[i]) && !is_same_place(&into->registers[i], &self->now.registers[i])) {
            into->registers[i] = (place){0};
            self->changed = true;
        }
}

static bool is_in_range(const js_home *home, uint64_t address) {
    /* GCC gives an empty range to an argument that the first instruction moves. */
    return address == home->start || (address > home->start && address < home->end);
}

static void take_register_variables(tracker *self, uint64_t address) {
    for (size_t i = 0; i < self->homes.count; i++) {
        const js_home *home = &self->homes.items[i];
        if (home->kind != JS_HOME_REGISTER || home->base >= self->cpu->pc || !is_in_range(home, address))
            continue;
        place where = pointee_of(home->type);
        if (is_known(&where))
            self->now.registers[home->base] = where;
    }
}

/* How far the frame's canonical address is above the register, if it is computed from that one here. */
static bool cfa_above(const tracker *self, uint64_t address, unsigned base, int64_t *distance) {
    Dwarf_Addr bias;
    Dwarf_CFI *cfi = dwfl_module_eh_cfi(self->module, &bias);
    JS_AUTO_FREE Dwarf_Frame *frame = NULL;
    Dwarf_Op *rule;
    size_t count;
    if (!cfi || dwarf_cfi_addrframe(cfi, address - bias, &frame) != 0 ||
        dwarf_frame_cfa(frame, &rule, &count) != 0 || count != 1 || rule->atom != DW_OP_bregx ||
        rule->number != base)
        return false;
    *distance = (int64_t)rule->number2;
    return true;
}

static place find_local(const tracker *self, uint64_t address, const js_operand *operand) {
    unsigned base = js_decoder_register(self->listing->decoder, operand->base);
    int64_t distance = 0;
    bool has_cfa = cfa_above(self, address, base, &distance);
    /* Inner scopes come later, and a slot may be shared. */
    for (size_t i = self->homes.count; i-- > 0;) {
        const js_home *home = &self->homes.items[i];
        bool fits = home->kind == JS_HOME_CFA ? has_cfa : home->kind == JS_HOME_BASED && home->base == base;
        uint64_t offset =
            (uint64_t)operand->value - home->offset - (home->kind == JS_HOME_CFA ? distance : 0);
        if (fits && is_in_range(home, address) && offset < home->size)
            return (place){home->type, (int64_t)offset, home->name, operand->index != 0};
    }
    return (place){0};
}

/* Searching the DWARF is slow, and each pass asks the same again. */
static Dwarf_Die type_at(tracker *self, uint64_t address, bool is_function) {
    Dwarf_Die *type = js_map_get(&self->types, address);
    if (type)
        return *type;
    Dwarf_Die found;
    if (!(is_function ? js_dwarf_return_type(self->module, address, &found)
                      : js_dwarf_global_type(self->module, self->listing->body->address, address, &found)))
        found = (Dwarf_Die){0};
    if ((type = js_arena_copy(&self->listing->arena, &found, 1, sizeof found)))
        js_map_put(&self->types, address, type);
    return found;
}

static place find_global(tracker *self, uint64_t address) {
    js_native_place symbol = js_native_symbol(self->target, address);
    if (!symbol.function)
        return (place){0};
    return (place){type_at(self, symbol.function_start, false), (int64_t)(address - symbol.function_start),
                   symbol.function, false};
}

static place locate(tracker *self, const js_instruction *instruction, const js_operand *operand) {
    if (operand->is_relative)
        return find_global(self, operand->value);
    place where = {0};
    if (js_decoder_is_frame_register(self->listing->decoder, operand->base))
        where = find_local(self, instruction->address, operand);
    if (is_known(&where) || operand->modifiers)
        return where;
    where = *register_of(self, operand->base);
    where.offset = (int64_t)((uint64_t)where.offset + operand->value);
    where.is_indexed |= operand->index != 0;
    return where;
}

/* Comments on an access, and gives what a pointer that it loads would point to. */
static place describe(tracker *self, js_row *row, place where, unsigned size) {
    JS_AUTO_BUFFER text = {0};
    if (!is_known(&where) || where.offset < 0)
        return (place){0};
    bool is_named = where.variable || js_dwarf_put_aggregate(&where.type, &text);
    if (where.variable)
        js_buffer_put(&text, where.variable);
    size_t name_size = text.size;
    bool is_whole = js_dwarf_put_path(&where.type, where.offset, size, where.is_indexed, &text);
    /* The operand already has a global's name, and a type's name alone says nothing. */
    bool is_news = text.size > name_size || (where.variable && !row->reference_count);
    if (self->annotates && is_named && is_news)
        js_listing_comment(self->listing, row, "%s", js_buffer_text(&text));
    return is_whole ? pointee_of(where.type) : (place){0};
}

static void step_over_call(tracker *self, const js_instruction *call) {
    for (unsigned i = 0; i < JS_REGISTER_LIMIT; i++)
        if (!(self->cpu->preserved >> i & 1))
            self->now.registers[i] = (place){0};
    const js_operand *target = js_instruction_target(call);
    /* Both CPUs return a pointer in DWARF's register 0. */
    if (target && target->kind == JS_OPERAND_TARGET)
        self->now.registers[0] = pointee_of(type_at(self, target->value, true));
}

/* What the instruction leaves in its target register. */
static place evaluate(tracker *self, js_row *row) {
    const js_instruction *instruction = &row->instruction;
    const js_operand *source = js_instruction_source(instruction);
    place result = {0};
    for (unsigned i = 0; i < instruction->operand_count && !(instruction->traits & JS_IS_NOP); i++) {
        const js_operand *operand = &instruction->operands[i];
        if (operand->kind != JS_OPERAND_MEMORY)
            continue;
        place where = locate(self, instruction, operand);
        if (instruction->traits & JS_IS_ADDRESS_OF) {
            if (where.variable && !row->reference_count && self->annotates)
                js_listing_comment(self->listing, row, "in %s", where.variable);
            return where;
        }
        place loaded = describe(self, row, where, operand->size);
        if (operand == source && (instruction->traits & JS_IS_MOVE))
            result = loaded;
    }
    if (source && source->kind == JS_OPERAND_REGISTER && (instruction->traits & JS_IS_MOVE))
        return *register_of(self, source->base);
    if (source && source->kind == JS_OPERAND_IMMEDIATE && (instruction->traits & JS_IS_ADD) &&
        source[-1].kind == JS_OPERAND_REGISTER) {
        result = *register_of(self, source[-1].base);
        result.offset = (int64_t)((uint64_t)result.offset + ((uint64_t)source->value << source->scale));
    }
    return result;
}

static void step(tracker *self, js_row *row) {
    const js_instruction *instruction = &row->instruction;
    take_register_variables(self, instruction->address);
    place result = evaluate(self, row);
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const js_operand *operand = &instruction->operands[i];
        if (operand->kind == JS_OPERAND_REGISTER && (operand->access & JS_OPERAND_WRITTEN))
            *register_of(self, operand->base) =
                operand->size == sizeof(uint64_t) && is_known(&result) ? result : (place){0};
    }
    if (instruction->traits & JS_IS_CLOBBERING)
        memset(self->now.registers, 0, sizeof self->now.registers);
    if (instruction->flow == JS_FLOW_CALL)
        step_over_call(self, instruction);
    else if (row->jump)
        merge(self, row->jump->label);
    if (js_instruction_ends_run(instruction))
        self->now = (state){0};
}

static void run_pass(tracker *self) {
    self->now = (state){.is_reached = true};
    for (size_t i = 0; i < self->listing->rows.count; i++) {
        js_row *row = &self->listing->rows.items[i];
        if (row->label) {
            merge(self, row->label);
            self->now = self->at_labels[row->label];
        }
        if (row->is_data)
            self->now = (state){0};
        else
            step(self, row);
    }
}

/* Nothing is known of the registers where a jump table leads. */
static void enter_cases(tracker *self) {
    const js_body *body = self->listing->body;
    for (size_t i = 0; i < body->reference_count; i++)
        for (uint32_t n = 0; n < body->references[i].target_count; n++) {
            const js_row *row = js_listing_row_at(self->listing, body->references[i].targets[n]);
            self->at_labels[row ? row->label : 0].is_reached = true;
        }
}

void js_listing_add_fields(js_listing *listing, js_target *target) {
    const js_module *module = js_module_at(target, listing->body->address);
    tracker self = {.listing = listing,
                    .target = target,
                    .cpu = js_target_cpu(target),
                    .module = module ? js_module_dwfl(target, module, NULL) : NULL};
    unsigned labels = 0;
    for (size_t i = 0; i < listing->rows.count; i++)
        labels = JS_MAX(labels, listing->rows.items[i].label);
    if (self.module && listing->rows.count <= ROW_LIMIT &&
        js_dwarf_homes(self.module, listing->body->address, &self.homes))
        self.at_labels = calloc(labels + 1, sizeof *self.at_labels);
    if (self.at_labels) {
        enter_cases(&self);
        self.changed = true;
        for (int pass = 0; pass < PASS_LIMIT && self.changed; pass++) {
            self.changed = false;
            run_pass(&self);
        }
        /* Types that have not settled are not to be trusted. */
        for (unsigned label = 0; self.changed && label <= labels; label++)
            self.at_labels[label] = (state){.is_reached = true};
        self.annotates = true;
        run_pass(&self);
    }
    free(self.at_labels);
    free(self.homes.items);
    js_map_deinit(&self.types);
}
