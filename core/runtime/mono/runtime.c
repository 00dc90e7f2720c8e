#include "runtime/mono/aot_image.h"
#include "runtime/mono/assemblies.h"
#include "runtime/mono/code.h"
#include "runtime/mono/parts.h"
#include "runtime/mono/repair.h"
#include "runtime/mono/stubs.h"
#include "runtime/mono/threads.h"

#include <signal.h>

static void close_mono(js_runtime *runtime) {
    js_mono *mono = runtime->state;
    for (size_t i = 0; i < mono->known_aot_images.capacity; i++)
        js_mono_aot_destroy(mono->known_aot_images.slots[i].value);
    js_map_deinit(&mono->known_aot_images);
    js_mono_close_assemblies(mono);
    js_mono_forget_threads(mono);
    js_decoder_destroy(mono->decoder);
    free(mono->aot_images.items);
    free(mono->domains.items);
    free(mono);
}

static bool open_mono(js_runtime *runtime, js_error *error) {
    uint64_t address;
    const js_module *module = js_native_export(runtime->target, "mono_get_root_domain", &address);
    if (!module)
        return js_fail(error, JS_NOT_FOUND, "the process has no Mono");
    const js_cpu *cpu = js_target_cpu(runtime->target);
    if (cpu != &js_cpu_x64 && cpu != &js_cpu_arm64)
        return js_fail(error, JS_UNSUPPORTED, "Mono is supported only on x86-64 and arm64");
    js_mono *mono = malloc(sizeof *mono);
    if (!mono)
        return js_fail_memory(error);
    *mono = (js_mono){runtime->target, module, cpu == &js_cpu_x64 ? &js_mono_x64 : &js_mono_arm64,
                      .decoder = js_decoder_for_cpu(cpu, error)};
    runtime->state = mono;
    runtime->library = module;
    if (mono->decoder && js_mono_discover(mono, runtime->description, sizeof runtime->description, error))
        return true;
    close_mono(runtime);
    return false;
}

/* The root domain comes first. A domain that was unloaded leaves a null in the list. */
static bool enumerate_domains(js_mono *mono, js_error *error) {
    js_peek peek = {.target = mono->target};
    bool has_list = mono->domain_list && mono->domain_count;
    uint64_t list = has_list ? js_peek_u64(&peek, mono->domain_list) : mono->root_domain;
    uint32_t count = !list ? 0 : has_list ? js_peek_u16(&peek, mono->domain_count) : 1;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t domain = js_peek_u64(&peek, list + i * JS_MONO_WORD);
        /* One that is being created or freed has no table that points back at it. */
        uint64_t table = domain ? js_mono_table_of(mono, domain) : 0;
        if (table && js_mono_word(mono, table) == domain && !js_vector_push(&mono->domains, domain))
            return js_fail_memory(error);
    }
    return js_peek_check(&peek, "Mono's list of AppDomains", error);
}

bool js_mono_refresh(js_mono *mono, js_error *error) {
    if (mono->epoch == js_target_epoch(mono->target))
        return true;
    mono->domains.count = mono->aot_images.count = 0;
    if (!enumerate_domains(mono, error) || (mono->domains.count && !js_mono_aot_enumerate(mono, error)))
        return false;
    mono->epoch = js_target_epoch(mono->target);
    return true;
}

static bool find_code(js_runtime *runtime, uint64_t address, js_code *code, js_error *error) {
    js_mono *mono = runtime->state;
    if (!js_mono_refresh(mono, error))
        return false;
    js_mono_aot_image *image = js_mono_aot_image_at(mono, address);
    if (image)
        return js_mono_aot_find(image, address, code, error);
    js_mono_entry entry;
    uint64_t domain;
    if (!js_mono_find_entry(mono, address, &entry, &domain, error))
        return false;
    if (entry.address && js_mono_is_own_code(mono, &entry)) {
        *code = js_mono_code_of(mono, &entry, domain);
        return true;
    }
    return (!js_module_at(mono->target, address) && mono->cpu->find_stub(mono, address, code)) ||
           js_fail(error, JS_NOT_FOUND, "Mono has no code at 0x%" PRIx64, address);
}

typedef struct listing {
    js_mono *mono;
    uint64_t domain;
    js_code_visitor *visit;
    void *context;
} listing;

static bool list_entry(void *context, const js_mono_entry *entry, js_error *error) {
    const listing *self = context;
    if (!js_mono_is_own_code(self->mono, entry))
        return true;
    js_code code = js_mono_code_of(self->mono, entry, self->domain);
    return self->visit(self->context, &code, error);
}

static bool list_code(js_runtime *runtime, bool precompiled, js_code_visitor *visit, void *context,
                      js_error *error) {
    js_mono *mono = runtime->state;
    if (!js_mono_refresh(mono, error))
        return false;
    for (size_t i = 0; i < mono->domains.count; i++) {
        listing self = {mono, mono->domains.items[i], visit, context};
        uint64_t table = js_mono_table_of(mono, self.domain);
        if (!js_mono_table_visit(mono, table, list_entry, &self, error))
            return false;
    }
    for (size_t i = 0; precompiled && i < mono->aot_images.count; i++)
        if (!js_mono_aot_list(mono->aot_images.items[i], visit, context, error))
            return false;
    return true;
}

static bool decode_part(js_method *method, js_method_part part, js_error *error) {
    switch (part) {
    case JS_PART_IDENTITY:
        return js_mono_decode_identity(method, error);
    case JS_PART_RULES:
        return js_mono_decode_rules(method, error);
    case JS_PART_LINES:
        return js_mono_decode_lines(method, error);
    case JS_PART_VARIABLES:
        return js_mono_decode_variables(method, error);
    case JS_PART_CLAUSES:
        return js_mono_decode_clauses(method, error);
    default:
        return js_fail(error, JS_NOT_FOUND, "%s records no %s", method->runtime->description,
                       part == JS_PART_GC ? "GC info" : "funclets");
    }
}

/* The collectors stop and restart threads with the first two or with real-time signals, as the release
 * and the collector have it. Another real-time signal aborts a thread. */
static const int private_signals[] = {SIGPWR, SIGXCPU, 33, 34, 35, 36, 37, 38, 39, 0};

const js_runtime_ops js_runtime_mono = {
    .open = open_mono,
    .close = close_mono,
    .find = find_code,
    .list = list_code,
    .decode = decode_part,
    .repair = js_mono_repair,
    .private_signals = private_signals,
    .superseded_setting = "MONO_XDEBUG",
    .traits = &js_mono_traits,
    .objects = &js_mono_objects,
    .referents = &js_mono_referents,
    .values = &js_mono_values,
    .watch = &js_mono_watch,
};
