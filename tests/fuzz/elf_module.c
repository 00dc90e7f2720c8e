/* A libFuzzer entry point for an ELF module: its tables of functions, symbols, imports and CFI, its NativeAOT
 * header and tables, and all that follows its instructions. */
#include "disasm/listing.h"
#include "disasm/native.h"
#include "runtime/runtime.h"
#include "target/target_state.h"
#include "unwind/follow.h"
#include "unwind/native_rule.h"
#include "unwind/x64_derived.h"

#include <elf.h>

enum { BASE = 0x10000 /* as in make_samples.py */, FUNCTION_LIMIT = 12, STEP = 4 };

extern const js_runtime_ops js_runtime_nativeaot;

static size_t read_memory(void *source, uint64_t address, void *buffer, size_t size) {
    js_cursor cursor = js_cursor_at(*(const js_bytes *)source, address - BASE);
    js_bytes bytes = js_cursor_take(&cursor, JS_MIN(size, js_cursor_remaining(&cursor)));
    if (bytes.size)
        memcpy(buffer, bytes.data, bytes.size);
    return bytes.size;
}

/* The kernel's image is the one module that is read from memory with its sections. */
static bool list_mappings(void *source, js_arena *paths, js_mappings *mappings, js_error *error) {
    (void)paths;
    js_mapping whole = {BASE, BASE + ((const js_bytes *)source)->size, 0, JS_MAP_READ | JS_MAP_EXECUTE,
                        "[vdso]"};
    return js_vector_push(mappings, whole) || js_fail_memory(error);
}

static void locate_nothing(void *source, const char *path, js_buffer *local_path) {
    (void)source, (void)path;
    js_buffer_put(local_path, "");
}

static void list_body(js_target *target, const js_body *body) {
    js_error error;
    JS_AUTO_LISTING listing = {0};
    js_decoder *decoder = js_decoder_for_cpu(js_target_cpu(target), &error);
    if (decoder && js_listing_build(&listing, body, decoder, JS_SYNTAX_INTEL, &error))
        js_listing_add_fields(&listing, target);
    js_decoder_destroy(decoder);
}

static const js_rule *find_no_rule(void *context, uint64_t address) {
    (void)context, (void)address;
    return NULL;
}

static void find_rules(js_target *target, const js_module *module, uint64_t address) {
    const js_cpu *cpu = js_target_cpu(target);
    js_rule rule;
    js_registers registers = {0};
    js_register_set(&registers, cpu->pc, address);
    js_register_set(&registers, cpu->sp, BASE);
    js_native_rule(target, module, address, &rule, &(js_error){0});
    (cpu == &js_cpu_x64 ? js_x64_follow : js_arm64_follow)(target, &registers, find_no_rule, NULL, &rule);
    (cpu == &js_cpu_x64 ? js_x64_follow_to_exit : js_arm64_follow_to_exit)(target, address, true, &rule);
    if (cpu == &js_cpu_x64)
        js_x64_derive_rule(target, module, address, &rule);
}

static void read_native(js_target *target, const js_module *module) {
    js_error error;
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    JS_AUTO_FREE js_addresses starts = {0};
    JS_AUTO_CAPTURER *capturer = js_capturer_create_native(target, NULL, &error);
    js_native_match(target, "*native*", &starts, &error);
    for (size_t i = 0; capturer && i < JS_MIN(starts.count, FUNCTION_LIMIT); i++) {
        js_body body;
        js_native_symbol_and_line(target, starts.items[i]);
        find_rules(target, module, starts.items[i] + STEP);
        if (js_capture_native(capturer, target, starts.items[i], &arena, &body, &error))
            list_body(target, &body);
    }
}

static void read_managed(js_runtime *runtime) {
    js_error error;
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    JS_AUTO_FREE js_methods methods = {0};
    JS_AUTO_CAPTURER *capturer = js_capturer_create(runtime, &error);
    js_runtime_match(runtime, "Box*.Open", &methods, &error);
    js_runtime_methods(runtime, true, &methods, &error);
    for (size_t i = 0; capturer && i < JS_MIN(methods.count, FUNCTION_LIMIT); i++) {
        js_method *method = methods.items[i];
        js_method_rules(method, &error);
        js_method_variables(method, &error);
        js_runtime_method_at(runtime, method->code.start + method->code.size - 1, &error);
        js_capture_body(capturer, method, &arena, &(js_body){0}, &error);
    }
}

/* A target's page cache is costly to make under a sanitizer, so each is used again, without its modules. */
static js_target *target_for(js_bytes input) {
    static const js_target_ops ops = {
        .read = read_memory, .mappings = list_mappings, .locate = locate_nothing};
    static js_bytes file;
    static js_target *targets[2];
    file = input;
    bool is_arm64 = js_le16(file.data + offsetof(Elf64_Ehdr, e_machine)) == EM_AARCH64;
    if (!targets[is_arm64] &&
        !(targets[is_arm64] = js_target_create(is_arm64 ? &js_cpu_arm64 : &js_cpu_x64, &ops, &file, NULL)))
        abort();
    js_target_invalidate(targets[is_arm64]);
    return targets[is_arm64];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < sizeof(Elf64_Ehdr))
        return 0;
    js_error error;
    js_target *target = target_for((js_bytes){data, size});
    const js_module *module = js_module_by_index(target, 0);
    js_runtime *runtime = module ? js_runtime_open(&js_runtime_nativeaot, target, NULL, &error) : NULL;
    if (module)
        read_native(target, module);
    if (runtime)
        read_managed(runtime);
    js_runtime_destroy(runtime);
    js_native_destroy(target->native);
    target->native = NULL;
    return 0;
}
