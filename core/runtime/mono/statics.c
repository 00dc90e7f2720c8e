#include "runtime/mono/statics.h"

#include "runtime/mono/memory.h"
#include "runtime/mono/names.h"
#include "runtime/mono/records.h"

enum { VTABLE_LIMIT = 1 << 22, FIELD_LIMIT = 1 << 16 };

/* The pointer to the block follows a vtable's last slot. */
static bool add_blocks(js_mono *mono, uint64_t domain, js_mono_statics *statics) {
    enum { ARRAY_LENGTH = 8 };
    const js_mono_layout *layout = &mono->layout;
    uint64_t array = js_mono_word(mono, domain + layout->domain.vtables), items = js_mono_word(mono, array);
    uint32_t count = JS_MIN(js_mono_u32(mono, array + ARRAY_LENGTH), (uint32_t)VTABLE_LIMIT);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t vtable = js_mono_word(mono, items + i * JS_MONO_WORD);
        uint64_t class = js_mono_class_of_vtable(mono, vtable);
        if (!class ||
            !js_mono_bits(&(js_peek){.target = mono->target}, vtable, layout->vtable.has_statics_bit, 1))
            continue;
        uint64_t slots = js_mono_u32(mono, class + layout->class.vtable_size);
        /* A class that is not an array keeps the block's size in place of an element's. */
        js_mono_static_block block = {
            js_mono_word(mono, vtable + layout->vtable.slots + slots * JS_MONO_WORD), class,
            js_mono_u32(mono, class + layout->class.element_size)};
        if (!js_vector_push(&statics->blocks, block))
            return false;
    }
    return true;
}

static int compare_blocks(const void *a, const void *b) {
    return JS_COMPARE(((const js_mono_static_block *)a)->start, ((const js_mono_static_block *)b)->start);
}

static int compare_address(const void *address, const void *item) {
    const js_mono_static_block *block = item;
    uint64_t sought = *(const uint64_t *)address;
    return sought < block->start ? -1 : sought - block->start >= block->size;
}

static bool has_place_in_block(js_mono *mono, uint64_t field) {
    enum { TYPE_ATTRIBUTES = 8, STATIC = 0x10, LITERAL = 0x40 };
    uint64_t type = js_mono_word(mono, field + mono->layout.field.type);
    return (js_mono_u32(mono, type + TYPE_ATTRIBUTES) & (STATIC | LITERAL)) == STATIC;
}

bool js_mono_name_field(js_mono *mono, uint64_t field, js_buffer *name) {
    uint64_t class = js_mono_word(mono, field + mono->layout.field.class);
    uint64_t distance = field - js_mono_word(mono, class + mono->layout.class.fields);
    if (!js_mono_is_class(mono, class) || distance % mono->layout.field.size ||
        distance / mono->layout.field.size > FIELD_LIMIT || !js_mono_name_class(mono, class, name, NULL))
        return false;
    js_buffer_put(name, ".");
    uint64_t text = js_mono_word(mono, field + mono->layout.field.name);
    return js_target_read_string(mono->target, text, JS_NAME_LIMIT, name, NULL);
}

bool js_mono_name_static(js_mono *mono, js_mono_statics *statics, uint64_t address, js_buffer *name) {
    const js_mono_layout *layout = &mono->layout;
    if (!statics->is_complete) {
        for (size_t i = 0; i < mono->domains.count; i++)
            name->failed |= !add_blocks(mono, mono->domains.items[i], statics);
        js_vector_sort(&statics->blocks, compare_blocks);
        statics->is_complete = true;
    }
    const js_mono_static_block *block =
        statics->blocks.count
            ? bsearch(&address, statics->blocks.items, statics->blocks.count, sizeof *block, compare_address)
            : NULL;
    if (!block)
        return false;

    /* The count of fields is in a different place for each kind of class, but each field names its class. */
    uint64_t field = js_mono_word(mono, block->class + layout->class.fields), nearest = 0;
    uint32_t least = block->size;
    for (unsigned i = 0; i < FIELD_LIMIT && js_mono_word(mono, field + layout->field.class) == block->class;
         i++, field += layout->field.size) {
        uint32_t offset = js_mono_u32(mono, field + layout->field.offset),
                 into = address - block->start - offset;
        if (offset < block->size && into < least && has_place_in_block(mono, field)) {
            nearest = field;
            least = into;
        }
    }
    if (!nearest || !js_mono_name_field(mono, nearest, name))
        return false;
    if (least)
        js_buffer_printf(name, "+0x%" PRIx32, least);
    return true;
}
