#include "runtime/image.h"

#include "support/file.h"
#include "support/text.h"
#include "target/elf_file.h"

#include <elf.h>
#include <stdio.h>

extern const js_runtime_ops js_runtime_nativeaot;

static bool starts_with(const char *path, const char *magic) {
    char start[SELFMAG + 1] = "";
    JS_AUTO_CLOSE int descriptor = js_file_open(path, NULL);
    return descriptor >= 0 && read(descriptor, start, SELFMAG) > 0 && js_text_starts_with(start, magic);
}

/* JS_NOT_FOUND only for a sound file without managed code. */
static bool load_elf(js_image *image, const char *path, js_error *error) {
    js_error failure;
    if (!(image->target = js_elf_file_open(path, error)))
        return false;
    if ((image->runtime = js_runtime_open(&js_runtime_nativeaot, image->target, NULL, &failure)))
        return true;
    return failure.status == JS_NOT_FOUND ? js_fail(error, JS_NOT_FOUND, "%s has no NativeAOT code", path)
                                          : js_fail_as(error, &failure);
}

static void unload(js_image *image) {
    js_runtime_destroy(image->runtime);
    js_precompiled_close(image->code);
    js_target_destroy(image->target);
    js_file_unmap(&image->file);
}

bool js_is_image_file(const char *path) {
    if (!starts_with(path, ELFMAG))
        return starts_with(path, "MZ");
    JS_CLEANUP(unload) js_image image = {0};
    js_error failure;
    return load_elf(&image, path, &failure) || (image.target && failure.status != JS_NOT_FOUND);
}

/* Of some CPUs jitscope knows no more than the name. */
static const js_cpu *cpu_of(js_gc_arch arch) {
    static const js_cpu riscv64 = {.name = "riscv64", .elf_machine = EM_RISCV};
    static const js_cpu loongarch64 = {.name = "loongarch64"};
    static const js_cpu *const cpus[JS_GC_ARCH_COUNT] = {[JS_GC_X64] = &js_cpu_x64,
                                                         [JS_GC_ARM64] = &js_cpu_arm64,
                                                         [JS_GC_ARM32] = &js_cpu_arm32,
                                                         [JS_GC_RISCV64] = &riscv64,
                                                         [JS_GC_LOONGARCH64] = &loongarch64};
    return cpus[arch];
}

static size_t read_image(void *source, uint64_t address, void *buffer, size_t size) {
    const js_precompiled *code = source;
    js_bytes bytes;
    js_pe_range range = {address - code->base, JS_MIN(size, UINT32_MAX)};
    if (address - code->base >= code->pe.image_size || !size ||
        !js_pe_read_some(&code->pe, range, "memory", &bytes, NULL))
        return 0;
    memcpy(buffer, bytes.data, bytes.size);
    return bytes.size;
}

static bool open_runtime(js_runtime *runtime, js_error *error) {
    (void)error;
    const js_precompiled *code = runtime->state;
    snprintf(runtime->description, sizeof runtime->description, "ReadyToRun %u.%u", code->r2r.major,
             code->r2r.minor);
    return true;
}

static void close_runtime(js_runtime *runtime) {
    (void)runtime; /* the image owns the state */
}

static bool find(js_runtime *runtime, uint64_t address, js_code *code, js_error *error) {
    return js_precompiled_find(runtime->state, address, code, error);
}

static bool list(js_runtime *runtime, bool precompiled, js_code_visitor *visit, void *context,
                 js_error *error) {
    (void)precompiled; /* there is no other code */
    return js_precompiled_list(runtime->state, runtime->sought, visit, context, error);
}

static bool decode(js_method *method, js_method_part part, js_error *error) {
    return js_precompiled_decode(method->runtime->state, method, part, error);
}

static js_referent_kind name_address(js_namer *namer, js_use use, uint64_t address, js_buffer *name) {
    js_precompiled *code = namer->runtime->state;
    if (use == JS_USE_VALUE && address - code->base >= code->pe.image_size)
        return JS_REFERENT_NUMBER;
    return js_precompiled_name(code, address, name);
}

static bool owns_data(js_namer *namer, js_method *method, uint64_t address) {
    (void)method;
    return js_precompiled_is_constant(namer->runtime->state, address);
}

static const js_runtime_ops image_ops = {
    .open = open_runtime,
    .close = close_runtime,
    .find = find,
    .list = list,
    .decode = decode,
    .referents = &(const js_referent_ops){.name = name_address, .owns_data = owns_data},
};

static bool load(js_image *image, const char *path, js_error *error) {
    static const js_target_ops target_ops = {.read = read_image};
    if (starts_with(path, ELFMAG))
        return load_elf(image, path, error);
    if (!js_file_map(path, &image->file, error))
        return false;
    js_precompiled *code = image->code = js_precompiled_open_file(path, image->file, error);
    if (!code)
        return js_fail_within(error, "%s", path);
    code->target = image->target = js_target_create(cpu_of(code->r2r.arch), &target_ops, code, error);
    image->runtime = image->target ? js_runtime_open(&image_ops, image->target, code, error) : NULL;
    return image->runtime;
}

js_image *js_image_open(const char *path, js_error *error) {
    js_image *image = calloc(1, sizeof *image);
    if (image ? load(image, path, error) : js_fail_memory(error))
        return image;
    js_image_close(image);
    return NULL;
}

void js_image_close(js_image *image) {
    if (image)
        unload(image);
    free(image);
}
