#include "runtime/mono/stubs.h"

#include "runtime/mono/aot_image.h"
#include "runtime/mono/jit_table.h"

enum { NAME_LIMIT = 256 };

bool js_mono_read_lazy_stub(js_mono *mono, uint64_t address, js_mono_lazy_stub *stub) {
    js_mono_entry entry;
    if (!mono->cpu->read_lazy_stub(mono, address, stub) ||
        !js_mono_find_entry(mono, stub->destination, &entry, NULL, NULL))
        return false;
    stub->trampoline = entry.owner;
    return entry.is_trampoline && entry.code == stub->destination;
}

bool js_mono_find_lazy_stub(js_mono *mono, uint64_t address, uint64_t start, js_code *code) {
    js_mono_lazy_stub stub;
    if (!js_mono_read_lazy_stub(mono, start, &stub) || address - start >= stub.size)
        return false;
    *code = (js_code){.start = start,
                      .size = stub.size,
                      .is_stub = true,
                      .may_unload = true,
                      .private = {JS_MONO_LAZY_STUB}};
    return true;
}

bool js_mono_trampoline_name(js_mono *mono, uint64_t record, js_buffer *name) {
    uint64_t text = js_mono_word(mono, record + mono->layout.trampoline.name);
    return text && js_target_read_string(mono->target, text, NAME_LIMIT, name, NULL);
}

const char *js_mono_stub_name(js_mono_kind kind) {
    static const char *const names[] = {
        [JS_MONO_LAZY_STUB] = "lazy_call",
        [JS_MONO_CALL_FILTER] = "call_filter",
        [JS_MONO_RESTORE_CONTEXT] = "restore_context",
        [JS_MONO_THUNK] = "thunk",
        [JS_MONO_THROW] = "throw_exception",
        [JS_MONO_RETHROW] = "rethrow_exception",
        [JS_MONO_RETHROW_PRESERVE] = "rethrow_preserve_exception",
        [JS_MONO_THROW_CORLIB] = "throw_corlib_exception",
    };
    return names[kind];
}

bool js_mono_identify_stub(js_method *method, js_error *error) {
    js_mono *mono = js_mono_of(method);
    const char *name = js_mono_stub_name(js_mono_kind_of(&method->code));
    JS_AUTO_BUFFER own = {0};
    if (!name) {
        uint64_t record = js_mono_word(mono, method->code.private[JS_MONO_RECORD] + mono->layout.entry.owner);
        name = js_mono_trampoline_name(mono, record, &own)    ? js_buffer_text(&own)
               : js_mono_aot_is_plt(mono, method->code.start) ? "aot_plt"
                                                              : "thunk";
    }
    method->identity.name = js_arena_format(&method->arena, "[trampoline] %s", name);
    return method->identity.name || js_fail_memory(error);
}

bool js_mono_stub_rules(js_method *method, js_error *error) {
    js_mono *mono = js_mono_of(method);
    js_rule_row rows[JS_MONO_STUB_ROW_LIMIT] = {{0, js_rule_at_entry(mono->cpu->cpu)}};
    size_t count = mono->cpu->stub_rows(mono, &method->code, rows);
    method->rules = (js_rule_table){js_arena_copy(&method->arena, rows, count, sizeof *rows), count};
    return method->rules.rows || js_fail_memory(error);
}
