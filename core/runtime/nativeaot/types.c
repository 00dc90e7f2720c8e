/* NativeAOT's MethodTables. Those that the compiler made point with 32-bit distances where they can, and
 * those that the program made later with whole pointers. */
#include "runtime/nativeaot/nativeaot.h"

#include "format/aot_spelling.h"

enum {
    WORD = 8,
    TABLE_FLAGS = 0,
    TABLE_BASE_SIZE = 4,
    TABLE_COUNTS = 16, /* of virtual methods and of interfaces, 16 bits each */
    TABLE_SLOTS = 24,

    KIND_MASK = 0x30000,
    KIND_PLAIN = 0,
    KIND_PARAMETERIZED = 0x20000,
    HAS_DISPATCH_MAP = 0x40000,
    IS_DYNAMIC = 0x80000,
    HAS_FINALIZER = 0x100000,
    HAS_SEALED_SLOTS = 0x400000,
    IS_GENERIC = 0x2000000,
    ELEMENT_SHIFT = 26,
    ELEMENT_MASK = 0x1f,
    ELEMENT_ARRAY = 0x17,
    ELEMENT_VECTOR = 0x18,
    ELEMENT_BY_REFERENCE = 0x19,
    BOUNDS_SIZE = 8, /* of each of an array's dimensions */

    STEP_LIMIT = 4096,
};

/* The pointers after a table's slots are the type manager's, its writable data's, and then optional ones. */
typedef struct pointer_list {
    js_aot *aot;
    uint64_t start;
    bool is_whole;
} pointer_list;

static uint64_t pointer_at(pointer_list list, size_t index) {
    if (list.is_whole)
        return js_aot_pointer(list.aot, list.start + index * WORD);
    uint64_t place = list.start + index * sizeof(int32_t);
    return place + (int32_t)js_aot_u32(list.aot, place);
}

static pointer_list pointers_of(js_aot *aot, uint64_t table, uint32_t flags) {
    uint32_t counts = js_aot_u32(aot, table + TABLE_COUNTS);
    uint64_t slot_count = (counts & UINT16_MAX) + (counts >> 16);
    return (pointer_list){aot, table + TABLE_SLOTS + slot_count * WORD, flags & IS_DYNAMIC};
}

static size_t index_of_definition(const js_aot *aot, uint32_t flags) {
    uint32_t optional =
        HAS_DISPATCH_MAP | HAS_FINALIZER | HAS_SEALED_SLOTS | aot->version->optional_fields_flag;
    return 2 + __builtin_popcount(flags & optional);
}

bool js_aot_is_type(js_aot *aot, uint64_t address) {
    uint64_t manager = aot->sections[JS_AOT_TYPE_MANAGER].start;
    return manager && address % WORD == 0 &&
           pointer_at(pointers_of(aot, address, js_aot_u32(aot, address + TABLE_FLAGS)), 0) == manager;
}

/* Its table stops after the base type, and has no element type. */
bool js_aot_is_statics_type(js_aot *aot, uint64_t address) {
    uint32_t flags = js_aot_u32(aot, address + TABLE_FLAGS);
    return js_module_segment(&aot->image, address) && !(flags >> ELEMENT_SHIFT) && !(flags & KIND_MASK) &&
           js_aot_is_type(aot, js_aot_pointer(aot, address + JS_AOT_TABLE_RELATED_TYPE));
}

bool js_aot_is_string_type(js_aot *aot, uint64_t table) {
    uint32_t flags = js_aot_u32(aot, table + TABLE_FLAGS);
    return js_clr_shape_from(table, flags, 0).component_size == sizeof(uint16_t) &&
           (flags & KIND_MASK) == KIND_PLAIN;
}

bool js_aot_type_handle(js_aot *aot, uint64_t table, js_aot_handle *handle) {
    js_native_reader entry;
    bool is_listed = js_aot_find_entry(aot, &aot->types, table, &entry);
    uint32_t flags = is_listed ? 0 : js_aot_u32(aot, table + TABLE_FLAGS);
    if (flags & IS_GENERIC) {
        uint64_t definition = pointer_at(pointers_of(aot, table, flags), index_of_definition(aot, flags));
        is_listed = js_aot_find_entry(aot, &aot->types, definition, &entry);
    }
    if (is_listed)
        *handle = js_aot_handle_of_token(&aot->metadata, js_native_unsigned(&entry));
    return is_listed && !entry.cursor.failed;
}

typedef struct type_namer {
    js_aot *aot;
    unsigned depth, steps;
    js_arena arena;
} type_namer;

static bool put_table(type_namer *self, uint64_t table, js_buffer *name);

static bool put_parameterized(type_namer *self, uint64_t table, uint32_t flags, js_buffer *name) {
    unsigned element = flags >> ELEMENT_SHIFT & ELEMENT_MASK;
    js_buffer_put(name, element == ELEMENT_BY_REFERENCE ? "ref " : "");
    if (!put_table(self, js_aot_pointer(self->aot, table + JS_AOT_TABLE_RELATED_TYPE), name))
        return false;
    if (element == ELEMENT_ARRAY)
        js_name_rank(name,
                     (js_aot_u32(self->aot, table + TABLE_BASE_SIZE) - JS_CLR_SMALLEST_OBJECT) / BOUNDS_SIZE);
    else if (element != ELEMENT_BY_REFERENCE)
        js_buffer_put(name, element == ELEMENT_VECTOR ? "[]" : "*");
    return true;
}

/* The pointer after the definition's leads to a list of the arguments, or to the only one. */
static bool read_arguments(type_namer *self, uint64_t table, uint32_t flags, size_t count,
                           js_type_arguments *arguments) {
    const char **items = count <= STEP_LIMIT ? js_arena_alloc(&self->arena, count, sizeof *items) : NULL;
    pointer_list list = pointers_of(self->aot, table, flags);
    list.start = pointer_at(list, index_of_definition(self->aot, flags) + 1);
    *arguments = (js_type_arguments){items, count};
    for (size_t i = 0; items && i < count; i++) {
        JS_AUTO_BUFFER argument = {0};
        if (!put_table(self, count == 1 ? list.start : pointer_at(list, i), &argument) ||
            !(items[i] = js_arena_string(&self->arena, js_buffer_text(&argument))))
            return false;
    }
    return items;
}

static bool put_from_metadata(type_namer *self, uint64_t table, js_buffer *name) {
    js_aot *aot = self->aot;
    uint32_t flags = js_aot_u32(aot, table + TABLE_FLAGS);
    if ((flags & KIND_MASK) == KIND_PARAMETERIZED)
        return put_parameterized(self, table, flags, name);
    js_aot_handle handle;
    js_type_arguments arguments = {0};
    JS_AUTO_BUFFER raw_name = {0};
    if (!js_aot_type_handle(aot, table, &handle) || !js_aot_raw_name(&aot->metadata, handle, &raw_name, NULL))
        return false;
    size_t arity = js_aot_arity(js_buffer_text(&raw_name));
    if ((flags & IS_GENERIC) && !(arity && read_arguments(self, table, flags, arity, &arguments)))
        return false;
    js_aot_put_type(name, js_buffer_text(&raw_name), arguments, false);
    return true;
}

static bool put_from_symbol(js_aot *aot, uint64_t table, js_buffer *name) {
    const js_aot_symbol *symbol = js_aot_symbol_at(aot, table);
    const char *mangled = symbol && symbol->address == table ? js_aot_symbol_type(symbol->name) : NULL;
    if (mangled)
        js_aot_demangle_type(js_aot_demangler_of(aot), mangled, name);
    return mangled;
}

static bool put_table(type_namer *self, uint64_t table, js_buffer *name) {
    if (self->depth == JS_NAME_DEPTH_LIMIT || ++self->steps > STEP_LIMIT || !js_aot_is_type(self->aot, table))
        return false;
    size_t start = name->size;
    self->depth++;
    bool is_named = put_from_metadata(self, table, name) && name->size - start <= JS_NAME_LIMIT;
    self->depth--;
    if (!is_named)
        js_buffer_truncate(name, start);
    return (is_named || put_from_symbol(self->aot, table, name)) && !name->failed;
}

bool js_aot_name_table(js_aot *aot, uint64_t table, js_buffer *name) {
    type_namer self = {.aot = aot};
    bool is_named = put_table(&self, table, name);
    js_arena_deinit(&self.arena);
    return is_named;
}
