/* CoreCLR as a runtime: finding it, and sending each question to the right kind of code. */
#include "runtime/coreclr/code.h"

#include "runtime/coreclr/cpu.h"
#include "runtime/coreclr/name_filter.h"
#include "runtime/coreclr/referents.h"
#include "runtime/coreclr/value_types.h"
#include "runtime/traits.h"
#include "support/text.h"

#include <stdio.h>

extern const js_runtime_traits js_coreclr_traits;

/* The runtime is a library of its own, or is linked into a single-file program. */
static const js_module *find_library(js_target *target, uint64_t *dac_table, js_error *error) {
    const js_module *module;
    for (size_t i = 0; (module = js_module_by_index(target, i)); i++) {
        const char *name = js_path_base(module->path);
        bool is_library = js_text_starts_with(name, "libcoreclr.so");
        js_error cause;
        /* A missing file must not pass for a process without .NET. */
        if (is_library && !js_module_dwfl(target, module, &cause)) {
            js_error_set(error, JS_UNREADABLE, "%s", cause.message);
            return NULL;
        }
        if ((is_library || !strstr(name, ".so")) && js_module_export(target, module, "g_dacTable", dac_table))
            return module;
    }
    js_error_set(error, JS_NOT_FOUND, "there is no .NET runtime");
    return NULL;
}

static const js_coreclr_cpu *cpu_of(js_target *target) {
    static const js_coreclr_cpu *const cpus[] = {&js_coreclr_x64, &js_coreclr_arm64};
    for (size_t i = 0; i < JS_COUNT(cpus); i++)
        if (cpus[i]->cpu == js_target_cpu(target))
            return cpus[i];
    return NULL;
}

static void close_runtime(js_runtime *runtime) {
    js_coreclr *clr = js_coreclr_of(runtime);
    for (size_t i = 0; i < clr->opened_images.count; i++)
        js_precompiled_close(clr->opened_images.items[i]);
    for (size_t i = 0; i < clr->assemblies.count; i++)
        js_assembly_close(clr->assemblies.items[i]);
    free(clr->opened_images.items);
    free(clr->assemblies.items);
    js_map_deinit(&clr->modules);
    js_map_deinit(&clr->images);
    js_map_deinit_owned(&clr->type_names);
    js_clr_heap_deinit(&clr->heap);
    js_coreclr_layout_deinit(&clr->layout);
    js_arena_deinit(&clr->arena);
    free(clr);
}

static bool open_runtime(js_runtime *runtime, js_error *error) {
    uint64_t dac_table;
    const js_module *library = find_library(runtime->target, &dac_table, error);
    if (!library)
        return false;
    const js_coreclr_cpu *cpu = cpu_of(runtime->target);
    if (!cpu)
        return js_fail(error, JS_UNSUPPORTED, ".NET on %s is not supported",
                       js_target_cpu(runtime->target)->name);
    js_coreclr *clr = malloc(sizeof *clr);
    if (!clr)
        return js_fail_memory(error);
    *clr = (js_coreclr){.runtime = runtime, .target = runtime->target, .library = library, .cpu = cpu};
    runtime->state = clr;
    runtime->library = library;
    if (!js_coreclr_layout_read(clr->target, library, dac_table, &clr->layout, error)) {
        close_runtime(runtime);
        return false;
    }
    snprintf(runtime->description, sizeof runtime->description, ".NET %s", clr->layout.version);
    return true;
}

static bool find_in_heap(js_coreclr *clr, const js_coreclr_section *section, uint64_t address, js_code *code,
                         js_error *error) {
    uint64_t start, header;
    if (!js_coreclr_block_at(clr, section, address, &start, error) ||
        !js_target_read_u64(clr->target, start - sizeof header, &header, error))
        return false;
    if (header < JS_STUB_KIND_LIMIT) {
        js_coreclr_stub_code(clr, header, address, code);
        return true;
    }
    return js_coreclr_jitted_code(clr, section, start, header, code, error) &&
           (address - start < code->size || js_fail(error, JS_NOT_FOUND, "between methods"));
}

static bool find(js_runtime *runtime, uint64_t address, js_code *code, js_error *error) {
    js_coreclr *clr = js_coreclr_of(runtime);
    js_coreclr_section section;
    if (!js_coreclr_section_at(clr, address, &section, error))
        return false;
    if (section.flags & JS_SECTION_CODE_HEAP)
        return find_in_heap(clr, &section, address, code, error);
    if (!(section.flags & JS_SECTION_STUBS))
        return js_coreclr_image_find(clr, &section, address, code, error);
    js_coreclr_stub_code(clr, JS_STUB_OTHER, address, code);
    return true;
}

static bool list_heap(js_coreclr *clr, const js_coreclr_section *section, js_code_visitor *visit,
                      void *context, js_error *error) {
    JS_AUTO_FREE js_coreclr_blocks blocks = {0};
    js_error failure;
    if (!js_coreclr_list_blocks(clr, section, &blocks, &failure))
        js_target_note(clr->target, "some methods are missing: %s", failure.message);
    bool has_noted = false;
    for (size_t i = 0; i < blocks.count; i++) {
        uint64_t header = JS_STUB_KIND_LIMIT;
        js_code code;
        if (js_target_read_u64(clr->target, blocks.items[i] - sizeof header, &header, &failure) &&
            header >= JS_STUB_KIND_LIMIT &&
            js_coreclr_jitted_code(clr, section, blocks.items[i], header, &code, &failure)) {
            if (js_coreclr_method_may_match(clr, code.handle, clr->runtime->sought) &&
                !visit(context, &code, error))
                return false;
        } else if (header >= JS_STUB_KIND_LIMIT && !has_noted) {
            js_target_note(clr->target, "some methods are missing: %s", failure.message);
            has_noted = true;
        }
    }
    return true;
}

static bool list(js_runtime *runtime, bool precompiled, js_code_visitor *visit, void *context,
                 js_error *error) {
    js_coreclr *clr = js_coreclr_of(runtime);
    JS_AUTO_FREE js_coreclr_sections sections = {0};
    bool listed = js_coreclr_list_sections(clr, &sections, error);
    for (size_t i = 0; listed && i < sections.count; i++) {
        const js_coreclr_section *section = &sections.items[i];
        if (section->flags & JS_SECTION_CODE_HEAP)
            listed = list_heap(clr, section, visit, context, error);
        else if (precompiled && !(section->flags & JS_SECTION_STUBS) &&
                 js_coreclr_image_may_match(clr, section, runtime->sought))
            listed = js_coreclr_image_list(clr, section, visit, context, error);
    }
    return listed;
}

static bool decode(js_method *method, js_method_part part, js_error *error) {
    if (method->code.is_stub)
        return js_coreclr_stub_decode(method, part, error);
    return method->code.private[JS_CODE_HEADER] ? js_coreclr_jitted_decode(method, part, error)
                                                : js_coreclr_image_decode(method, part, error);
}

/* The collector interrupts a thread with the C library's first real-time signal. */
enum { ACTIVATION_ON_GLIBC = 34, ACTIVATION_ON_MUSL = 35 };

const js_runtime_ops js_runtime_coreclr = {
    .open = open_runtime,
    .close = close_runtime,
    .find = find,
    .list = list,
    .decode = decode,
    .correct_rule = js_coreclr_correct_rule,
    .repair = js_coreclr_repair,
    .private_signals = (const int[]){ACTIVATION_ON_GLIBC, ACTIVATION_ON_MUSL, 0},
    .traits = &js_coreclr_traits,
    .watch = &js_coreclr_watch,
    .objects = &js_coreclr_objects,
    .referents = &js_coreclr_referents,
    .values = &js_coreclr_values,
};
