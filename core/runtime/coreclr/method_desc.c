/* Reading and naming a MethodDesc. */
#include "runtime/coreclr/async.h"

#include "runtime/coreclr/method_table.h"
#include "support/chain.h"

enum { DESC_TOKEN = 0, DESC_CHUNK_INDEX = 2, DESC_SLOT = 4, DESC_FLAGS = 6, DESC_ALIGNMENT = 8 };
enum { CHUNK_TABLE = 0, CHUNK_NEXT = 8, CHUNK_LAST_INDEX = 16, CHUNK_TOKEN = 18, CHUNK_SIZE = 24 };
enum { TOKEN_BITS = 12, TOKEN_MASK = 0xfff, UNBOXING_STUB = 0x4000, TIERED = 0x8000, CLASS_MASK = 7 };

bool js_coreclr_read_method_desc(js_coreclr *clr, uint64_t address, js_coreclr_method_desc *desc,
                                 js_error *error) {
    js_peek peek = {.target = clr->target};
    uint16_t token_and_flags = js_peek_u16(&peek, address + DESC_TOKEN);
    uint8_t index = js_peek_u8(&peek, address + DESC_CHUNK_INDEX);
    uint64_t chunk = address - CHUNK_SIZE - (uint64_t)DESC_ALIGNMENT * index;
    uint32_t row =
        (js_peek_u16(&peek, chunk + CHUNK_TOKEN) & TOKEN_MASK) << TOKEN_BITS | (token_and_flags & TOKEN_MASK);
    *desc = (js_coreclr_method_desc){
        .address = address,
        .method_table = js_peek_u64(&peek, chunk + CHUNK_TABLE),
        .token = js_token(JS_TABLE_METHOD_DEF, row),
        .slot = js_peek_u16(&peek, address + DESC_SLOT),
        .classification = js_peek_u16(&peek, address + DESC_FLAGS) & CLASS_MASK,
        .is_tiered = token_and_flags & TIERED,
        .is_unboxing_stub = token_and_flags & UNBOXING_STUB,
    };
    bool is_in_chunk = index <= js_peek_u8(&peek, chunk + CHUNK_LAST_INDEX);
    desc->module = js_coreclr_type_module(clr, &peek, desc->method_table);
    return js_peek_check(&peek, "a MethodDesc", error) &&
           ((address % DESC_ALIGNMENT == 0 && is_in_chunk &&
             js_coreclr_is_method_table(clr, desc->method_table)) ||
            js_fail(error, JS_CORRUPT, "0x%" PRIx64 " is not a MethodDesc", address));
}

static bool name_dynamic(js_coreclr *clr, const js_coreclr_method_desc *desc, js_buffer *name,
                         js_error *error) {
    uint64_t text;
    size_t start = name->size;
    if (!js_target_read_u64(clr->target, desc->address + clr->layout.method_dynamic_name, &text, error) ||
        !js_target_read_string(clr->target, text, JS_NAME_LIMIT, name, error))
        return false;
    js_buffer_put(name, name->size == start ? "[dynamic method]" : "");
    return true;
}

/* An array's methods have no metadata. They follow its virtual ones, in a fixed order. */
static bool name_array_method(js_coreclr *clr, const js_coreclr_method_desc *desc, js_buffer *name,
                              js_error *error) {
    static const char *const accessors[] = {"Get", "Set", "Address"};
    js_peek peek = {.target = clr->target};
    unsigned index =
        desc->slot - (unsigned)js_peek_u16(&peek, desc->method_table + JS_CLR_TABLE_VIRTUAL_COUNT);
    if (!js_coreclr_type_name(clr, desc->method_table, name, error))
        return false;
    js_buffer_printf(name, ".%s", index < JS_COUNT(accessors) ? accessors[index] : ".ctor");
    return true;
}

static bool read_generics(js_coreclr *clr, const js_coreclr_method_desc *desc, js_arena *arena,
                          js_generics *generics, js_error *error) {
    js_peek peek = {.target = clr->target};
    bool is_instantiated = desc->classification == JS_METHOD_INSTANTIATED;
    uint64_t handles = is_instantiated ? js_peek_u64(&peek, desc->address + clr->layout.method_arguments) : 0;
    size_t count = handles ? js_peek_u16(&peek, desc->address + clr->layout.method_argument_count) : 0;
    return js_peek_check(&peek, "a generic method", error) &&
           js_coreclr_type_arguments(clr, desc->method_table, arena, &generics->type, error) &&
           js_coreclr_spell_types(clr, handles, count, arena, &generics->method, error);
}

/* They come after the MethodDesc's optional parts. */
uint32_t js_coreclr_async_flags(js_coreclr *clr, const js_coreclr_method_desc *desc) {
    enum { HAS_ASYNC_DATA = 0x40 };
    static const struct {
        uint16_t flag;
        const char *type;
    } optional[] = {{0x8, "NonVtableSlot"}, {0x10, "MethodImpl"}, {0x20, "NativeCodeSlot"}};
    js_peek peek = {.target = clr->target};
    uint16_t flags = clr->layout.major >= 11 ? js_peek_u16(&peek, desc->address + DESC_FLAGS) : 0, size = 0;
    const char *type =
        desc->classification == JS_METHOD_INSTANTIATED ? "InstantiatedMethodDesc" : "MethodDesc";
    if (!(flags & HAS_ASYNC_DATA) ||
        !js_coreclr_descriptor_offset(&clr->layout, type, JS_DESCRIPTOR_SIZE, &size))
        return 0;
    uint64_t data = desc->address + size;
    for (size_t i = 0; i < JS_COUNT(optional); i++)
        if ((flags & optional[i].flag) &&
            js_coreclr_descriptor_offset(&clr->layout, optional[i].type, JS_DESCRIPTOR_SIZE, &size))
            data += size;
    return js_peek_u32(&peek, data);
}

/* MethodDescs differ in size, but each begins with its own place in the chunk. */
bool js_coreclr_method_in_slot(js_coreclr *clr, uint64_t class, uint32_t slot, js_coreclr_method_desc *desc) {
    js_peek peek = {.target = clr->target};
    uint16_t chunks;
    if (!js_coreclr_descriptor_offset(&clr->layout, "EEClass", "MethodDescChunk", &chunks))
        return false;
    js_chain chain = {0};
    for (uint64_t chunk = js_peek_u64(&peek, class + chunks); chunk && !js_chain_repeats(&chain, chunk);
         chunk = js_peek_u64(&peek, chunk + CHUNK_NEXT))
        for (uint64_t index = 0, last = js_peek_u8(&peek, chunk + CHUNK_LAST_INDEX); index <= last; index++) {
            uint64_t address = chunk + CHUNK_SIZE + DESC_ALIGNMENT * index;
            if (js_peek_u8(&peek, address + DESC_CHUNK_INDEX) == index &&
                js_peek_u16(&peek, address + DESC_SLOT) == slot &&
                !js_target_mapping_at(clr->target, js_peek_u64(&peek, address)))
                return js_coreclr_read_method_desc(clr, address, desc, NULL);
        }
    return false;
}

static bool name_with_signature(js_coreclr *clr, const js_coreclr_method_desc *desc, js_metadata *metadata,
                                const js_generics *generics, js_buffer *name, js_buffer *signature,
                                js_error *error) {
    size_t name_end;
    if (!js_name_method(metadata, desc->token, generics, name, &name_end, error))
        return false;
    if (signature != name) {
        js_buffer_put(signature, name->data + name_end);
        js_buffer_truncate(name, name_end);
    }
    js_buffer_put(signature, js_coreclr_async_flags(clr, desc) & JS_ASYNC_VARIANT ? " async" : "");
    return js_buffer_check(signature, error);
}

bool js_coreclr_method_name(js_coreclr *clr, const js_coreclr_method_desc *desc, js_buffer *name,
                            js_buffer *signature, js_error *error) {
    if (desc->classification == JS_METHOD_DYNAMIC)
        return name_dynamic(clr, desc, name, error) && js_buffer_check(name, error);
    if (desc->classification == JS_METHOD_ARRAY)
        return name_array_method(clr, desc, name, error) && js_buffer_check(name, error);
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    js_generics generics = {0};
    js_assembly *assembly = js_coreclr_assembly(clr, desc->module, error);
    if (!assembly || !read_generics(clr, desc, &arena, &generics, error))
        return false;
    return signature ? name_with_signature(clr, desc, &assembly->metadata, &generics, name, signature, error)
                     : js_name_member(&assembly->metadata, desc->token, &generics, name, error);
}
