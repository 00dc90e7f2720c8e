/* Finding a Mono that has no symbols, and checking a layout against the process before trusting it. */
#include "format/mono_unwind.h"
#include "runtime/mono/cpu.h"
#include "runtime/mono/jit_table.h"
#include "runtime/mono/records.h"
#include "support/text.h"

#include <ctype.h>
#include <stdio.h>

enum { VERSION_LIMIT = 24, SAMPLE_LIMIT = 64 };

static bool is_pointer_variable(js_mono *mono, uint64_t address, unsigned size) {
    (void)mono;
    return size == JS_MONO_WORD && address % JS_MONO_WORD == 0;
}

static bool is_version(js_mono *mono, uint64_t address, unsigned size) {
    (void)size;
    unsigned char text[2] = {0};
    js_target_read_some(mono->target, address, text, sizeof text);
    return isdigit(text[0]) && text[1] == '.' && js_mono_has_text(mono, address, strlen("4.8"));
}

static bool is_domain_list(js_mono *mono, uint64_t address, unsigned size) {
    return is_pointer_variable(mono, address, size) &&
           js_mono_word(mono, js_mono_word(mono, address)) == js_mono_word(mono, mono->root_domain);
}

static bool is_domain_count(js_mono *mono, uint64_t address, unsigned size) {
    (void)mono, (void)address;
    return size == sizeof(uint16_t);
}

static void read_version(js_mono *mono, char version[VERSION_LIMIT]) {
    memset(version, 0, VERSION_LIMIT);
    uint64_t address = js_mono_static_used_by(mono, "mono_get_runtime_build_info", is_version);
    if (address)
        js_target_read_some(mono->target, address, version, VERSION_LIMIT - 1);
    version[strspn(version, "0123456789.")] = 0;
}

/* What the first entries of the root domain's table showed. */
typedef struct sample {
    js_mono *mono;
    unsigned methods, trampolines;
    bool is_complete;
} sample;

static bool reject(js_error *error, const char *fault) {
    return js_fail(error, JS_UNSUPPORTED, "%s", fault);
}

/* Names are in the assemblies' files, which a core may have to do without, so they are not checked. */
static bool check_method(js_mono *mono, const js_mono_entry *entry, js_error *error) {
    uint64_t class = js_mono_word(mono, entry->owner + mono->layout.method.class);
    if (!js_mono_is_class(mono, class))
        return reject(error, "a method does not lead to its class");
    if (!js_mono_is_image(mono, js_mono_word(mono, class + mono->layout.class.image)))
        return reject(error, "a class does not lead to its assembly");
    JS_AUTO_FREE js_mono_clauses clauses = {0};
    uint32_t epilog_size;
    return js_mono_entry_clauses(mono, entry, &clauses, error) &&
           js_mono_entry_epilog_size(mono, entry, &epilog_size, error);
}

static bool check_entry(void *context, const js_mono_entry *entry, js_error *error) {
    sample *seen = context;
    js_mono *mono = seen->mono;
    if (entry->is_trampoline !=
        (js_mono_word(mono, entry->owner + mono->layout.trampoline.code) == entry->code))
        return reject(error, "its trampolines are not marked as such");
    if (entry->is_trampoline)
        seen->trampolines++;
    else if (entry->is_aot)
        return true;
    else if (check_method(mono, entry, error))
        seen->methods++;
    else
        return false;
    seen->is_complete = seen->methods == SAMPLE_LIMIT;
    return !seen->is_complete;
}

static uint64_t root_table(const js_mono *mono) {
    return js_mono_table_of(mono, js_mono_word(mono, mono->root_domain));
}

typedef struct cache_trial {
    js_mono *mono;
    uint64_t cache;
    unsigned fitting, misfits;
} cache_trial;

static bool caches_program(const js_mono *mono, uint64_t cache, uint32_t index) {
    uint64_t address;
    uint32_t size;
    uint8_t start[2];
    return js_mono_cached_unwind_program(mono, cache, index, &address, &size) &&
           js_target_read(mono->target, address, start, sizeof start, NULL) &&
           js_mono_unwind_has_preamble(mono->cpu->cpu, (js_bytes){start, sizeof start});
}

/* Every method has a program, but a few trampolines have an empty one. */
static bool try_cache(void *context, const js_mono_entry *entry, js_error *error) {
    (void)error;
    cache_trial *trial = context;
    if (entry->is_aot)
        return true;
    if (caches_program(trial->mono, trial->cache, entry->unwind_index))
        return ++trial->fitting < SAMPLE_LIMIT;
    trial->misfits += entry->is_trampoline ? 1 : SAMPLE_LIMIT;
    return trial->misfits < SAMPLE_LIMIT;
}

static bool is_unwind_cache(js_mono *mono, uint64_t address, unsigned size) {
    (void)size;
    for (int form = 0; form < 2; form++) {
        mono->has_inline_unwind_cache = form;
        cache_trial trial = {.mono = mono, .cache = js_mono_word(mono, address)};
        if (caches_program(mono, trial.cache, 0))
            js_mono_table_visit(mono, root_table(mono), try_cache, &trial, NULL);
        if (trial.fitting > trial.misfits)
            return true;
    }
    return false;
}

static bool not_started(js_error *error) {
    return js_fail(error, JS_NOT_FOUND, "Mono has not started yet");
}

/* Until the JIT has compiled a method there is little to check, and a layout that is a guess must wait. */
static bool check_layout(js_mono *mono, bool is_guess, js_error *error) {
    uint64_t table = root_table(mono);
    if (js_mono_word(mono, table) != js_mono_word(mono, mono->root_domain))
        return reject(error, "its root domain has no table of code where one should be");
    sample seen = {.mono = mono};
    if (!js_mono_table_visit(mono, table, check_entry, &seen, error) && !seen.is_complete)
        return false;
    if (!seen.methods && (is_guess || !seen.trampolines))
        return not_started(error);
    mono->unwind_cache = js_mono_static_anywhere(mono, is_unwind_cache);
    return mono->unwind_cache || reject(error, "its unwind programs cannot be found");
}

static bool is_verified_release(const char *version) {
    static const char *const releases[] = {"4.8.", "5.14.", "6.8.", "6.12."};
    for (size_t i = 0; i < JS_COUNT(releases); i++)
        if (js_text_starts_with(version, releases[i]))
            return true;
    return false;
}

/* The version says which known layout to try first, but the process has the last word. */
static bool choose_known_layout(js_mono *mono, const char *version, js_error *error) {
    js_mono_family likeliest = version[0] == '4' ? JS_MONO_4 : version[0] == '5' ? JS_MONO_5 : JS_MONO_6;
    likeliest = JS_MAX(likeliest, mono->cpu->first_family);
    js_mono_layout_of_family(likeliest, &mono->layout);
    if (check_layout(mono, !is_verified_release(version), error))
        return true;
    for (js_mono_family family = mono->cpu->first_family;
         family <= mono->cpu->last_family && error->status != JS_NOT_FOUND; family++) {
        js_mono_layout_of_family(family, &mono->layout);
        if (family != likeliest && check_layout(mono, true, NULL))
            return true;
    }
    return false;
}

static bool choose_layout(js_mono *mono, const char *version, js_error *error) {
    js_error rejection, cause;
    if (choose_known_layout(mono, version, &rejection))
        return true;
    if (rejection.status == JS_NOT_FOUND)
        return js_fail_as(error, &rejection);
    if (!js_mono_layout_from_dwarf(mono->target, mono->module, &mono->layout, &cause))
        return js_fail(error, JS_UNSUPPORTED,
                       "this build of Mono has an unknown layout (%s), and %s; install its debug symbols "
                       "(mono-runtime-dbg on Debian)",
                       rejection.message, cause.message);
    if (check_layout(mono, false, &cause))
        return true;
    if (cause.status == JS_NOT_FOUND)
        return js_fail_as(error, &cause);
    return js_fail(error, JS_UNSUPPORTED, "Mono's memory does not fit even its own debug information: %s",
                   cause.message);
}

static bool is_interpreting(js_mono *mono) {
    uint64_t flag;
    return js_module_export(mono->target, mono->module, "mono_use_interpreter", &flag) &&
           js_mono_u32(mono, flag);
}

bool js_mono_discover(js_mono *mono, char *description, size_t description_size, js_error *error) {
    mono->root_domain = js_mono_static_used_by(mono, "mono_get_root_domain", is_pointer_variable);
    if (!mono->root_domain)
        return js_fail(error, JS_UNSUPPORTED, "cannot find Mono's root domain in %s", mono->module->path);
    uint64_t root;
    if (!js_target_read_u64(mono->target, mono->root_domain, &root, error))
        return js_fail_within(error, "Mono's root domain");
    if (!root)
        return not_started(error);
    char version[VERSION_LIMIT];
    read_version(mono, version);
    if (!choose_layout(mono, version, error))
        return false;

    mono->domain_list = js_mono_static_used_by(mono, "mono_domain_get_by_id", is_domain_list);
    mono->domain_count = js_mono_static_used_by(mono, "mono_domain_get_by_id", is_domain_count);
    if (!mono->domain_list || !mono->domain_count)
        js_target_note(mono->target, "cannot find Mono's list of AppDomains: only the root domain is read");
    bool is_boehm =
        js_module_export(mono->target, mono->module, "GC_all_bottom_indices", &mono->boehm_tables);
    bool interprets = is_interpreting(mono);
    if (interprets)
        js_target_note(mono->target, "Mono is running its interpreter: managed frames are not shown. "
                                     "Run the program without --interpreter to see them");
    snprintf(description, description_size, "Mono %s%s(%s%s)", version, *version ? " " : "",
             is_boehm ? "Boehm" : "SGen", interprets ? ", interpreter" : "");
    return true;
}
