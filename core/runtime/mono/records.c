#include "runtime/mono/records.h"

#include "format/names.h"
#include "runtime/mono/memory.h"

enum { TYPE_ATTRIBUTES = 8, TYPE_SIZE = 16 };

unsigned js_mono_type_element(const js_mono *mono, uint64_t type) {
    return js_mono_bits(&(js_peek){.target = mono->target}, type, mono->layout.type.element_bits, 8);
}

bool js_mono_type_is_by_reference(const js_mono *mono, uint64_t type) {
    return js_mono_bits(&(js_peek){.target = mono->target}, type, mono->layout.type.by_reference_bit, 1);
}

uint32_t js_mono_field_attributes(const js_mono *mono, uint64_t field) {
    return js_mono_u32(mono, js_mono_word(mono, field + mono->layout.field.type) + TYPE_ATTRIBUTES);
}

uint64_t js_mono_domain_vtables(const js_mono *mono, uint64_t domain, uint32_t *count) {
    enum { ARRAY_COUNT = 8 };
    uint64_t array = js_mono_word(mono, domain + mono->layout.domain.vtables);
    *count = js_mono_u32(mono, array + ARRAY_COUNT);
    return js_mono_word(mono, array);
}

bool js_mono_is_domain(const js_mono *mono, uint64_t address) {
    for (size_t i = 0; i < mono->domains.count; i++)
        if (mono->domains.items[i] == address)
            return true;
    return false;
}

bool js_mono_is_image(const js_mono *mono, uint64_t address) {
    enum { GUID_TEXT_LENGTH = 36 };
    return js_mono_is_pointer(address) &&
           js_mono_has_text(mono, js_mono_word(mono, address + mono->layout.image.guid), GUID_TEXT_LENGTH) &&
           js_mono_has_name(mono, js_mono_word(mono, address + mono->layout.image.path));
}

/* A class holds its type twice over: by reference, and then by value. */
bool js_mono_is_class(const js_mono *mono, uint64_t address) {
    const js_mono_layout *layout = &mono->layout;
    uint64_t by_value = address + layout->class.type, by_reference = by_value - TYPE_SIZE;
    if (!js_mono_is_pointer(address))
        return false;
    uint64_t data = js_mono_word(mono, by_value);
    return js_mono_is_pointer(data) && data == js_mono_word(mono, by_reference) &&
           js_mono_type_element(mono, by_value) &&
           js_mono_type_element(mono, by_value) == js_mono_type_element(mono, by_reference) &&
           js_mono_type_is_by_reference(mono, by_reference) &&
           !js_mono_type_is_by_reference(mono, by_value) &&
           js_mono_is_pointer(js_mono_word(mono, address + layout->class.image));
}

bool js_mono_is_method(const js_mono *mono, uint64_t address) {
    const js_mono_layout *layout = &mono->layout;
    uint32_t token = js_mono_u32(mono, address + layout->method.token);
    return js_mono_is_pointer(address) && (!token || js_token_table(token) == JS_TABLE_METHOD_DEF) &&
           js_mono_is_class(mono, js_mono_word(mono, address + layout->method.class)) &&
           js_mono_has_name(mono, js_mono_word(mono, address + layout->method.name));
}

uint64_t js_mono_class_of_vtable(const js_mono *mono, uint64_t address) {
    if (!js_mono_is_pointer(address) ||
        !js_mono_is_domain(mono, js_mono_word(mono, address + mono->layout.vtable.domain)))
        return 0;
    uint64_t class = js_mono_word(mono, address + mono->layout.vtable.class);
    return js_mono_is_class(mono, class) ? class : 0;
}

bool js_mono_read_object(const js_mono *mono, uint64_t address, js_mono_object *object) {
    enum { PINNED = 2, CEMENTED = 4 }; /* what SGen sets in the pointer to the vtable while it collects */
    const js_mono_layout *layout = &mono->layout;
    uint64_t class =
        js_mono_class_of_vtable(mono, js_mono_word(mono, address) & ~(uint64_t)(PINNED | CEMENTED));
    if (!class)
        return false;
    unsigned element = js_mono_type_element(mono, class + layout->class.type);
    *object = (js_mono_object){.start = address,
                               .size = js_mono_u32(mono, class + layout->class.instance_size),
                               .class = class,
                               .is_string = element == JS_ELEMENT_STRING,
                               .is_array = element == JS_ELEMENT_VECTOR || element == JS_ELEMENT_ARRAY};
    if (object->is_string) {
        object->length = js_mono_u32(mono, address + JS_MONO_STRING_LENGTH);
        object->size = JS_MONO_STRING_TEXT + (object->length + 1) * sizeof(uint16_t);
    } else if (object->is_array) {
        object->length = js_mono_u32(mono, address + JS_MONO_ARRAY_LENGTH);
        object->size =
            JS_MONO_ARRAY_ITEMS + object->length * js_mono_u32(mono, class + layout->class.element_size);
    }
    return object->size >= JS_MONO_OBJECT_HEADER && object->length <= INT32_MAX;
}
