#include "diff/recording.h"

#include "runtime/traits.h"
#include "support/text.h"
#include "target/native.h"

#include <elfutils/libdwelf.h>
#include <fnmatch.h>

enum { WORD_LIMIT = 1 << 14, SETTING_SIZE_LIMIT = 4096 };

void js_recording_deinit(js_recording *recording) {
    js_snapshot_deinit(&recording->snapshot);
    js_capturer_release(&recording->capturer);
    js_assistant_destroy(recording->assistant);
    recording->assistant = NULL;
}

static bool add_text(js_snapshot *snapshot, const char *name, const js_buffer *value, js_error *error) {
    return js_buffer_check(value, error) &&
           js_snapshot_add_fact(snapshot, name, js_buffer_text(value), error);
}

static bool add_jit(js_snapshot *snapshot, js_target *target, const char *export, js_error *error) {
    uint64_t address;
    const js_module *module = export ? js_native_export(target, export, &address) : NULL;
    if (!module)
        return true;
    JS_AUTO_BUFFER text = {0};
    js_buffer_put(&text, module->path);
    uint64_t bias;
    Elf *elf = js_module_elf(target, module, &bias, NULL);
    const void *id;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
    for (ssize_t i = 0; i < size; i++)
        js_buffer_printf(&text, "%s%02x", i ? "" : ", build ", ((const uint8_t *)id)[i]);
    return add_text(snapshot, JS_FACT_JIT, &text, error);
}

static bool is_setting(const char *variable, const char *const *patterns) {
    JS_AUTO_FREE char *name = strndup(variable, strcspn(variable, "="));
    for (; name && *patterns; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

static int compare_values(const void *left, const void *right) {
    return strcmp(((const js_fact *)left)->value, ((const js_fact *)right)->value);
}

/* From the environment or the command line, through the C library's pointers to them, which a core has too.
 */
static bool add_settings(js_snapshot *snapshot, js_target *target, bool from_options,
                         const char *const *patterns, js_error *error) {
    uint64_t address;
    if (!patterns || !js_native_export(target, from_options ? "_dl_argv" : "environ", &address))
        return true;
    js_peek peek = {.target = target};
    uint64_t list = js_peek_u64(&peek, address);
    size_t first = snapshot->facts.count;
    JS_AUTO_BUFFER word = {0};
    for (size_t i = from_options; i < WORD_LIMIT && (address = js_peek_u64(&peek, list + i * sizeof address));
         i++) {
        js_buffer_truncate(&word, 0);
        if (!js_target_read_string(target, address, SETTING_SIZE_LIMIT, &word, NULL))
            continue;
        if (from_options && *js_buffer_text(&word) != '-')
            break;
        if (is_setting(js_buffer_text(&word), patterns) && !add_text(snapshot, JS_FACT_SETTING, &word, error))
            return false;
    }
    if (!from_options)
        qsort(snapshot->facts.items + first, snapshot->facts.count - first, sizeof(js_fact), compare_values);
    return true;
}

bool js_recording_begin(js_recording *recording, js_runtime *runtime, js_error *error) {
    js_snapshot *snapshot = &recording->snapshot;
    recording->runtime = runtime;
    snapshot->elf_machine = js_target_cpu(runtime->target)->elf_machine;
    if (!(recording->capturer = js_capturer_create(runtime, error)) ||
        !js_snapshot_add_fact(snapshot, JS_FACT_RUNTIME, runtime->description, error))
        return false;
    const js_runtime_traits *traits = runtime->ops->traits;
    return !traits || (add_jit(snapshot, runtime->target, traits->jit_export, error) &&
                       add_settings(snapshot, runtime->target, false, traits->setting_patterns, error) &&
                       add_settings(snapshot, runtime->target, true, traits->option_patterns, error));
}

static bool keep(js_recording *recording, const js_body *body, js_error *error) {
    if (recording->writer && !js_snapshot_write_body(recording->writer, body, error))
        return false;
    return js_vector_push(&recording->snapshot.bodies,
                          recording->writer ? (js_body){.identity = body->identity} : *body) ||
           js_fail_memory(error);
}

bool js_recording_add(js_recording *recording, js_method *method, js_error *error) {
    JS_CLEANUP(js_arena_deinit) js_arena passing = {0};
    js_arena *arena = recording->writer ? &passing : &recording->snapshot.arena;
    js_body body;
    return js_capture_body(recording->capturer, method, arena, &body, error) && keep(recording, &body, error);
}

static bool add_program(js_snapshot *snapshot, js_error *error) {
    for (size_t i = 0; i < snapshot->bodies.count; i++) {
        const js_identity *identity = &snapshot->bodies.items[i].identity;
        if (identity->assembly &&
            (js_text_ends_with(identity->name, ".Main") || js_text_ends_with(identity->name, ".<Main>$")))
            return js_snapshot_add_fact(snapshot, JS_FACT_PROGRAM, identity->assembly, error);
    }
    return true;
}

bool js_recording_add_all(js_recording *recording, bool precompiled, js_error *error) {
    js_snapshot *snapshot = &recording->snapshot;
    JS_AUTO_FREE js_methods methods = {0};
    if (!js_runtime_methods(recording->runtime, precompiled, &methods, error))
        return false;
    recording->assistant = js_assistant_start(recording->runtime, &methods);
    size_t missed = 0;
    js_error cause = {0};
    for (size_t i = 0; i < methods.count; i++) {
        const js_body *ready = js_assistant_body(recording->assistant, i);
        if (methods.items[i]->code.is_stub ||
            (ready ? keep(recording, ready, &cause) : js_recording_add(recording, methods.items[i], &cause)))
            continue;
        if (cause.status == JS_NO_MEMORY)
            return js_fail_as(error, &cause);
        missed++;
    }
    if (missed) {
        JS_AUTO_BUFFER text = {0};
        js_buffer_printf(&text, "%zu of the methods could not be read and are missing (%s)", missed,
                         cause.message);
        if (!add_text(snapshot, JS_FACT_CAUTION, &text, error))
            return false;
    }
    const js_runtime_traits *traits = recording->runtime->ops->traits;
    const char *caution = traits && traits->caution ? traits->caution(snapshot) : NULL;
    return add_program(snapshot, error) &&
           (!caution || js_snapshot_add_fact(snapshot, JS_FACT_CAUTION, caution, error)) &&
           js_target_check_shortage(recording->runtime->target, error);
}
