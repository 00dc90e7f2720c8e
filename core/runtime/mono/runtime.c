#include "runtime/mono/aot_image.h"
#include "runtime/mono/assemblies.h"
#include "runtime/mono/jit_table.h"
#include "runtime/mono/names.h"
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
    if (js_target_cpu(runtime->target) != &js_cpu_x64)
        return js_fail(error, JS_UNSUPPORTED, "Mono is supported only on x86-64");
    js_mono *mono = malloc(sizeof *mono);
    if (!mono)
        return js_fail_memory(error);
    *mono = (js_mono){runtime->target, module, .decoder = js_decoder_create(JS_ISA_X64, error)};
    runtime->state = mono;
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
        uint64_t table = domain ? js_mono_word(mono, domain + mono->layout.domain.jit_table) : 0;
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

/* A dynamic method can take over the code, the entry and the record of one that was freed. */
static uint64_t name_hash(js_mono *mono, uint64_t method) {
    JS_AUTO_BUFFER name = {0};
    js_mono_name_method(mono, method, &name, NULL);
    return js_hash(js_buffer_text(&name), name.size, 0);
}

/* Some stubs that are known by their bytes do have an entry, but a misleading one: a jump to a method not yet
 * compiled is entered as that method, and in 4.8 the exception stubs have empty unwind programs. */
static bool is_known_stub(js_mono *mono, const js_mono_entry *entry) {
    js_code code;
    return entry->code_size <= (entry->is_trampoline ? JS_MONO_STUB_LIMIT : JS_MONO_LAZY_STUB_LIMIT) &&
           js_mono_find_stub(mono, entry->code, &code);
}

static js_code code_of(js_mono *mono, const js_mono_entry *entry, uint64_t domain) {
    js_code code = {
        .start = entry->code,
        .size = entry->code_size,
        .is_stub = true,
        .may_unload = domain != mono->domains.items[0],
        .private = {JS_MONO_TRAMPOLINE, entry->address, domain},
    };
    if (entry->is_trampoline)
        return code;
    code.handle = entry->owner;
    code.is_stub = js_mono_is_stub_wrapper(mono, entry->owner);
    code.private[JS_MONO_KIND] = JS_MONO_JIT_METHOD;
    /* The wrappers that marshal a delegate are freed as well. */
    code.may_unload |= js_mono_wrapper_kind(mono, entry->owner) != 0;
    if (code.may_unload && !code.is_stub)
        code.private[JS_MONO_KIND] |= name_hash(mono, entry->owner) << JS_MONO_KIND_BITS;
    return code;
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
    if (entry.address && !is_known_stub(mono, &entry)) {
        *code = code_of(mono, &entry, domain);
        return true;
    }
    return (!js_module_at(mono->target, address) && js_mono_find_stub(mono, address, code)) ||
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
    if (entry->is_aot || is_known_stub(self->mono, entry))
        return true;
    js_code code = code_of(self->mono, entry, self->domain);
    return self->visit(self->context, &code, error);
}

static bool list_code(js_runtime *runtime, bool precompiled, js_code_visitor *visit, void *context,
                      js_error *error) {
    js_mono *mono = runtime->state;
    if (!js_mono_refresh(mono, error))
        return false;
    for (size_t i = 0; i < mono->domains.count; i++) {
        listing self = {mono, mono->domains.items[i], visit, context};
        uint64_t table = js_mono_word(mono, self.domain + mono->layout.domain.jit_table);
        if (!js_mono_table_visit(mono, table, list_entry, &self, error))
            return false;
    }
    for (size_t i = 0; precompiled && i < mono->aot_images.count; i++)
        if (!js_mono_aot_list(mono->aot_images.items[i], visit, context, error))
            return false;
    return true;
}

/* The collectors stop and restart threads with the first two or with real-time signals, as the release
 * and the collector have it. Another real-time signal aborts a thread. */
static const int private_signals[] = {SIGPWR, SIGXCPU, 33, 34, 35, 36, 37, 38, 39, 0};

const js_runtime_ops js_runtime_mono = {
    .open = open_mono,
    .close = close_mono,
    .find = find_code,
    .list = list_code,
    .decoders =
        {
            [JS_PART_IDENTITY] = js_mono_decode_identity,
            [JS_PART_RULES] = js_mono_decode_rules,
            [JS_PART_LINES] = js_mono_decode_lines,
            [JS_PART_VARIABLES] = js_mono_decode_variables,
            [JS_PART_CLAUSES] = js_mono_decode_clauses,
        },
    .repair = js_mono_repair,
    .private_signals = private_signals,
    .traits = &js_mono_traits,
    .objects = &js_mono_objects,
    .referents = &js_mono_referents,
};
