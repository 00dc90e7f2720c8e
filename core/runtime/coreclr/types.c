/* Reading and naming the runtime's types. */
#include "runtime/coreclr/method_table.h"

typedef struct spelling {
    js_coreclr *clr;
    js_arena *arena;
    unsigned depth;
    size_t total; /* of all the arguments so far, which can double at each level */
} spelling;

/* .NET 11 makes up a type for the saved state of each async method. They have no metadata, and share one
 * class, which does not point back to them. */
static bool is_continuation(js_coreclr *clr, uint64_t table) {
    js_peek peek = {.target = clr->target};
    const js_coreclr_layout *layout = &clr->layout;
    uint64_t class = layout->continuation_class ? js_peek_u64(&peek, layout->continuation_class) : 0;
    return class && js_peek_u64(&peek, table + JS_CLR_TABLE_CLASS) == class &&
           js_peek_u64(&peek, table + JS_CLR_TABLE_PARENT) == js_peek_u64(&peek, layout->continuation_base) &&
           !peek.failed;
}

bool js_coreclr_is_method_table(js_coreclr *clr, uint64_t address) {
    js_peek peek = {.target = clr->target};
    uint64_t canonical = address, class = address % 8 ? 0 : js_peek_u64(&peek, address + JS_CLR_TABLE_CLASS);
    if (class & JS_CLR_CANONICAL_TAG) {
        canonical = class - JS_CLR_CANONICAL_TAG;
        class = js_peek_u64(&peek, canonical + JS_CLR_TABLE_CLASS);
    }
    return class &&
           (js_peek_u64(&peek, class + JS_CLR_CLASS_TABLE) == canonical || is_continuation(clr, address)) &&
           !peek.failed;
}

uint32_t js_coreclr_type_token(const js_coreclr *clr, js_peek *peek, uint64_t table) {
    uint32_t row = js_peek_u32(peek, table + JS_CLR_TABLE_FLAGS2) >> (clr->layout.major == 8 ? 16 : 8);
    return js_token(JS_TABLE_TYPE_DEF, row);
}

/* Each generic ancestor has a dictionary, which starts with its arguments. The type's own is last. */
uint64_t js_coreclr_argument_handles(js_peek *peek, uint64_t table, size_t *count) {
    enum { GENERICS_MASK = 0x30, TABLE_DICTIONARIES = 48 };
    uint32_t flags = js_peek_u32(peek, table + JS_CLR_TABLE_FLAGS);
    *count = 0;
    if (flags >> JS_CLR_HAS_COMPONENT_SIZE_BIT || !(flags & GENERICS_MASK))
        return 0;
    uint64_t dictionaries = js_peek_u64(peek, table + TABLE_DICTIONARIES);
    uint64_t dictionary_count = js_peek_u16(peek, dictionaries - 4);
    *count = js_peek_u16(peek, dictionaries - 2);
    return js_peek_u64(peek, dictionaries + 8 * (dictionary_count - 1));
}

/* Such an array is larger than a vector by a length and a lower bound for each dimension. */
uint32_t js_coreclr_array_rank(js_peek *peek, uint64_t table) {
    return (js_peek_u32(peek, table + JS_CLR_TABLE_BASE_SIZE) - JS_CLR_SMALLEST_OBJECT) /
           (2 * sizeof(uint32_t));
}

uint64_t js_coreclr_vtable_runs(js_peek *peek, uint64_t table) {
    enum { SLOTS_PER_RUN = 8 };
    return (js_peek_u16(peek, table + JS_CLR_TABLE_VIRTUAL_COUNT) + SLOTS_PER_RUN - 1) / SLOTS_PER_RUN;
}

/* .NET 8 has the module that loaded the type there, and the defining one, if that differs, among the
 * optional words: two in the table itself, and the rest after the vtable's pointers. */
uint64_t js_coreclr_type_module(js_coreclr *clr, js_peek *peek, uint64_t method_table) {
    enum { FIXED_WORDS = 48, EARLIER_WORDS = 0xf, HAS_OWN_MODULE = 0x10 };
    if (clr->layout.major > 8)
        return js_peek_u64(peek, method_table + JS_CLR_TABLE_MODULE);
    uint64_t class = js_peek_u64(peek, method_table + JS_CLR_TABLE_CLASS);
    uint64_t table = class & JS_CLR_CANONICAL_TAG ? class - JS_CLR_CANONICAL_TAG : method_table;
    uint16_t flags = js_peek_u16(peek, table + JS_CLR_TABLE_FLAGS2);
    if (!(flags & HAS_OWN_MODULE))
        return js_peek_u64(peek, table + JS_CLR_TABLE_MODULE);
    uint64_t index = __builtin_popcount(flags & EARLIER_WORDS);
    uint64_t pointers = js_coreclr_vtable_runs(peek, table);
    return js_peek_u64(peek, index < 2 ? table + FIXED_WORDS + 8 * index
                                       : table + JS_CLR_TABLE_SIZE + 8 * (pointers + index - 2));
}

// NOLINTBEGIN(misc-no-recursion): types nest, to a depth that `spell` bounds
static bool spell(spelling *self, uint64_t handle, js_buffer *name, js_error *error);

static bool spell_list(spelling *self, uint64_t handles, size_t count, js_type_arguments *arguments,
                       js_error *error) {
    if (count > JS_NAME_LIMIT)
        return js_fail(error, JS_CORRUPT, "a type or a method claims %zu type arguments", count);
    const char **items = js_arena_alloc(self->arena, count, sizeof *items);
    if (!items)
        return js_fail_memory(error);
    *arguments = (js_type_arguments){items, count};
    for (size_t i = 0; i < count; i++) {
        JS_AUTO_BUFFER name = {0};
        uint64_t handle;
        if (!js_target_read_u64(self->clr->target, handles + 8 * i, &handle, error) ||
            !spell(self, handle, &name, error))
            return false;
        if (!(items[i] = js_arena_string(self->arena, js_buffer_text(&name))))
            return js_fail_memory(error);
        if ((self->total += name.size) > (size_t)JS_NAME_LIMIT * 16)
            return js_fail(error, JS_LIMIT, "a type's name is longer than %d bytes", JS_NAME_LIMIT);
    }
    return true;
}

static bool spell_arguments(spelling *self, uint64_t table, js_type_arguments *arguments, js_error *error) {
    js_peek peek = {.target = self->clr->target};
    size_t count;
    uint64_t handles = js_coreclr_argument_handles(&peek, table, &count);
    return js_peek_check(&peek, "a generic type", error) &&
           spell_list(self, handles, count, arguments, error);
}

static bool spell_array(spelling *self, js_peek *peek, uint64_t table, js_buffer *name, js_error *error) {
    bool is_vector = js_peek_u32(peek, table + JS_CLR_TABLE_FLAGS) & JS_CLR_IS_VECTOR;
    uint32_t rank = is_vector ? 0 : js_coreclr_array_rank(peek, table);
    if ((!is_vector && !rank) || rank > JS_RANK_LIMIT)
        return js_fail(error, JS_CORRUPT, "the array type at 0x%" PRIx64 " has rank %u", table, rank);
    if (!spell(self, js_peek_u64(peek, table + JS_CLR_TABLE_ELEMENT), name, error))
        return false;
    js_name_rank(name, rank);
    return true;
}

/* As its base type and the size of its own fields, like the same type in a ReadyToRun image. */
static bool spell_continuation(spelling *self, js_peek *peek, uint64_t table, js_buffer *name,
                               js_error *error) {
    uint64_t parent = js_peek_u64(peek, table + JS_CLR_TABLE_PARENT);
    if (!spell(self, parent, name, error))
        return false;
    js_buffer_printf(name, "_%u",
                     js_peek_u32(peek, table + JS_CLR_TABLE_BASE_SIZE) -
                         js_peek_u32(peek, parent + JS_CLR_TABLE_BASE_SIZE));
    return js_peek_check(peek, "a type", error);
}

static bool spell_table(spelling *self, uint64_t table, js_buffer *name, js_error *error) {
    js_peek peek = {.target = self->clr->target};
    uint32_t flags = js_peek_u32(&peek, table + JS_CLR_TABLE_FLAGS);
    uint32_t token = js_coreclr_type_token(self->clr, &peek, table);
    uint64_t module = js_coreclr_type_module(self->clr, &peek, table);
    if (!js_peek_check(&peek, "a type", error))
        return false;
    if (!js_coreclr_is_method_table(self->clr, table))
        return js_fail(error, JS_CORRUPT, "0x%" PRIx64 " is not a type", table);
    if ((flags & JS_CLR_CATEGORY_MASK) == JS_CLR_CATEGORY_ARRAY)
        return spell_array(self, &peek, table, name, error);
    if (is_continuation(self->clr, table))
        return spell_continuation(self, &peek, table, name, error);
    if (self->clr->layout.major == 8 && js_token_row(token) == UINT16_MAX)
        return js_fail(error, JS_LIMIT, "on .NET 8, types past an assembly's first 65,534 cannot be named");
    js_generics generics = {0};
    js_assembly *assembly = js_coreclr_assembly(self->clr, module, error);
    return assembly && spell_arguments(self, table, &generics.type, error) &&
           js_name_type(&assembly->metadata, token, &generics, name, error);
}

static bool spell_variable(spelling *self, js_peek *peek, uint64_t desc, js_buffer *name, js_error *error) {
    const js_coreclr_layout *layout = &self->clr->layout;
    uint32_t token = js_peek_u32(peek, desc + layout->type_variable_token);
    js_assembly *assembly =
        js_coreclr_assembly(self->clr, js_peek_u64(peek, desc + layout->type_variable_module), error);
    if (!assembly)
        return false;
    js_buffer_put(name, js_metadata_string(&assembly->metadata, token, JS_GENERIC_PARAM_NAME));
    return js_metadata_check(&assembly->metadata, error);
}

static bool spell_function(spelling *self, js_peek *peek, uint64_t desc, js_buffer *name, js_error *error) {
    const js_coreclr_layout *layout = &self->clr->layout;
    js_type_arguments types;
    if (!spell_list(self, desc + layout->function_pointer_types,
                    js_peek_u16(peek, desc + layout->function_pointer_count) + 1U, &types, error))
        return false;
    js_buffer_put(name, "delegate*<");
    for (size_t i = 1; i < types.count; i++)
        js_buffer_printf(name, "%s, ", types.items[i]);
    js_buffer_printf(name, "%s>", types.items[0]);
    return true;
}

static bool spell_desc(spelling *self, uint64_t desc, js_buffer *name, js_error *error) {
    js_peek peek = {.target = self->clr->target};
    uint8_t element = js_peek_u8(&peek, desc);
    if (element == JS_ELEMENT_TYPE_PARAMETER || element == JS_ELEMENT_METHOD_PARAMETER)
        return spell_variable(self, &peek, desc, name, error);
    if (element == JS_ELEMENT_FUNCTION_POINTER)
        return spell_function(self, &peek, desc, name, error);
    if (element != JS_ELEMENT_POINTER && element != JS_ELEMENT_BY_REFERENCE)
        return js_fail(error, JS_CORRUPT, "0x%" PRIx64 " is not a type", desc + JS_CLR_TYPE_DESC_TAG);
    js_buffer_put(name, element == JS_ELEMENT_BY_REFERENCE ? "ref " : "");
    if (!spell(self, js_peek_u64(&peek, desc + self->clr->layout.type_desc_argument), name, error))
        return false;
    js_buffer_put(name, element == JS_ELEMENT_POINTER ? "*" : "");
    return true;
}

static bool spell(spelling *self, uint64_t handle, js_buffer *name, js_error *error) {
    js_coreclr *clr = self->clr;
    if (clr->type_names_epoch != js_target_epoch(clr->target)) {
        clr->type_names_epoch = js_target_epoch(clr->target);
        js_map_deinit_owned(&clr->type_names);
    }
    const char *known = js_map_get(&clr->type_names, handle);
    if (known) {
        js_buffer_put(name, known);
        return js_buffer_check(name, error);
    }
    if (self->depth == JS_NAME_DEPTH_LIMIT)
        return js_fail(error, JS_LIMIT, "a type is nested more than %d deep", JS_NAME_DEPTH_LIMIT);
    size_t start = name->size;
    self->depth++;
    bool spelt = handle & JS_CLR_TYPE_DESC_TAG ? spell_desc(self, handle - JS_CLR_TYPE_DESC_TAG, name, error)
                                               : spell_table(self, handle, name, error);
    self->depth--;
    if (!spelt || !js_buffer_check(name, error)) {
        js_buffer_truncate(name, start);
        return false;
    }
    char *copy = strdup(js_buffer_text(name) + start);
    if (copy && !js_map_put(&clr->type_names, handle, copy))
        free(copy);
    return true;
}
// NOLINTEND(misc-no-recursion)

bool js_coreclr_type_name(js_coreclr *clr, uint64_t handle, js_buffer *name, js_error *error) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    return spell(&(spelling){.clr = clr, .arena = &arena}, handle, name, error);
}

bool js_coreclr_spell_types(js_coreclr *clr, uint64_t handles, size_t count, js_arena *arena,
                            js_type_arguments *arguments, js_error *error) {
    return spell_list(&(spelling){.clr = clr, .arena = arena}, handles, count, arguments, error);
}

bool js_coreclr_type_arguments(js_coreclr *clr, uint64_t method_table, js_arena *arena,
                               js_type_arguments *arguments, js_error *error) {
    return spell_arguments(&(spelling){.clr = clr, .arena = arena}, method_table, arguments, error);
}
