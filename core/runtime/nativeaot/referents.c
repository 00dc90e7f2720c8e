/* What the addresses in NativeAOT code stand for. Types and strings can be told from their contents; helpers,
 * statics and the rest only from symbols. */
#include "runtime/nativeaot/nativeaot.h"
#include "support/search.h"
#include "support/text.h"
#include "target/demangle.h"

enum { WORD = 8 };

/* A frozen object's address is that of its MethodTable pointer, after a header word. */
static void list_frozen(js_aot *aot) {
    aot->has_frozen = true;
    uint64_t start = aot->sections[JS_AOT_FROZEN_OBJECTS].start;
    uint64_t size = JS_MIN(aot->sections[JS_AOT_FROZEN_OBJECTS].size, js_aot_initial_bytes(aot, start).size);
    for (uint64_t address = start + WORD, table;
         address - start < size && (table = js_aot_pointer(aot, address));) {
        js_clr_shape shape =
            js_clr_shape_from(table, js_aot_u32(aot, table), js_aot_u32(aot, table + sizeof(uint32_t)));
        uint64_t object_size = js_clr_object_size(&shape, js_aot_u32(aot, address + JS_CLR_LENGTH_OFFSET));
        js_address_range object = {address, address + JS_MAX(object_size, (uint64_t)JS_CLR_SMALLEST_OBJECT)};
        if (!js_vector_push(&aot->frozen, object))
            return;
        address = object.end;
    }
}

static js_referent_kind name_string(js_aot *aot, uint64_t object, js_buffer *name) {
    js_cursor cursor = js_cursor_at(js_aot_initial_bytes(aot, object), JS_CLR_LENGTH_OFFSET);
    uint64_t length = js_cursor_u32(&cursor);
    js_bytes units = js_cursor_take(&cursor, length * sizeof(uint16_t));
    if (cursor.failed)
        return JS_REFERENT_UNKNOWN;
    js_referent_quote(name, units.data, length);
    return JS_REFERENT_STRING;
}

static js_referent_kind name_object(js_aot *aot, uint64_t object, js_buffer *name) {
    uint64_t table = js_aot_pointer(aot, object);
    if (js_aot_is_string_type(aot, table))
        return name_string(aot, object, name);
    JS_AUTO_BUFFER type = {0};
    if (js_aot_name_table(aot, table, &type) && strcmp(type.data, "System.RuntimeType") == 0) {
        js_buffer_put(name, "typeof(");
        bool is_named = js_aot_name_table(aot, js_aot_pointer(aot, object + WORD), name);
        js_buffer_put(name, ")");
        return is_named ? JS_REFERENT_OBJECT : JS_REFERENT_UNKNOWN;
    }
    const js_aot_symbol *symbol = js_aot_symbol_at(aot, object);
    if (!symbol || symbol->address != object)
        return JS_REFERENT_UNKNOWN;
    js_buffer_put(name, symbol->name);
    return JS_REFERENT_OBJECT;
}

static js_referent_kind name_frozen(js_aot *aot, uint64_t address, js_buffer *name) {
    if (!aot->has_frozen)
        list_frozen(aot);
    size_t count = js_count_up_to(aot->frozen.items, aot->frozen.count, start, address);
    if (!count || address >= aot->frozen.items[count - 1].end)
        return JS_REFERENT_UNKNOWN;
    js_referent_kind kind = name_object(aot, aot->frozen.items[count - 1].start, name);
    js_referent_put_offset(name, address - aot->frozen.items[count - 1].start);
    return kind;
}

static void put_of_type(js_aot *aot, const char *word, const char *mangled, js_buffer *name) {
    js_buffer_printf(name, "%s(", word);
    js_aot_demangle_type(js_aot_demangler_of(aot), mangled, name);
    js_buffer_put(name, ")");
}

static const char plain_statics[] = "__NONGCSTATICS";

/* The word before a type's statics points to its class constructor until that has run, if it has one. Types
 * whose statics take no room share their address, so it is the constructor's symbol that tells whose they
 * are. Gives the mangled type, or NULL. */
static const char *constructed_type(js_aot *aot, uint64_t statics) {
    static const char constructor[] = "___cctor";
    if (!js_aot_has_symbols(aot))
        return NULL;
    const js_aot_symbol *symbol = js_aot_symbol_at(aot, statics),
                        *end = aot->symbols.items + aot->symbols.count;
    const js_aot_symbol *target = symbol && symbol->address == statics
                                      ? js_aot_symbol_at(aot, js_aot_pointer(aot, statics - WORD))
                                      : NULL;
    for (; target && symbol < end && symbol->address == statics; symbol++) {
        const char *type = js_text_after(symbol->name, plain_statics);
        const char *found = type ? strstr(target->name, type) : NULL;
        if (found && strcmp(found + strlen(type), constructor) == 0)
            return type;
    }
    return NULL;
}

/* One type's statics can be where the next one's flag is. Code takes the address of the first, and reads the
 * second. */
static js_referent_kind name_constructed(js_aot *aot, js_use use, uint64_t address, js_buffer *name) {
    const char *owner = constructed_type(aot, address), *next = constructed_type(aot, address + WORD);
    bool is_flag = next && !(owner && use == JS_USE_VALUE);
    if (!is_flag && !owner)
        return JS_REFERENT_UNKNOWN;
    put_of_type(aot, is_flag ? "initflag" : "staticsof", is_flag ? next : owner, name);
    return is_flag ? JS_REFERENT_HANDLE : JS_REFERENT_STATIC;
}

static js_referent_kind name_by_symbol(js_aot *aot, const js_aot_symbol *symbol, js_buffer *name) {
    static const struct {
        const char *prefix, *word;
        js_referent_kind kind;
    } forms[] = {
        {plain_statics, "staticsof", JS_REFERENT_STATIC},
        {"__GCSTATICS", "gcstaticsof", JS_REFERENT_STATIC},
        {"__TypeThreadStaticIndex", "threadstaticsof", JS_REFERENT_HANDLE},
    };
    for (size_t i = 0; i < JS_COUNT(forms); i++) {
        const char *type = js_text_after(symbol->name, forms[i].prefix);
        if (type) {
            put_of_type(aot, forms[i].word, type, name);
            return forms[i].kind;
        }
    }
    if (js_aot_symbol_type(symbol->name) && js_aot_name_table(aot, symbol->address, name))
        return JS_REFERENT_TYPE;
    js_put_symbol(aot->target, name, symbol->name);
    const js_image_segment *segment = js_module_segment(&aot->image, symbol->address);
    return segment && segment->is_executable ? JS_REFERENT_HELPER : JS_REFERENT_HANDLE;
}

static js_referent_kind name_address(js_namer *namer, js_use use, uint64_t address, js_buffer *name) {
    js_aot *aot = js_aot_of(namer->runtime);
    const js_image_segment *segment = js_module_segment(&aot->image, address);
    if (!segment || (segment->is_executable && js_runtime_method_at(aot->runtime, address, NULL)))
        return JS_REFERENT_UNKNOWN;
    if (address - aot->sections[JS_AOT_FROZEN_OBJECTS].start < aot->sections[JS_AOT_FROZEN_OBJECTS].size)
        return name_frozen(aot, address, name);
    if (segment->is_writable && js_aot_name_table(aot, address, name))
        return JS_REFERENT_TYPE;
    js_referent_kind kind =
        segment->is_writable ? name_constructed(aot, use, address, name) : JS_REFERENT_UNKNOWN;
    if (kind != JS_REFERENT_UNKNOWN)
        return kind;
    const js_aot_symbol *symbol = js_aot_symbol_at(aot, address);
    if (!symbol)
        return JS_REFERENT_UNKNOWN;
    kind = name_by_symbol(aot, symbol, name);
    js_referent_put_offset(name, address - symbol->address);
    return kind;
}

/* Whatever the code loads from read-only memory is a constant, but for the GS cookie, which is zero until the
 * runtime draws it. */
static bool owns_data(js_namer *namer, js_method *method, uint64_t address) {
    (void)method;
    const js_module_image *image = &js_aot_of(namer->runtime)->image;
    const js_image_segment *segment = js_module_segment(image, address);
    js_bytes stored = js_module_bytes(image, address);
    return segment && !segment->is_writable && (stored.size < WORD || js_le64(stored.data));
}

const js_referent_ops js_aot_referents = {
    .name = name_address, .owns_data = owns_data, .is_position_independent = true};
