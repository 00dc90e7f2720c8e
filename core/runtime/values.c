#include "runtime/values.h"

#include "runtime/il_lines.h"
#include "support/text.h"

/* Time grows with the product of a method's variables and its recorded places. */
enum { VALUE_LIMIT = 1024, WORK_LIMIT = 1 << 24, CLOSURE_DEPTH_LIMIT = 4 };

typedef struct reader {
    js_values *values;
    js_types *types;
    const js_variable_table *table;
    js_declarations declarations;
    js_method_details details;
    js_place_judge judge;
    size_t work;
} reader;

static void deinit_reader(reader *self) {
    free(self->declarations.arguments.items);
    free(self->declarations.locals.items);
    js_method_details_deinit(&self->details);
    js_place_judge_deinit(&self->judge);
}

void js_values_deinit(js_values *values) {
    for (size_t i = 0; i < values->items.count; i++)
        free(values->items.items[i].places.items);
    free(values->items.items);
    free(values->il_map.items);
}

/* Compilers write <Total>k__BackingField for a property and <count>5__1 for a local that outlives a call. */
const char *js_source_name(const char *field, size_t *length) {
    if (strcmp(field, "<>4__this") == 0 || strcmp(field, "$this") == 0)
        field = "this";
    bool is_wrapped = *field == '<';
    *length = is_wrapped ? strcspn(field + 1, "<>") : strlen(field);
    return *length && !memchr(field + is_wrapped, '$', *length) ? field + is_wrapped : NULL;
}

/* A closure or a state machine: the compiler moved variables into its fields. */
static bool holds_variables(const js_type *type) {
    static const char *const marks[] = {">c__DisplayClass", ">d__", ">c__AnonStorey", ">c__Iterator",
                                        ">c__async"};
    if (type->kind != JS_TYPE_CLASS && type->kind != JS_TYPE_STRUCT)
        return false;
    /* Its own name follows the last dot that is outside brackets, and starts with one. */
    const char *own = type->name;
    int depth = 0;
    for (const char *letter = own; *letter; letter++) {
        depth += (*letter == '<') - (*letter == '>');
        own = *letter == '.' && !depth ? letter + 1 : own;
    }
    for (size_t i = 0; *own == '<' && i < JS_COUNT(marks); i++)
        if (strstr(own, marks[i]))
            return true;
    /* That of an async lambda or local function has no number. */
    return js_text_starts_with(own, "<<") && strstr(own, ">d");
}

/* Moves each place to the field at `offset`, through the pointer that is there if `follows`. */
static void move_places(js_value_places *places, bool follows, uint32_t offset) {
    size_t kept = 0;
    for (size_t i = 0; i < places->count; i++) {
        js_value_place place = places->items[i];
        if (follows ? place.hop_count == JS_HOP_LIMIT : !place.hop_count && !place.in_memory)
            continue;
        if (follows)
            place.hops[place.hop_count++] = offset;
        else if (place.hop_count)
            place.hops[place.hop_count - 1] += offset;
        else
            place.offset = (int32_t)(place.offset + offset);
        places->items[kept++] = place;
    }
    places->count = kept;
}

static void add_places(reader *self, js_value_places *places, const js_value_places *more,
                       js_stretch within) {
    for (size_t i = 0; i < more->count; i++)
        js_value_places_add(self->types, places, more->items[i], within);
}

/* Where the code of the method's first statement starts. What comes before fills in its closure. */
static uint32_t first_statement(const reader *self) {
    JS_AUTO_FREE js_sequence_points points = {0};
    js_symbols *symbols = js_assembly_symbols(self->declarations.assembly, NULL);
    uint32_t first = UINT32_MAX;
    if (symbols && js_symbols_points(symbols, self->declarations.token, &points, NULL))
        for (size_t i = 0; i < points.count; i++)
            first = points.items[i].is_hidden ? first : JS_MIN(first, points.items[i].il_offset);
    for (size_t i = 0; i < self->values->il_map.count; i++)
        if ((uint32_t)self->values->il_map.items[i].il_offset >= first)
            return self->values->il_map.items[i].native_offset;
    return 0;
}

/* An argument that a lambda captured lives on in the closure, and its own slot goes stale. */
static bool replace_argument(reader *self, const js_value *captured) {
    for (size_t i = 0; i < self->values->items.count; i++) {
        js_value *argument = &self->values->items.items[i];
        if (!argument->is_argument || strcmp(argument->name, captured->name) != 0)
            continue;
        /* `this` cannot change, and a parameter of a lambda may hide a variable around it. */
        if (strcmp(argument->name, "this") == 0 || captured->is_argument || argument->type != captured->type)
            return true;
        JS_AUTO_FREE js_value_places own = argument->places;
        uint32_t moved = first_statement(self);
        argument->places = (js_value_places){0};
        add_places(self, &argument->places, &own, (js_stretch){0, moved});
        add_places(self, &argument->places, &captured->places, (js_stretch){moved, UINT32_MAX});
        return true;
    }
    return false;
}

/* A state machine has a field for each `i` of the method, and does not say here which is in scope. */
static const char *unique_name(reader *self, const js_value *value) {
    const char *name = value->name;
    unsigned copy = 1;
    for (size_t i = 0; name && i < self->values->items.count; i++) {
        const js_value *other = &self->values->items.items[i];
        if (other->il_start == value->il_start && other->il_end == value->il_end &&
            strcmp(other->name, name) == 0)
            name = js_arena_format(&self->types->arena, "%s_%u", value->name, ++copy);
    }
    return name;
}

// NOLINTBEGIN(misc-no-recursion): closures nest, to CLOSURE_DEPTH_LIMIT
static void add_value(reader *self, js_value value, unsigned depth);

static void add_fields(reader *self, const js_value *holder, unsigned depth) {
    const js_type *type = holder->type;
    for (size_t i = 0; i < type->member_count && self->work < WORK_LIMIT; i++) {
        js_value field = *holder;
        field.name = type->members[i].name;
        field.type = type->members[i].type;
        field.places = (js_value_places){0};
        add_places(self, &field.places, &holder->places, (js_stretch){0, UINT32_MAX});
        move_places(&field.places, type->kind == JS_TYPE_CLASS, type->members[i].value);
        add_value(self, field, depth + 1);
    }
}

/* Takes over the value's places. */
static void add_value(reader *self, js_value value, unsigned depth) {
    js_type *type = value.type;
    self->work += 1 + value.places.count + self->values->items.count;
    bool is_this = value.name && strcmp(value.name, "this") == 0;
    /* A struct's `this` stays a pointer, so that this->field works in every method. */
    if (type->kind == JS_TYPE_BY_REFERENCE && (!is_this || holds_variables(type->target))) {
        value.type = type = type->target;
        move_places(&value.places, true, 0);
    }
    size_t length = 0;
    const char *name = value.name ? js_source_name(value.name, &length) : NULL;
    if ((!name || strcmp(name, "this") == 0) && holds_variables(type) && depth < CLOSURE_DEPTH_LIMIT &&
        js_type_read_members(self->types, type)) {
        /* An unnamed state machine is one that the method is only setting up. */
        if (value.is_argument || value.name || strstr(type->name, ">c__AnonStorey"))
            add_fields(self, &value, depth);
    } else if (name && type->kind != JS_TYPE_UNKNOWN && self->values->items.count < VALUE_LIMIT) {
        value.name = js_arena_format(&self->types->arena, "%.*s", (int)length, name);
        if (value.name && !(depth && replace_argument(self, &value))) {
            value.is_argument &= !depth || strcmp(value.name, "this") == 0;
            value.name = unique_name(self, &value);
            value.order = value.name && strcmp(value.name, "this") == 0 ? 0 : self->values->items.count + 1;
            if (value.name && js_vector_push(&self->values->items, value))
                return;
            self->types->failed = true;
        }
    }
    free(value.places.items);
}
// NOLINTEND(misc-no-recursion)

static void add_slot(reader *self, js_value value, uint32_t index) {
    self->work += self->table->count;
    if (self->work > WORK_LIMIT)
        return;
    for (size_t i = 0; i < self->table->count && value.places.count < WORK_LIMIT / VALUE_LIMIT; i++) {
        const js_variable *variable = &self->table->items[i];
        if (variable->is_argument == value.is_argument && variable->index == index)
            js_place_judge_add(&self->judge, variable, value.type, &value.places);
    }
    add_value(self, value, 0);
}

static bool is_holder(const js_type *type) {
    return holds_variables(type->kind == JS_TYPE_BY_REFERENCE ? type->target : type);
}

/* Closures come second, since a lambda's own parameters hide what it captured. */
static void add_arguments(reader *self, bool holders) {
    const js_declarations *declared = &self->declarations;
    for (uint32_t i = 0; i < declared->arguments.count; i++) {
        js_type *type = declared->arguments.items[i];
        if (is_holder(type) != holders)
            continue;
        const char *name = js_assembly_argument_name(declared->assembly, declared->token, i);
        add_slot(self, (js_value){name, type, true, .il_end = JS_WHOLE_METHOD}, i);
    }
}

static void add_locals(reader *self) {
    const js_type_list *types = &self->declarations.locals;
    JS_AUTO_FREE bool *is_named = calloc(types->count + 1, sizeof *is_named);
    uint32_t last_il = 0;
    for (size_t i = 0; i < self->values->il_map.count; i++)
        last_il = JS_MAX(last_il, (uint32_t)self->values->il_map.items[i].il_offset);
    self->types->failed |= !is_named;
    for (size_t i = 0; is_named && i < self->details.locals.count; i++) {
        const js_local *local = &self->details.locals.items[i];
        if (local->slot >= types->count || (local->is_hidden && !is_holder(types->items[local->slot])))
            continue;
        bool is_whole = !local->il_start && local->il_end > last_il;
        js_value value = {local->name, types->items[local->slot], .il_start = local->il_start,
                          .il_end = is_whole ? JS_WHOLE_METHOD : local->il_end};
        is_named[local->slot] = true;
        add_slot(self, value, local->slot);
    }
    /* mcs does not list the local that holds a closure. */
    for (uint32_t slot = 0; is_named && slot < types->count; slot++)
        if (!is_named[slot] && is_holder(types->items[slot]))
            add_slot(self, (js_value){.type = types->items[slot], .il_end = JS_WHOLE_METHOD}, slot);
}

static int compare_pairs(const void *left, const void *right) {
    const js_il_pair *a = left, *b = right;
    return a->native_offset != b->native_offset ? JS_COMPARE(a->native_offset, b->native_offset)
                                                : JS_COMPARE(a->il_offset, b->il_offset);
}

static int compare_values(const void *left, const void *right) {
    const js_value *a = left, *b = right;
    if (a->is_argument != b->is_argument)
        return a->is_argument ? -1 : 1;
    if (a->il_start != b->il_start)
        return JS_COMPARE(a->il_start, b->il_start);
    return a->il_end != b->il_end ? JS_COMPARE(b->il_end, a->il_end) : JS_COMPARE(a->order, b->order);
}

void js_values_read(js_values *values, js_types *types, js_decoder *decoder, js_method *method) {
    *values = (js_values){.types = types, .method = method};
    JS_CLEANUP(deinit_reader) reader self = {values, types, .table = js_method_variables(method, NULL)};
    if (!self.table || types->failed ||
        !types->runtime->ops->values->declare(types, method, &self.declarations))
        return;
    for (size_t i = 0; i < self.table->il_count; i++) {
        js_il_pair pair = self.table->il_map[i];
        if (pair.il_offset >= 0 && pair.native_offset < method->code.size)
            types->failed |= !js_vector_push(&values->il_map, pair);
    }
    js_vector_sort(&values->il_map, compare_pairs);
    js_symbols *symbols = js_assembly_symbols(self.declarations.assembly, NULL);
    if (symbols && !js_symbols_details(symbols, self.declarations.token, &self.details, NULL))
        self.details.locals.count = 0;
    values->result = self.declarations.result;
    js_place_judge_init(&self.judge, values, &self.declarations, decoder);
    add_arguments(&self, false);
    add_arguments(&self, true);
    add_locals(&self);
    js_vector_sort(&values->items, compare_values);
}

void js_values_code_of(const js_values *values, uint32_t il_start, uint32_t il_end, js_stretches *code) {
    for (size_t i = 0; i < values->il_map.count; i++) {
        const js_il_pair *pair = &values->il_map.items[i];
        js_stretch stretch = {pair->native_offset, i + 1 < values->il_map.count ? pair[1].native_offset
                                                                                : values->method->code.size};
        if ((uint32_t)pair->il_offset < il_start || (uint32_t)pair->il_offset >= il_end ||
            stretch.start == stretch.end)
            continue;
        if (code->count && code->items[code->count - 1].end == stretch.start)
            code->items[code->count - 1].end = stretch.end;
        else
            values->types->failed |= !js_vector_push(code, stretch);
    }
}
