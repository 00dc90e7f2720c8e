#include "control/breakpoints.h"

#include "support/text.h"
#include "target/host_threads.h"
#include "target/native.h"

void js_breakpoints_deinit(js_breakpoints *breakpoints) {
    for (size_t i = 0; i < breakpoints->wishes.count; i++)
        js_wish_destroy(breakpoints->wishes.items[i]);
    free(breakpoints->wishes.items);
    *breakpoints = (js_breakpoints){
        .traps = breakpoints->traps, .want = breakpoints->want, .context = breakpoints->context};
}

static js_wish *wish_for(const js_breakpoints *breakpoints, const char *location) {
    for (size_t i = 0; i < breakpoints->wishes.count; i++)
        if (strcmp(breakpoints->wishes.items[i]->location, location) == 0)
            return breakpoints->wishes.items[i];
    return NULL;
}

static void drop_unwished(js_breakpoints *breakpoints, const char *const *locations, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < breakpoints->wishes.count; i++) {
        js_wish *wish = breakpoints->wishes.items[i];
        size_t k = 0;
        while (k < count && strcmp(locations[k], wish->location) != 0)
            k++;
        if (k < count)
            breakpoints->wishes.items[kept++] = wish;
        else
            js_wish_destroy(wish);
    }
    breakpoints->has_changed |= kept != breakpoints->wishes.count;
    breakpoints->wishes.count = kept;
}

bool js_breakpoints_set(js_breakpoints *breakpoints, const char *const *locations, size_t count,
                        js_error *error) {
    drop_unwished(breakpoints, locations, count);
    for (size_t i = 0; i < count; i++) {
        if (locations[i][0] == '*' &&
            !js_changes_allow_breakpoint(breakpoints->traps->changes, strtoull(locations[i] + 1, NULL, 0),
                                         error))
            return false;
        js_wish *wish = wish_for(breakpoints, locations[i]) ? NULL : js_wish_create(locations[i]);
        if (wish && !js_vector_push(&breakpoints->wishes, wish)) {
            js_wish_destroy(wish);
            return js_fail_memory(error);
        }
        breakpoints->has_changed |= wish != NULL;
    }
    return true;
}

/* Code that was compiled for debugging inlines nothing. */
static void warn_of_inlining(js_wish *wish, const js_wished_method *wished, js_method *body) {
    const char *tier = js_method_identity(body)->tier;
    if (wish->has_warned_of_inlining || !wished->may_be_inlined || (tier && strcmp(tier, "MinOpts") == 0))
        return;
    wish->has_warned_of_inlining = true;
    js_target_note(body->runtime->target,
                   "optimized code may inline %s, and a breakpoint does not stop in such a copy",
                   wished->name);
}

static bool cover(js_breakpoints *breakpoints, js_wish *wish, js_method *body, js_error *error) {
    const js_wished_method *wished = js_wish_find(wish, body);
    if (!wished)
        return true;
    warn_of_inlining(wish, wished, body);
    bool needs_alias = wish->symbol && strcmp(wish->symbol, js_method_identity(body)->name) != 0;
    js_changes *changes = breakpoints->traps->changes;
    return js_changes_allow_breakpoint(changes, body->code.start, error) &&
           js_changes_allow_breakpoint(changes, body->code.start + body->code.size - 1, error) &&
           breakpoints->want(breakpoints->context, body, needs_alias ? wish->symbol : NULL, error);
}

static bool cover_existing(js_breakpoints *breakpoints, js_runtime *runtime, js_wish *wish, js_error *error) {
    JS_AUTO_FREE js_methods bodies = {0};
    JS_AUTO_BUFFER pattern = {0};
    /* One search by the pattern finds the bodies of all its methods. */
    if (wish->pattern && wish->covered < wish->methods.count) {
        js_method_name_without_arguments(wish->pattern, &pattern);
        js_runtime_match(runtime, js_buffer_text(&pattern), &bodies, NULL);
    }
    for (; wish->covered < wish->methods.count; wish->covered++)
        if (!wish->pattern)
            js_runtime_match(runtime, wish->methods.items[wish->covered].name, &bodies, NULL);
    for (size_t i = 0; i < bodies.count; i++)
        if (!cover(breakpoints, wish, bodies.items[i], error))
            return false;
    return true;
}

typedef struct search {
    js_breakpoints *breakpoints;
    const char *core_library; /* the first assembly's path */
    size_t count;
} search;

static bool is_beside(const char *path, const char *other) {
    size_t folder = other ? (size_t)(js_path_base(other) - other) : 0;
    return path && other && strncmp(path, other, folder) == 0;
}

static bool search_assembly(void *context, uint64_t handle, js_assembly *assembly, js_error *error) {
    search *self = context;
    self->count++;
    self->core_library = self->core_library ? self->core_library : assembly->path;
    for (size_t i = 0; i < self->breakpoints->wishes.count; i++) {
        js_wish *wish = self->breakpoints->wishes.items[i];
        if (!js_wish_search(wish, handle, assembly, is_beside(assembly->path, self->core_library), error))
            return false;
        self->breakpoints->has_changed |= wish->covered < wish->methods.count;
    }
    return true;
}

static bool note_loaded(void *loaded, uint64_t handle, js_assembly *assembly, js_error *error) {
    return js_map_put(loaded, js_wish_assembly_key(handle, assembly), loaded) || js_fail_memory(error);
}

/* A program that keeps loading and unloading an assembly would otherwise fill the runtime's table. */
static bool forget_unloaded(js_breakpoints *breakpoints, js_runtime *runtime, size_t loaded_count,
                            js_error *error) {
    /* The oldest wish has met the most. */
    if (!breakpoints->wishes.count || breakpoints->wishes.items[0]->searched.count <= loaded_count)
        return true;
    JS_CLEANUP(js_map_deinit) js_map loaded = {0};
    if (!runtime->ops->watch->assemblies(runtime, note_loaded, &loaded, error))
        return false;
    for (size_t i = 0; i < breakpoints->wishes.count; i++)
        js_wish_keep_only(breakpoints->wishes.items[i], &loaded);
    return true;
}

static bool request_news(js_breakpoints *breakpoints, js_runtime *runtime, js_error *error) {
    JS_AUTO_VECTOR(js_watched_method) watched = {0};
    for (size_t i = 0; i < breakpoints->wishes.count; i++) {
        const js_wish *wish = breakpoints->wishes.items[i];
        for (size_t k = 0; k < wish->methods.count; k++)
            if (!js_vector_push(&watched, wish->methods.items[k].watched))
                return js_fail_memory(error);
    }
    const js_watch_ops *watch = runtime->ops->watch;
    return !watch->request || watch->request(runtime, watched.items, watched.count, js_changes_write,
                                             breakpoints->traps->changes, error);
}

static bool search_loaded(js_breakpoints *breakpoints, js_runtime *runtime, js_error *error) {
    search job = {.breakpoints = breakpoints};
    if (!runtime->ops->watch->assemblies(runtime, search_assembly, &job, error) ||
        !forget_unloaded(breakpoints, runtime, job.count, error))
        return false;
    if (!breakpoints->has_changed)
        return true;
    breakpoints->has_changed = false;
    /* The request comes first, since other threads may be compiling meanwhile. */
    bool done = request_news(breakpoints, runtime, error);
    for (size_t i = 0; done && i < breakpoints->wishes.count; i++)
        done = cover_existing(breakpoints, runtime, breakpoints->wishes.items[i], error);
    return done;
}

static bool await_runtime(js_breakpoints *breakpoints, js_error *error) {
    const js_runtime_ops *kind;
    for (size_t i = 0; (kind = js_runtime_kind(i)); i++) {
        js_trap trap = {.roles = JS_TRAP_STARTED};
        if (kind->watch &&
            js_native_export(breakpoints->traps->changes->target, kind->watch->started_function,
                             &trap.address) &&
            !js_traps_add(breakpoints->traps, trap, error))
            return false;
    }
    return true;
}

bool js_breakpoints_arm(js_breakpoints *breakpoints, js_runtime *runtime, js_error *error) {
    if (!breakpoints->wishes.count) {
        js_traps_drop(breakpoints->traps, JS_TRAP_STARTED | JS_TRAP_NEWS);
        bool had_hook = breakpoints->has_hook;
        breakpoints->has_hook = false;
        return !had_hook || !runtime || request_news(breakpoints, runtime, error);
    }
    if (!runtime)
        return await_runtime(breakpoints, error);
    const js_watch_ops *watch = runtime->ops->watch;
    if (!watch)
        return js_fail(error, JS_UNSUPPORTED, "%s does not announce new code", runtime->description);
    js_trap trap = {.roles = JS_TRAP_NEWS};
    if (!breakpoints->has_hook &&
        !(watch->hook(runtime, &trap.address, error) && js_traps_add(breakpoints->traps, trap, error)))
        return false;
    breakpoints->has_hook = true;
    return !breakpoints->has_changed || search_loaded(breakpoints, runtime, error);
}

bool js_breakpoints_hear(js_breakpoints *breakpoints, js_runtime *runtime, int64_t tid, js_error *error) {
    const js_watch_ops *watch = runtime->ops->watch;
    js_news news = {0};
    const js_cpu *cpu = js_target_cpu(runtime->target);
    js_thread thread = {.tid = tid};
    js_host_fetch_registers(breakpoints->traps->changes->host, cpu, &thread,
                            UINT64_C(1) << cpu->arguments[0] | UINT64_C(1) << cpu->arguments[1]);
    if (!watch->news(runtime, &thread.registers, &news, error))
        return false;
    bool may_have_assembly = news.kind == JS_NEWS_ASSEMBLY || (news.kind == JS_NEWS_CODE && !watch->request);
    if (may_have_assembly && !search_loaded(breakpoints, runtime, error))
        return false;
    if (news.kind != JS_NEWS_CODE)
        return true;
    js_method *body = js_runtime_record(runtime, &news.code, error);
    for (size_t i = 0; body && i < breakpoints->wishes.count; i++)
        if (!cover(breakpoints, breakpoints->wishes.items[i], body, error))
            return false;
    return body;
}

bool js_breakpoints_accept(const js_breakpoints *breakpoints, const char *location, js_method *body) {
    const js_wish *wish = wish_for(breakpoints, location);
    return !wish || !wish->file || js_wish_find(wish, body);
}

void js_breakpoints_explain(js_breakpoints *breakpoints, js_target *target) {
    for (size_t i = 0; breakpoints->has_hook && i < breakpoints->wishes.count; i++) {
        js_wish *wish = breakpoints->wishes.items[i];
        if (wish->methods.count || wish->has_explained)
            continue;
        wish->has_explained = true;
        JS_AUTO_BUFFER reason = {0};
        js_wish_explain(wish, &reason);
        js_target_note(target, "a breakpoint is pending: %s", js_buffer_text(&reason));
    }
}
