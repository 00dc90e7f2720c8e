/* From an address to the static field that is there. The runtime has no such map, so this makes one from
 * every loaded type: first those that modules define, and only if that is not enough, the generic
 * instantiations. */
#include "runtime/coreclr/naming/naming.h"

#include "support/search.h"
#include "support/text.h"

enum { TABLE_AUXILIARY = 32 };
enum { FIELD_PLACEMENT = 7 << 24, FIELD_THREAD_STATIC = 1 << 25, FIELD_LIMIT = 1 << 16 };
enum { STAGE_DEFINITIONS = 1, STAGE_INSTANTIATIONS };

/* From .NET 9, these come before a type's auxiliary data, which begins with its flags. */
enum {
    BASES_SIZE = 24,
    BASES_OBJECTS = 0,
    BASES_NUMBERS = 8,
    BASES_TYPE = 16,
    NOT_INITIALIZED = 1,
    THREAD_INDEXES = 40
};
/* On .NET 8, a module has one block of statics, with a table for those of its generic types. */
enum {
    BLOCK_ASSEMBLY = 0,
    BLOCK_GENERICS = 8,
    BLOCK_OBJECTS = 32,
    BLOCK_FLAGS = 48,
    GENERIC_ENTRY_SIZE = 16
};
enum { STATICS_MASK = 6, GENERIC_STATICS = 4, OPTIONAL_WORD_FLAGS = 0x1f, OPTIONAL_WORDS_INSIDE = 2 };

typedef struct static_bases {
    uint64_t objects, numbers;
    uint64_t record; /* that has them, from .NET 9 */
} static_bases;

typedef struct field_desc {
    uint32_t token, offset;
    uint8_t element;
    bool is_static; /* and neither a thread's nor in the image */
    bool is_thread_static;
} field_desc;

static uint64_t number_key(uint64_t scope, uint32_t number) {
    return js_hash(&scope, sizeof scope, 0) + number;
}

static void add_place(js_clr_naming *self, js_clr_place place) {
    if (place.address)
        self->namer->failed |= !js_vector_push(&self->places, place);
}

static static_bases find_own_bases(js_clr_naming *self, uint64_t type) {
    uint64_t auxiliary = js_clr_word(self, type + TABLE_AUXILIARY), record = auxiliary - BASES_SIZE;
    /* Few of the many instantiations have a class constructor and yet no statics. */
    bool has_record = js_clr_word(self, record + BASES_TYPE) == type;
    if (has_record || self->statics_stage != STAGE_INSTANTIATIONS)
        add_place(self, (js_clr_place){auxiliary, type, sizeof(uint32_t), 0, JS_CLR_INIT_FLAG});
    if (!has_record)
        return (static_bases){0};
    add_place(self, (js_clr_place){record, type, BASES_SIZE, 0, JS_CLR_BASES});
    return (static_bases){js_clr_word(self, record + BASES_OBJECTS) & ~(uint64_t)NOT_INITIALIZED,
                          js_clr_word(self, record + BASES_NUMBERS) & ~(uint64_t)NOT_INITIALIZED, record};
}

/* After a MethodTable come its virtual methods, those of its optional words that did not fit in it, a pointer
 * to its own FieldDescs if it has any, and its number. */
static bool find_generic_number(const js_clr_naming *self, uint64_t type, uint32_t *number) {
    int optional = __builtin_popcountll(js_clr_word(self, type + JS_CLR_TABLE_FLAGS2) & OPTIONAL_WORD_FLAGS);
    js_peek peek = {.target = self->namer->target};
    uint64_t words = js_coreclr_vtable_runs(&peek, type) + JS_MAX(optional - OPTIONAL_WORDS_INSIDE, 0);
    uint64_t member = type + JS_CLR_TABLE_SIZE + JS_CLR_WORD * words, fields = js_clr_word(self, member);
    *number = (uint32_t)js_clr_word(self, member + JS_CLR_WORD);
    return !fields || js_clr_word(self, fields) == type;
}

static static_bases find_module_bases(js_clr_naming *self, uint64_t module, uint64_t type) {
    uint64_t block = js_clr_word(self, module + self->layout.module_statics);
    uint64_t flags = js_clr_word(self, type);
    uint32_t number;
    if ((uint32_t)flags >> JS_CLR_HAS_COMPONENT_SIZE_BIT || !(flags & STATICS_MASK)) {
        number = (uint16_t)(js_clr_word(self, type + JS_CLR_TABLE_FLAGS2) >> 16);
        if (js_clr_type_of_row(self, module, number) != type)
            return (static_bases){0};
        add_place(self, (js_clr_place){block + BLOCK_FLAGS + number - 1, type, 1, 0, JS_CLR_INIT_FLAG});
        return (static_bases){js_clr_word(self, block + BLOCK_OBJECTS), block, 0};
    }
    if (!(flags & GENERIC_STATICS) || !find_generic_number(self, type, &number) || number == UINT32_MAX)
        return (static_bases){0};
    js_clr_map_address(self, &self->numbered_types, number_key(block, number), type);
    if (number >= js_clr_word(self, block + BLOCK_GENERICS + JS_CLR_WORD))
        return (static_bases){0};
    uint64_t entry =
        js_clr_word(self, js_clr_word(self, block + BLOCK_GENERICS) + (uint64_t)GENERIC_ENTRY_SIZE * number);
    return (static_bases){js_clr_word(self, entry), entry, 0};
}

static static_bases find_bases(js_clr_naming *self, uint64_t module, uint64_t type) {
    return self->layout.module_statics ? find_module_bases(self, module, type) : find_own_bases(self, type);
}

/* Versions differ in where they count a class's fields, but each FieldDesc begins with its class's type. */
static bool read_field(const js_clr_naming *self, uint64_t class, uint64_t index, field_desc *field) {
    uint64_t address = js_clr_word(self, class + JS_CLR_CLASS_FIELDS) + JS_CLR_FIELD_SIZE * index;
    uint64_t details = js_clr_word(self, address + JS_CLR_FIELD_TOKEN);
    uint32_t high = details >> 32;
    *field = (field_desc){js_token(JS_TABLE_FIELD, (uint32_t)details),
                          high & ((1U << JS_CLR_FIELD_OFFSET_BITS) - 1), high >> JS_CLR_FIELD_OFFSET_BITS,
                          (details & FIELD_PLACEMENT) == JS_CLR_FIELD_IS_STATIC,
                          (details & FIELD_THREAD_STATIC) != 0};
    return index < FIELD_LIMIT && field->element &&
           js_clr_word(self, address) == js_clr_word(self, class + JS_CLR_CLASS_TABLE);
}

static void add_field(js_clr_naming *self, uint64_t type, static_bases bases, field_desc field) {
    js_clr_place place = {.type = type, .size = JS_CLR_WORD, .field = field.token, .kind = JS_CLR_FIELD};
    if (field.element != JS_ELEMENT_CLASS && field.element != JS_ELEMENT_VALUE_TYPE) {
        place.address = bases.numbers ? bases.numbers + field.offset : 0;
        if (js_element_size(field.element))
            place.size = js_element_size(field.element);
        add_place(self, place);
    } else if (bases.objects) {
        bool is_boxed = field.element == JS_ELEMENT_VALUE_TYPE;
        place.address = bases.objects + field.offset;
        place.kind = is_boxed ? JS_CLR_BOX_SLOT : JS_CLR_FIELD;
        add_place(self, place);
        add_place(self, (js_clr_place){js_clr_word(self, place.address), type, 0, field.token,
                                       is_boxed ? JS_CLR_BOX : JS_CLR_HELD});
    }
}

static void add_type(js_clr_naming *self, uint64_t module, uint64_t type) {
    static_bases bases = find_bases(self, module, type);
    uint64_t class = bases.objects || bases.numbers || bases.record ? js_clr_class_of(self, type) : 0;
    field_desc field;
    for (uint64_t i = 0; class && read_field(self, class, i, &field); i++) {
        if (field.is_static)
            add_field(self, type, bases, field);
        if (field.is_thread_static && bases.record)
            add_place(self, (js_clr_place){bases.record + BASES_SIZE - THREAD_INDEXES, type, JS_CLR_WORD, 0,
                                           JS_CLR_THREAD_BASES});
    }
}

static int compare_places(const void *a, const void *b) {
    return JS_COMPARE(((const js_clr_place *)a)->address, ((const js_clr_place *)b)->address);
}

static bool read_next_stage(js_clr_naming *self) {
    if (self->statics_stage == STAGE_INSTANTIATIONS)
        return false;
    js_clr_visit_types(self, ++self->statics_stage == STAGE_INSTANTIATIONS, add_type);
    js_vector_sort(&self->places, compare_places);
    return true;
}

static uint64_t object_size(const js_clr_naming *self, uint64_t object) {
    uint64_t flags = js_clr_word(self, js_clr_word(self, object)),
             size = (flags >> 32) - JS_CLR_OBJECT_HEADER;
    if ((uint32_t)flags >> JS_CLR_HAS_COMPONENT_SIZE_BIT)
        size += (uint64_t)(uint16_t)flags * (uint32_t)js_clr_word(self, object + JS_CLR_LENGTH_OFFSET) +
                1; /* the end counts */
    return flags ? size : 0;
}

/* The last of the places that begin nearest before the address, if it reaches that far. */
static const js_clr_place *place_at(const js_clr_naming *self, uint64_t address) {
    size_t before = js_count_up_to(self->places.items, self->places.count, address, address);
    const js_clr_place *place = before ? &self->places.items[before - 1] : NULL;
    return place && address - place->address < (place->size ? place->size : object_size(self, place->address))
               ? place
               : NULL;
}

/* Several fields may refer to one object. Take the one that made it where that is known, else the first name.
 */
static bool put_holder(js_clr_naming *self, const js_clr_place *last, js_buffer *name) {
    static const char empty_array[] = "System.Array.EmptyArray<";
    JS_AUTO_BUFFER best = {0};
    JS_AUTO_BUFFER other = {0};
    for (size_t i = last - self->places.items + 1;
         i-- > 0 && self->places.items[i].address == last->address;) {
        js_buffer_truncate(&other, 0);
        if (!js_clr_put_field(self, self->places.items[i].type, self->places.items[i].field, &other))
            continue;
        bool is_maker = js_text_starts_with(js_buffer_text(&other), empty_array);
        if (is_maker || !best.size || strcmp(js_buffer_text(&other), best.data) < 0) {
            js_buffer_truncate(&best, 0);
            js_buffer_put(&best, js_buffer_text(&other));
        }
        if (is_maker)
            break;
    }
    js_buffer_printf(name, "objectin(%s)", js_buffer_text(&best));
    return best.size > 0;
}

js_referent_kind js_clr_name_static(js_clr_naming *self, uint64_t address, js_buffer *name) {
    static const char *const wrappers[] = {[JS_CLR_BOX_SLOT] = "boxof(",
                                           [JS_CLR_INIT_FLAG] = "initflag(",
                                           [JS_CLR_BASES] = "staticsof(",
                                           [JS_CLR_THREAD_BASES] = "threadstaticsof("};
    const js_clr_place *place;
    while (!(place = place_at(self, address)) || place->kind == JS_CLR_HELD)
        if (!read_next_stage(self))
            break;
    if (!place)
        return JS_REFERENT_UNKNOWN;
    const char *wrapper = wrappers[place->kind];
    js_buffer_put(name, wrapper ? wrapper : "");
    bool is_named = place->kind == JS_CLR_HELD ? put_holder(self, place, name)
                    : place->field             ? js_clr_put_field(self, place->type, place->field, name)
                                   : js_clr_name_type(self, place->type, name) == JS_REFERENT_TYPE;
    js_buffer_put(name, wrapper ? ")" : "");
    int64_t offset =
        (int64_t)(address - place->address) - (place->kind == JS_CLR_BOX ? JS_CLR_OBJECT_HEADER : 0);
    if (offset)
        js_buffer_printf(name, "%c0x%" PRIx64, offset < 0 ? '-' : '+', offset < 0 ? -offset : offset);
    if (!is_named)
        return JS_REFERENT_UNKNOWN;
    return place->kind == JS_CLR_HELD ? JS_REFERENT_OBJECT
           : place->field             ? JS_REFERENT_STATIC
                                      : JS_REFERENT_HANDLE;
}

static uint32_t find_type_row(js_metadata *metadata, const char *type_namespace, const char *name) {
    for (uint32_t row = 1; row <= js_metadata_rows(metadata, JS_TABLE_TYPE_DEF); row++) {
        uint32_t token = js_token(JS_TABLE_TYPE_DEF, row);
        if (strcmp(js_metadata_string(metadata, token, JS_TYPE_NAME), name) == 0 &&
            strcmp(js_metadata_string(metadata, token, JS_TYPE_NAMESPACE), type_namespace) == 0)
            return row;
    }
    return 0;
}

uint64_t js_clr_corelib_static(js_clr_naming *self, const char *type_namespace, const char *type_name,
                               const char *field_name) {
    js_clr_read_modules(self);
    uint64_t module = self->modules.count ? self->modules.items[0] : 0, address = 0;
    js_assembly *corelib = module ? js_coreclr_assembly(self->clr, module, NULL) : NULL;
    if (!corelib)
        return 0;
    uint64_t type =
        js_clr_type_of_row(self, module, find_type_row(&corelib->metadata, type_namespace, type_name));
    size_t place_count = self->places.count;
    uint64_t base = type ? find_bases(self, module, type).numbers : 0;
    self->places.count = place_count;
    field_desc field;
    for (uint64_t i = 0; base && read_field(self, js_clr_class_of(self, type), i, &field); i++)
        if (field.is_static &&
            strcmp(js_metadata_string(&corelib->metadata, field.token, JS_FIELD_NAME), field_name) == 0)
            address = base + field.offset;
    return js_metadata_check(&corelib->metadata, NULL) ? address : 0;
}

/* From .NET 9, a type with thread statics has their two indexes before its other bases. */
static void add_thread_indexes(js_clr_naming *self, uint64_t module, uint64_t type) {
    (void)module;
    uint64_t indexes = js_clr_word(self, type + TABLE_AUXILIARY) - THREAD_INDEXES;
    if (js_clr_word(self, indexes + THREAD_INDEXES - BASES_SIZE + BASES_TYPE) != type)
        return;
    uint64_t class = js_clr_class_of(self, type);
    field_desc field;
    bool has_any = false;
    for (uint64_t i = 0; !has_any && read_field(self, class, i, &field); i++)
        has_any = field.is_thread_static;
    if (has_any) {
        uint64_t pair = js_clr_word(self, indexes);
        js_clr_map_address(self, &self->numbered_types, number_key(JS_CLR_THREAD_STATICS, (uint32_t)pair),
                           type);
        js_clr_map_address(self, &self->numbered_types, number_key(JS_CLR_GC_THREAD_STATICS, pair >> 32),
                           type);
    }
}

static void read_thread_indexes(js_clr_naming *self) {
    self->has_thread_indexes = true;
    if (self->layout.module_statics) {
        js_clr_read_type_ids(self, self->layout.domain_thread_static_ids,
                             number_key(JS_CLR_THREAD_STATICS, 0), &self->numbered_types);
        js_clr_read_type_ids(self, self->layout.domain_gc_thread_static_ids,
                             number_key(JS_CLR_GC_THREAD_STATICS, 0), &self->numbered_types);
    } else {
        js_clr_visit_types(self, false, add_thread_indexes);
        js_clr_visit_types(self, true, add_thread_indexes);
    }
}

uint64_t js_clr_numbered_type(js_clr_naming *self, uint64_t scope, uint32_t number) {
    if (scope > JS_CLR_GC_THREAD_STATICS)
        while (read_next_stage(self))
            continue;
    else if (!self->has_thread_indexes)
        read_thread_indexes(self);
    return (uintptr_t)js_map_get(&self->numbered_types, number_key(scope, number));
}

uint64_t js_clr_module_of_statics(js_clr_naming *self, uint64_t block) {
    if (!self->layout.module_statics)
        return 0;
    uint64_t module =
        js_clr_word(self, js_clr_word(self, block + BLOCK_ASSEMBLY) + self->clr->layout.assembly_module);
    return module && js_clr_word(self, module + self->layout.module_statics) == block ? module : 0;
}
