#include "runtime/mono/statics.h"

#include "runtime/mono/memory.h"
#include "runtime/mono/names.h"
#include "runtime/mono/records.h"
#include "runtime/referents.h"
#include "support/search.h"

enum { VTABLE_LIMIT = 1 << 22, FIELD_LIMIT = 1 << 16 };

/* The pointer to the block follows a vtable's last slot. */
static bool add_blocks(js_mono *mono, uint64_t domain, js_mono_statics *statics) {
    const js_mono_layout *layout = &mono->layout;
    uint32_t count;
    uint64_t items = js_mono_domain_vtables(mono, domain, &count);
    for (uint64_t i = 0; i < count && i < VTABLE_LIMIT; i++) {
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

static void find_blocks(js_mono *mono, js_mono_statics *statics, js_buffer *name) {
    if (statics->is_complete)
        return;
    for (size_t i = 0; i < mono->domains.count; i++)
        name->failed |= !add_blocks(mono, mono->domains.items[i], statics);
    js_vector_sort(&statics->blocks, compare_blocks);
    statics->is_complete = true;
}

/* The field that starts last at or before `address`, or 0. The count of fields is in a different place for
 * each kind of class, but each field names its class. */
static uint64_t field_at(js_mono *mono, const js_mono_static_block *block, uint64_t address, uint32_t *into) {
    const js_mono_layout *layout = &mono->layout;
    uint64_t field = js_mono_word(mono, block->class + layout->class.fields), nearest = 0;
    *into = block->size;
    for (unsigned i = 0; i < FIELD_LIMIT && js_mono_word(mono, field + layout->field.class) == block->class;
         i++, field += layout->field.size) {
        uint32_t offset = js_mono_u32(mono, field + layout->field.offset);
        uint32_t distance = address - block->start - offset;
        if (offset < block->size && distance < *into &&
            (js_mono_field_attributes(mono, field) & (JS_MONO_FIELD_STATIC | JS_MONO_FIELD_LITERAL)) ==
                JS_MONO_FIELD_STATIC) {
            nearest = field;
            *into = distance;
        }
    }
    return nearest;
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
    find_blocks(mono, statics, name);
    size_t begun = js_count_up_to(statics->blocks.items, statics->blocks.count, start, address);
    const js_mono_static_block *block = begun ? &statics->blocks.items[begun - 1] : NULL;
    uint32_t into;
    uint64_t field =
        block && address - block->start < block->size ? field_at(mono, block, address, &into) : 0;
    if (!field || !js_mono_name_field(mono, field, name))
        return false;
    js_referent_put_offset(name, into);
    return true;
}

/* Of several holders the first by name counts, since their addresses differ from run to run. */
bool js_mono_name_holder(js_mono *mono, js_mono_statics *statics, uint64_t pointer, js_buffer *name) {
    find_blocks(mono, statics, name);
    JS_AUTO_BUFFER first = {0};
    for (size_t i = 0; i < statics->blocks.count; i++) {
        const js_mono_static_block *block = &statics->blocks.items[i];
        for (uint64_t slot = block->start; slot < block->start + JS_MIN(block->size, (uint32_t)FIELD_LIMIT);
             slot += JS_MONO_WORD) {
            uint32_t into;
            uint64_t field = js_mono_word(mono, slot) == pointer ? field_at(mono, block, slot, &into) : 0;
            JS_AUTO_BUFFER holder = {0};
            if (field && (js_mono_field_attributes(mono, field) & JS_MONO_FIELD_READ_ONLY) &&
                js_mono_name_field(mono, field, &holder) &&
                (!first.size || strcmp(holder.data, first.data) < 0)) {
                js_buffer_truncate(&first, 0);
                js_buffer_put(&first, holder.data);
            }
        }
    }
    js_buffer_put(name, js_buffer_text(&first));
    return first.size;
}
