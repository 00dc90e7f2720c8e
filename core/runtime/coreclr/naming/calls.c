/* Finding the method behind a precode, a cell or a stub. The answer must not depend on how far the runtime
 * has got with that method: whether it is compiled, counted or promoted, or how a call site was last
 * resolved. */
#include "runtime/coreclr/naming/naming.h"

#include "runtime/coreclr/async.h"
#include "runtime/coreclr/cpu.h"

enum { FIXUP_METHOD = 8, RETURN_BUFFER_METHOD = 8 };
enum {
    DISPATCH_STEP_LIMIT = 32,
    SHUFFLE_LIMIT = 256,
    R11 = 11, /* on both CPUs */
    STUB_DATA_WORDS = 6,
    TOKEN_TYPE_SHIFT = 32,
    PINVOKE_WORDS = 8
};
enum { IMPL_MAP_METHOD = 1, IMPL_MAP_NAME };
enum { METHOD_STATIC = 0x10, METHOD_VIRTUAL = 0x40, CATEGORY_MASK = 0xf0000, CATEGORY_INTERFACE = 0xc0000 };

static bool decode_at(const js_clr_naming *self, uint64_t address, js_instruction *instruction) {
    uint8_t bytes[JS_INSTRUCTION_LIMIT];
    size_t size = js_target_read_some(self->namer->target, address, bytes, sizeof bytes);
    return js_decode(self->namer->decoder, (js_bytes){bytes, size}, address, instruction);
}

static uint64_t method_at(js_clr_naming *self, uint64_t place) {
    js_coreclr_method_desc desc;
    return js_coreclr_read_method_desc(self->clr, js_clr_word(self, place), &desc, NULL) ? desc.address : 0;
}

/* A precode loads the MethodDesc, or a record that has it. */
uint64_t js_clr_precode_method(js_clr_naming *self, uint64_t address) {
    js_clr_precode precode;
    if (!self->clr->cpu->find_precode(self->namer->target, address, &precode) || precode.start != address)
        return 0;
    uint64_t method = method_at(self, precode.cell);
    return method ? method : method_at(self, js_clr_word(self, precode.cell) + RETURN_BUFFER_METHOD);
}

/* A precode's data is at the same place in the page after it, and the runtime's pages have 16 KB unless the
 * kernel's are larger. A fixup precode begins by jumping through the word before its MethodDesc. */
js_referent_kind js_clr_name_precode_cell(js_clr_naming *self, uint64_t cell, js_buffer *name) {
    enum { PAGE = 16 << 10, LARGE_PAGE = 64 << 10 };
    uint64_t method = method_at(self, cell + FIXUP_METHOD);
    if (!method || (js_clr_precode_method(self, cell - PAGE) != method &&
                    js_clr_precode_method(self, cell - LARGE_PAGE) != method))
        return JS_REFERENT_UNKNOWN;
    return js_clr_name_callee(
        self, method, js_runtime_method_at(self->namer->runtime, js_clr_word(self, cell), NULL), name);
}

js_referent_kind js_clr_name_code(js_clr_naming *self, uint64_t address, js_buffer *name) {
    js_coreclr_section section;
    if (!js_coreclr_section_at(self->clr, address, &section, NULL))
        return JS_REFERENT_UNKNOWN;
    uint64_t desc = js_clr_precode_method(self, address);
    if (desc)
        return js_clr_name_callee(self, desc, NULL, name);
    js_method *method = js_runtime_method_at(self->namer->runtime, address, NULL);
    if (!method || method->code.is_stub)
        return method || (section.flags & JS_SECTION_STUBS) ? js_namer_follow(self->namer, address, name)
                                                            : JS_REFERENT_UNKNOWN;
    bool is_entry = method->code.start == address && method->code.handle;
    return is_entry ? js_clr_name_callee(self, method->code.handle, method, name) : JS_REFERENT_UNKNOWN;
}

/* Before .NET 11, an interface's slots are its virtual instance methods, in the order of their definitions.
 */
static uint32_t nth_virtual_method(js_metadata *metadata, uint32_t type, uint32_t slot) {
    js_rows rows = js_metadata_list(metadata, type, JS_TYPE_DEF_METHODS);
    for (uint32_t position = rows.first; position < rows.end; position++) {
        uint32_t method = js_metadata_list_item(metadata, JS_TABLE_METHOD_DEF, position);
        uint32_t flags = js_metadata_get(metadata, method, JS_METHOD_FLAGS);
        if ((flags & (METHOD_VIRTUAL | METHOD_STATIC)) == METHOD_VIRTUAL && slot-- == 0)
            return method;
    }
    js_metadata_check(metadata, NULL);
    return 0;
}

bool js_clr_put_slot(js_clr_naming *self, uint64_t interface, uint32_t slot, js_type_arguments arguments,
                     js_buffer *name) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    js_generics generics = {.type = arguments};
    uint32_t type;
    bool is_interface = (js_clr_word(self, interface) & CATEGORY_MASK) == CATEGORY_INTERFACE;
    js_metadata *metadata = js_clr_metadata_of_type(self, interface, &type);
    if (!metadata || !is_interface ||
        (!arguments.count && !js_coreclr_type_arguments(self->clr, interface, &arena, &generics.type, NULL)))
        return false;
    js_coreclr_method_desc desc = {0};
    if (self->clr->layout.major < 11)
        desc.token = nth_virtual_method(metadata, type, slot);
    else
        js_coreclr_method_in_slot(self->clr, js_clr_class_of(self, interface), slot, &desc);
    if (!desc.token || !js_name_member(metadata, desc.token, &generics, name, NULL) ||
        !js_name_parameters(metadata, desc.token, &generics, name, NULL))
        return false;
    js_buffer_put(name, js_coreclr_async_flags(self->clr, &desc) & JS_ASYNC_VARIANT ? " async" : "");
    return true;
}

static bool is_token(js_clr_naming *self, uint64_t value, uint64_t *interface, uint32_t *slot) {
    *interface = (uintptr_t)js_map_get(&self->interfaces, value >> TOKEN_TYPE_SHIFT);
    *slot = (uint32_t)value;
    return *interface && *slot <= UINT16_MAX && !js_target_mapping_at(self->namer->target, value);
}

/* A lookup stub and a resolve stub load their token before they branch, or on arm64 point to the data that
 * has it. A dispatch stub has none, but its branch leads to a resolve stub. */
static bool find_token(js_clr_naming *self, uint64_t address, uint64_t *interface, uint32_t *slot) {
    js_instruction instruction;
    uint64_t loaded = 0;
    for (int step = 0; step < DISPATCH_STEP_LIMIT && decode_at(self, address, &instruction); step++) {
        const js_operand *source = js_instruction_source(&instruction),
                         *target = js_instruction_target(&instruction);
        address += instruction.size;
        if (instruction.flow == JS_FLOW_BRANCH || instruction.flow == JS_FLOW_JUMP) {
            address = target->kind == JS_OPERAND_TARGET ? (uint64_t)target->value : loaded;
        } else if (source && source->kind == JS_OPERAND_TARGET) {
            for (uint64_t i = 0; i < STUB_DATA_WORDS; i++)
                if (is_token(self, js_clr_word(self, source->value + i * JS_CLR_WORD), interface, slot))
                    return true;
        } else if (source && (source->is_relative || source->field_size == JS_CLR_WORD)) {
            loaded = source->is_relative ? js_clr_word(self, source->value) : (uint64_t)source->value;
            if (is_token(self, loaded, interface, slot))
                return true;
        }
    }
    return false;
}

js_referent_kind js_clr_name_dispatch_cell(js_clr_naming *self, uint64_t cell, js_buffer *name) {
    uint64_t stub = js_clr_word(self, cell), block, interface;
    js_coreclr_section section;
    if (!js_coreclr_section_at(self->clr, stub, &section, NULL) || !(section.flags & JS_SECTION_CODE_HEAP) ||
        !js_coreclr_block_at(self->clr, &section, stub, &block, NULL) ||
        js_clr_word(self, block - JS_CLR_WORD) >= JS_STUB_KIND_LIMIT)
        return JS_REFERENT_UNKNOWN;
    if (!self->has_interfaces)
        js_clr_read_type_ids(self, self->layout.domain_interface_ids, 0, &self->interfaces);
    self->has_interfaces = true;
    uint32_t slot;
    bool is_named = find_token(self, stub, &interface, &slot) &&
                    js_clr_put_slot(self, interface, slot, (js_type_arguments){0}, name);
    return is_named ? JS_REFERENT_METHOD : JS_REFERENT_UNKNOWN;
}

js_referent_kind js_clr_name_shuffle(js_clr_naming *self, uint64_t address, js_buffer *name) {
    const js_mapping *mapping = js_target_mapping_at(self->namer->target, address);
    if (!mapping || (mapping->flags && !(mapping->flags & JS_MAP_EXECUTE)))
        return JS_REFERENT_UNKNOWN;
    js_instruction step = {.address = address};
    bool keeps_delegate = false;
    /* It keeps the delegate in r11, and ends by jumping to the delegate's method. */
    for (int count = 0; step.flow == JS_FLOW_NEXT; count++) {
        if (count == SHUFFLE_LIMIT || !decode_at(self, step.address + step.size, &step) ||
            (step.flow == JS_FLOW_NEXT &&
             !(step.traits & (JS_IS_MOVE | JS_IS_ADD | JS_IS_NOP | JS_IS_SINGLE | JS_IS_DOUBLE))))
            return JS_REFERENT_UNKNOWN;
        keeps_delegate |= (step.traits & (JS_IS_MOVE | JS_IS_ADD)) &&
                          js_decoder_register(self->namer->decoder, step.operands[0].base) == R11;
    }
    if (step.flow != JS_FLOW_JUMP || !keeps_delegate || !step.operands[0].base)
        return JS_REFERENT_UNKNOWN;
    js_buffer_put(name, "delegate shuffle thunk");
    return JS_REFERENT_HELPER;
}

js_referent_kind js_clr_name_import(js_clr_naming *self, uint64_t address, js_buffer *name) {
    js_coreclr_method_desc desc;
    bool is_import = js_clr_is_method(self, address, &desc) && desc.classification == JS_METHOD_PINVOKE;
    js_assembly *assembly = is_import ? js_coreclr_assembly(self->clr, desc.module, NULL) : NULL;
    if (!assembly)
        return JS_REFERENT_UNKNOWN;
    js_metadata *metadata = &assembly->metadata;
    js_rows rows = js_metadata_find(metadata, JS_TABLE_IMPL_MAP, IMPL_MAP_METHOD, desc.token);
    uint32_t row = rows.first < rows.end ? rows.first : 0;
    js_buffer_put(name, js_metadata_string(metadata, js_token(JS_TABLE_IMPL_MAP, row), IMPL_MAP_NAME));
    return js_metadata_check(metadata, NULL) ? JS_REFERENT_NATIVE : JS_REFERENT_UNKNOWN;
}

js_referent_kind js_clr_name_slot(js_clr_naming *self, uint64_t slot, js_buffer *name) {
    /* A P/Invoke's target is in its MethodDesc, or on .NET 8 elsewhere, and is a precode until it is bound.
     */
    js_coreclr_method_desc desc;
    uint64_t target = js_clr_word(self, slot), owner = js_clr_precode_method(self, target);
    for (uint64_t words = 1; !owner && words < PINVOKE_WORDS; words++)
        if (js_clr_is_method(self, slot - JS_CLR_WORD * words, &desc))
            owner = desc.address;
    js_referent_kind kind = js_clr_name_import(self, owner, name);
    return kind == JS_REFERENT_UNKNOWN ? js_namer_forward(self->namer, JS_USE_CALL, target, name) : kind;
}
