/* A method's rules, from its unwind program. */
#include "runtime/mono/parts.h"

#include "format/mono_unwind.h"
#include "runtime/mono/aot_image.h"
#include "runtime/mono/jit_table.h"
#include "runtime/mono/stubs.h"

bool js_mono_run_unwind_program(js_method *method, js_bytes bytes, uint32_t epilog_size, js_error *error) {
    js_target *target = method->runtime->target;
    const js_cpu *cpu = js_target_cpu(target);
    size_t size = cpu == &js_cpu_arm64 ? method->code.size : 0;
    JS_AUTO_FREE uint8_t *code = malloc(size + 1);
    if (!code)
        return js_fail_memory(error);
    js_mono_unwind_program program = {bytes, method->code.size, epilog_size, cpu, {code, size}};
    return js_target_read(target, method->code.start, code, size, error) &&
           js_mono_unwind_decode(program, &method->arena, &method->rules, error);
}

static bool decode_cached_rules(js_method *method, js_error *error) {
    js_mono *mono = js_mono_of(method);
    js_mono_entry entry;
    uint32_t epilog_size;
    if (!js_mono_entry_read(mono, method->code.private[JS_MONO_RECORD], &entry, error) ||
        !js_mono_entry_epilog_size(mono, &entry, &epilog_size, error))
        return false;
    uint64_t address;
    uint32_t size;
    if (!js_mono_cached_unwind_program(mono, js_mono_word(mono, mono->unwind_cache), entry.unwind_index,
                                       &address, &size))
        return js_fail(error, entry.is_trampoline ? JS_NOT_FOUND : JS_CORRUPT,
                       "Mono has no unwind program for the code at 0x%" PRIx64, entry.code);
    JS_AUTO_FREE uint8_t *bytes = malloc(size);
    if (!bytes)
        return js_fail_memory(error);
    return js_target_read(mono->target, address, bytes, size, error) &&
           js_mono_run_unwind_program(method, (js_bytes){bytes, size}, epilog_size, error);
}

bool js_mono_decode_rules(js_method *method, js_error *error) {
    switch (js_mono_kind_of(&method->code)) {
    case JS_MONO_JIT_METHOD:
    case JS_MONO_TRAMPOLINE:
        return decode_cached_rules(method, error);
    case JS_MONO_AOT_METHOD:
        return js_mono_aot_rules(method, error);
    default:
        return js_mono_stub_rules(method, error);
    }
}
