/* The short pieces of code that lie between a call and its callee. */
#include "runtime/coreclr/code.h"

enum { LONGEST_PRECODE = 19, LOAD_SIZE = 7, JUMP_SIZE = 6 };

/* Both forms load the MethodDesc from a data page, and then jump. */
static const struct {
    uint8_t size, load_offset;
    uint8_t instruction_offsets[3];
} precodes[] = {
    {LONGEST_PRECODE, JUMP_SIZE, {0, JUMP_SIZE, JUMP_SIZE + LOAD_SIZE}}, /* tries the method's code first */
    {LOAD_SIZE + JUMP_SIZE, 0, {0, LOAD_SIZE}},
};

static bool is_indirect_jump(const uint8_t *bytes) {
    return memcmp(bytes, "\xff\x25", 2) == 0;
}

static bool match_precode(js_coreclr *clr, size_t form, uint64_t start, js_code *code) {
    uint8_t bytes[LONGEST_PRECODE];
    const uint8_t *load = bytes + precodes[form].load_offset;
    if (!js_target_read(clr->target, start, bytes, precodes[form].size, NULL) ||
        memcmp(load, "\x4c\x8b\x15", 3) != 0 || !is_indirect_jump(load + LOAD_SIZE) ||
        (load != bytes && !is_indirect_jump(bytes)))
        return false;
    uint64_t cell = start + precodes[form].load_offset + LOAD_SIZE + (int32_t)js_le32(load + 3), handle;
    js_coreclr_method_desc desc;
    bool has_method = js_target_read_u64(clr->target, cell, &handle, NULL) &&
                      js_coreclr_read_method_desc(clr, handle, &desc, NULL);
    code->start = start;
    code->size = precodes[form].size;
    code->handle = has_method ? handle : 0;
    code->private[JS_CODE_HEADER] = JS_STUB_PRECODE;
    code->private[JS_CODE_FINGERPRINT] = has_method ? desc.token ^ desc.method_table : 0;
    return true;
}

void js_coreclr_stub_code(js_coreclr *clr, unsigned kind, uint64_t address, js_code *code) {
    *code = (js_code){.start = address, .size = 1, .is_stub = true, .may_unload = true};
    code->private[JS_CODE_HEADER] = kind;
    for (size_t form = 0; form < JS_COUNT(precodes); form++)
        for (size_t i = 0; i < JS_COUNT(precodes[form].instruction_offsets); i++)
            if (match_precode(clr, form, address - precodes[form].instruction_offsets[i], code))
                return;
}

static const char *kind_name(uint64_t kind) {
    static const char *const names[] = {
        [JS_STUB_JUMP] = "[jump stub]",
        [JS_STUB_PRECODE] = "[precode]",
        [JS_STUB_DYNAMIC_HELPER] = "[dynamic helper]",
        [JS_STUB_DISPATCH] = "[dispatch stub]",
        [JS_STUB_RESOLVE] = "[resolve stub]",
        [JS_STUB_LOOKUP] = "[lookup stub]",
        [JS_STUB_VTABLE] = "[vtable stub]",
        [JS_STUB_CALL_COUNTING] = "[call counting stub]",
        [JS_STUB_IMPORT_THUNK] = "[import thunk]",
    };
    return kind < JS_COUNT(names) && names[kind] ? names[kind] : "[stub]";
}

bool js_coreclr_stub_decode(js_method *method, js_method_part part, js_error *error) {
    if (part != JS_PART_IDENTITY)
        return js_fail(error, JS_NOT_FOUND, "the stub at 0x%" PRIx64 " has no tables", method->code.start);
    js_coreclr *clr = js_coreclr_of(method->runtime);
    js_coreclr_method_desc desc;
    JS_AUTO_BUFFER name = {0};
    if (method->code.handle && js_coreclr_read_method_desc(clr, method->code.handle, &desc, NULL) &&
        js_coreclr_method_name(clr, &desc, &name, NULL, NULL))
        method->identity.name = js_arena_format(&method->arena, "[precode of %s]", js_buffer_text(&name));
    else
        method->identity.name = kind_name(method->code.private[JS_CODE_HEADER]);
    return method->identity.name || js_fail_memory(error);
}
