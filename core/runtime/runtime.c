#include "runtime/runtime.h"

#include "jitscope/debugger.h"
#include "support/numbers.h"
#include "target/native.h"

#define ENTRY(name) extern const js_runtime_ops js_runtime_##name;
#include "runtimes.inc"
#undef ENTRY

static const js_runtime_ops *const known_runtimes[] = {
#define ENTRY(name) &js_runtime_##name,
#include "runtimes.inc"
#undef ENTRY
    NULL,
};

static const struct {
    const js_runtime_ops *ops;
    const char *name;
} exports[] = {
#define ENTRY(runtime, name) {&js_runtime_##runtime, #name},
#include "runtime_exports.inc"
#undef ENTRY
};

const char *js_runtime_export(size_t index) {
    return index < JS_COUNT(exports) ? exports[index].name : NULL;
}

const int *js_runtime_private_signals(const char *name) {
    static const int none[] = {0};
    for (size_t i = 0; i < JS_COUNT(exports); i++)
        if (strcmp(exports[i].name, name) == 0 && exports[i].ops->private_signals)
            return exports[i].ops->private_signals;
    return none;
}

const char *js_runtime_superseded_setting(const char *name) {
    for (size_t i = 0; i < JS_COUNT(exports); i++)
        if (strcmp(exports[i].name, name) == 0)
            return exports[i].ops->superseded_setting;
    return NULL;
}

const js_runtime_ops *js_runtime_kind(size_t index) {
    return index < JS_COUNT(known_runtimes) ? known_runtimes[index] : NULL;
}

js_runtime *js_runtime_open(const js_runtime_ops *ops, js_target *target, void *state, js_error *error) {
    js_runtime *runtime = malloc(sizeof *runtime);
    if (!runtime) {
        js_fail_memory(error);
        return NULL;
    }
    *runtime = (js_runtime){.ops = ops, .target = target, .state = state};
    if (ops->open(runtime, error))
        return runtime;
    free(runtime);
    return NULL;
}

/* A target has one runtime, so a library must not take the place of one that has yet to start. */
static bool awaits_earlier_runtime(js_target *target, const js_runtime_ops *ops) {
    uint64_t address;
    for (size_t i = 0; i < JS_COUNT(exports) && exports[i].ops != ops; i++)
        if (js_native_export(target, exports[i].name, &address))
            return true;
    return false;
}

js_runtime *js_runtime_detect(js_target *target, js_error *error) {
    js_error cause = {JS_NOT_FOUND, "no .NET or Mono runtime has started in this process"};
    for (const js_runtime_ops *const *ops = known_runtimes; *ops; ops++) {
        js_error failure = {0};
        js_runtime *runtime = js_runtime_open(*ops, target, NULL, &failure);
        if (runtime && !awaits_earlier_runtime(target, *ops))
            return runtime;
        js_runtime_destroy(runtime);
        if (!runtime && failure.status != JS_NOT_FOUND)
            cause = failure;
    }
    js_fail_as(error, &cause);
    return NULL;
}

static void destroy_method(js_method *method) {
    if (method)
        js_arena_deinit(&method->arena);
    free(method);
}

void js_runtime_sweep(js_runtime *runtime) {
    for (size_t i = 0; i < runtime->departed.count; i++)
        destroy_method(runtime->departed.items[i]);
    if (runtime->departed.count)
        js_map_deinit(&runtime->answers);
    runtime->departed.count = 0;
}

void js_runtime_destroy(js_runtime *runtime) {
    if (!runtime)
        return;
    runtime->ops->close(runtime);
    js_runtime_sweep(runtime);
    for (size_t i = 0; i < runtime->methods.capacity; i++)
        destroy_method(runtime->methods.slots[i].value);
    js_map_deinit(&runtime->methods);
    js_map_deinit(&runtime->answers);
    free(runtime->departed.items);
    free(runtime);
}

static bool same_code(const js_code *a, const js_code *b) {
    return a->start == b->start && a->size == b->size && a->is_stub == b->is_stub && a->handle == b->handle &&
           memcmp(a->private, b->private, sizeof a->private) == 0;
}

static bool retire(js_method *method, js_error *error) {
    if (!js_vector_push(&method->runtime->departed, method))
        return js_fail_memory(error);
    js_map_remove(&method->runtime->methods, method->code.start);
    method->is_gone = true;
    memset(method->runtime->lasting, 0, sizeof method->runtime->lasting);
    return true;
}

js_method *js_runtime_record(js_runtime *runtime, const js_code *code, js_error *error) {
    js_method *method = js_map_get(&runtime->methods, code->start);
    if (!method || !same_code(&method->code, code)) {
        if (method && !retire(method, error))
            return NULL;
        method = calloc(1, sizeof *method);
        if (!method || !js_map_put(&runtime->methods, code->start, method)) {
            free(method);
            js_fail_memory(error);
            return NULL;
        }
        method->code = *code;
        method->runtime = runtime;
    }
    method->checked_epoch = js_target_epoch(runtime->target);
    return method;
}

static js_method *find_lasting(const js_runtime *runtime, uint64_t address) {
    for (size_t i = 0; i < JS_COUNT(runtime->lasting); i++) {
        js_method *method = runtime->lasting[i];
        if (method && address - method->code.start < method->code.size)
            return method;
    }
    return NULL;
}

static js_method *keep_if_lasting(js_runtime *runtime, js_method *method) {
    if (method && !method->code.may_unload && !method->code.is_stub)
        runtime->lasting[runtime->next_lasting++ % JS_COUNT(runtime->lasting)] = method;
    return method;
}

js_method *js_runtime_method_at(js_runtime *runtime, uint64_t address, js_error *error) {
    js_method *lasting = find_lasting(runtime, address);
    if (lasting)
        return lasting;
    if (runtime->epoch != js_target_epoch(runtime->target)) {
        runtime->epoch = js_target_epoch(runtime->target);
        js_map_deinit(&runtime->answers);
    }
    /* The runtime's own address stands for "none of mine". */
    void *answer = js_map_get(&runtime->answers, address);
    if (!answer) {
        js_code code = {0};
        js_error failure = {0};
        if (runtime->ops->find(runtime, address, &code, &failure))
            answer = keep_if_lasting(runtime, js_runtime_record(runtime, &code, error));
        else if (failure.status == JS_NOT_FOUND)
            answer = runtime;
        else
            js_fail_as(error, &failure);
        if (answer)
            js_map_put(&runtime->answers, address, answer);
    }
    if (answer != runtime)
        return answer;
    js_error_set(error, JS_NOT_FOUND, "there is no managed code at 0x%" PRIx64, address);
    return NULL;
}

bool js_method_is_current(js_method *method) {
    js_runtime *runtime = method->runtime;
    bool is_doubtful = method->code.may_unload && method->checked_epoch != js_target_epoch(runtime->target);
    if (!method->is_gone && is_doubtful &&
        js_runtime_method_at(runtime, method->code.start, NULL) != method) {
        if (!method->is_gone)
            retire(method, NULL);
        return false;
    }
    return !method->is_gone;
}

typedef struct listing {
    js_runtime *runtime;
    js_methods *methods;
} listing;

static bool add_listed(void *context, const js_code *code, js_error *error) {
    const listing *self = context;
    js_method *method = js_runtime_record(self->runtime, code, error);
    return method && (js_vector_push(self->methods, method) || js_fail_memory(error));
}

int js_compare_methods(const void *a, const void *b) {
    return JS_COMPARE((*(js_method *const *)a)->code.start, (*(js_method *const *)b)->code.start);
}

bool js_runtime_methods(js_runtime *runtime, bool precompiled, js_methods *methods, js_error *error) {
    if (!runtime->ops->list(runtime, precompiled, add_listed, &(listing){runtime, methods}, error))
        return false;
    js_vector_sort(methods, js_compare_methods);
    return true;
}

bool js_runtime_match(js_runtime *runtime, const char *method, js_methods *methods, js_error *error) {
    uint64_t address;
    if (js_parse_hex(method, &address)) {
        js_method *found = js_runtime_method_at(runtime, address, error);
        return found && (js_vector_push(methods, found) || js_fail_memory(error));
    }
    JS_AUTO_FREE js_methods all = {0};
    runtime->sought = method;
    bool is_listed = js_runtime_methods(runtime, true, &all, error);
    runtime->sought = NULL;
    if (!is_listed)
        return false;
    size_t before = methods->count;
    for (size_t i = 0; i < all.count; i++)
        if (js_method_name_matches(method, js_method_identity(all.items[i])->name) &&
            !js_vector_push(methods, all.items[i]))
            return js_fail_memory(error);
    return methods->count > before || js_fail(error, JS_NOT_FOUND, "no compiled method matches '%s'", method);
}
