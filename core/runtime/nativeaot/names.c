/* Methods' names. The metadata has the definition's, and only the symbol tells the instantiation. */
#include "isa/arm64_encoding.h"
#include "runtime/nativeaot/nativeaot.h"
#include "support/search.h"

/* Reflection calls a structure's method through a stub that steps over the box's header. */
static uint64_t behind_unboxing(const js_aot *aot, uint64_t address) {
    static const uint8_t x64_stub[] = {0x48, 0x83, 0xc7, 0x08, 0xe9}; /* add rdi, 8; jmp */
    const uint32_t arm64_add = 0x91002000;                            /* add x0, x0, 8 */
    js_function_entry function;
    js_aot_blob stub = {address, js_module_bytes(&aot->image, address)};
    js_cursor cursor = js_cursor_at(stub.bytes, sizeof x64_stub);
    if (js_cursor_remaining(&cursor) < sizeof(int32_t) ||
        js_module_function_at(&aot->image, address, &function))
        return address;
    if (memcmp(stub.bytes.data, x64_stub, sizeof x64_stub) == 0)
        return js_aot_relative(stub, &cursor) + sizeof(int32_t);
    uint32_t branch = js_le32(stub.bytes.data + sizeof arm64_add);
    bool is_stub = js_le32(stub.bytes.data) == arm64_add && js_arm64_is_jump(branch);
    return is_stub ? address + sizeof arm64_add + js_arm64_jump_offset(branch) : address;
}

static int compare_codes(const void *left, const void *right) {
    const js_aot_named_code *a = left, *b = right;
    if (a->address != b->address)
        return JS_COMPARE(a->address, b->address);
    return a->method.name != b->method.name ? JS_COMPARE(a->method.name, b->method.name)
                                            : JS_COMPARE(a->method.record, b->method.record);
}

static void read_names(js_aot *aot) {
    aot->has_names = true;
    js_error failure;
    if (!js_aot_read_invoke_map(js_aot_section_blob(aot, JS_AOT_INVOKE_MAP).bytes,
                                js_aot_section_blob(aot, JS_AOT_FIXUPS), aot->version->marks_records,
                                &aot->names, &failure))
        js_aot_note(aot, &failure);
    for (size_t i = 0; i < aot->names.count; i++)
        aot->names.items[i].address = behind_unboxing(aot, aot->names.items[i].address);
    if (!js_aot_read_stack_trace_map(&aot->metadata, js_aot_section_blob(aot, JS_AOT_STACK_TRACE_MAP),
                                     &aot->names, &failure))
        js_aot_note(aot, &failure);
    js_vector_sort(&aot->names, compare_codes);
}

static bool find_definition(js_aot *aot, uint64_t start, js_aot_method *method) {
    if (!aot->has_names)
        read_names(aot);
    size_t count = js_count_up_to(aot->names.items, aot->names.count, address, start);
    const js_aot_named_code *code = count ? &aot->names.items[count - 1] : NULL;
    if (!code || code->address != start)
        return false;
    *method = code->method;
    return !method->record || (js_aot_read_method(&aot->metadata, method, NULL) &&
                               js_aot_type_handle(aot, code->owner_table, &method->owner));
}

bool js_aot_may_match(js_aot *aot, uint64_t start, const char *pattern) {
    js_aot_method method;
    char name[256] = "";
    js_bytes text =
        find_definition(aot, start, &method) ? js_aot_string(&aot->metadata, method.name) : (js_bytes){0};
    if (!text.size || text.size >= sizeof name)
        return true;
    memcpy(name, text.data, text.size);
    return js_pattern_allows_name(pattern, name);
}

static bool keep_assembly(js_method *method, const char *name, js_error *error) {
    method->identity.assembly = name ? js_arena_format(&method->arena, "%s.dll", name) : NULL;
    return !name || method->identity.assembly || js_fail_memory(error);
}

static bool name_from_metadata(js_method *method, const js_aot_method *definition, const char *symbol,
                               js_error *error) {
    js_aot *aot = js_aot_of(method->runtime);
    js_identity *identity = &method->identity;
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    js_generics generics = {0};
    if (symbol && !js_aot_demangle_generics(js_aot_demangler_of(aot), symbol, &arena, &generics))
        return js_fail_memory(error);
    JS_AUTO_BUFFER text = {0};
    size_t name_end;
    bool is_open;
    if (!js_aot_name_method(&aot->metadata, definition, generics, &text, &name_end, &is_open, error))
        return false;
    identity->is_vague = is_open;
    identity->signature = js_arena_string(&method->arena, text.data + name_end);
    js_buffer_truncate(&text, name_end);
    identity->name = js_arena_string(&method->arena, text.data);
    if (!identity->name || !identity->signature)
        return js_fail_memory(error);
    js_buffer_truncate(&text, 0);
    return js_aot_assembly_name(&aot->metadata, definition->owner, &text, error) &&
           keep_assembly(method, text.data, error);
}

static bool name_from_symbol(js_method *method, const char *symbol, js_error *error) {
    const js_aot_demangler *demangler = js_aot_demangler_of(js_aot_of(method->runtime));
    JS_AUTO_BUFFER text = {0};
    js_aot_demangle_method(demangler, symbol, &text);
    if (text.failed || !(method->identity.name = js_arena_string(&method->arena, js_buffer_text(&text))))
        return js_fail_memory(error);
    return keep_assembly(method, js_aot_symbol_assembly(demangler, symbol), error);
}

bool js_aot_decode_identity(js_method *method, js_error *error) {
    js_aot *aot = js_aot_of(method->runtime);
    const js_aot_symbol *found = js_aot_symbol_at(aot, method->code.start);
    const char *symbol = found && found->address == method->code.start ? found->name : NULL;
    method->identity.tier = "AOT";
    js_aot_method definition;
    if (find_definition(aot, method->code.start, &definition))
        return name_from_metadata(method, &definition, symbol, error);
    if (symbol)
        return name_from_symbol(method, symbol, error);
    /* An address in the name would keep asmdiff from pairing it. */
    method->identity.name = "[unnamed method]";
    method->identity.is_vague = true;
    return true;
}
