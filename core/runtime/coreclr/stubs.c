/* The short pieces of code that lie between a call and its callee. */
#include "runtime/coreclr/code.h"

#include "runtime/coreclr/cpu.h"

void js_coreclr_stub_code(js_coreclr *clr, unsigned kind, uint64_t address, js_code *code) {
    *code = (js_code){.start = address, .size = 1, .is_stub = true, .may_unload = true};
    code->private[JS_CODE_HEADER] = kind;
    js_clr_precode precode;
    if (!clr->cpu->find_precode(clr->target, address, &precode))
        return;
    uint64_t handle;
    js_coreclr_method_desc desc;
    bool has_method = js_target_read_u64(clr->target, precode.cell, &handle, NULL) &&
                      js_coreclr_read_method_desc(clr, handle, &desc, NULL);
    code->start = precode.start;
    code->size = precode.size;
    code->handle = has_method ? handle : 0;
    code->private[JS_CODE_HEADER] = JS_STUB_PRECODE;
    code->private[JS_CODE_FINGERPRINT] = has_method ? desc.token ^ desc.method_table : 0;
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
