#include "symfile/publisher.h"

/* Past this many small files, they are merged into one. */
enum { SMALL_BATCH_LIMIT = 16 };

typedef struct kept_method {
    js_method *method;
    JS_VECTOR(const char *) aliases; /* in the method's arena */
    bool has_new_alias;
} kept_method;

static void free_kept(kept_method *kept) {
    if (kept)
        free(kept->aliases.items);
    free(kept);
}

bool js_publisher_keep(js_publisher *publisher, js_method *method, const char *alias, js_error *error) {
    kept_method *kept = js_map_get(&publisher->kept, method->code.start);
    if (!kept) {
        kept = calloc(1, sizeof *kept);
        if (!kept || !js_map_put(&publisher->kept, method->code.start, kept)) {
            free(kept);
            return js_fail_memory(error);
        }
    }
    if (kept->method != method)
        kept->aliases.count = 0;
    kept->method = method;
    for (size_t i = 0; alias && i < kept->aliases.count; i++)
        if (strcmp(kept->aliases.items[i], alias) == 0)
            return true;
    kept->has_new_alias |= alias != NULL;
    const char *copy = alias ? js_arena_string(&method->arena, alias) : NULL;
    return !alias || (copy && js_vector_push(&kept->aliases, copy)) || js_fail_memory(error);
}

js_method *js_publisher_method_at(const js_publisher *publisher, uint64_t address) {
    for (size_t i = 0; i < publisher->published.capacity; i++) {
        js_method *method = publisher->published.slots[i].value;
        if (method && address - method->code.start < method->code.size)
            return method;
    }
    return NULL;
}

static void add_aliases(js_publisher *publisher, js_symfile_function *function) {
    kept_method *kept = js_map_get(&publisher->kept, function->start);
    if (!kept)
        return;
    function->aliases = kept->aliases.items;
    function->alias_count = kept->aliases.count;
    kept->has_new_alias = false;
}

static bool want_kept(js_publisher *publisher, js_survey *survey, js_error *error) {
    js_map current = {0};
    bool has_room = true;
    for (size_t i = 0; i < publisher->kept.capacity; i++) {
        js_map_slot slot = publisher->kept.slots[i];
        kept_method *kept = slot.value;
        if (!kept || !js_method_is_current(kept->method) || !js_map_put(&current, slot.key, kept))
            free_kept(kept);
        else if (!js_map_get(&survey->special_methods, slot.key))
            has_room &= js_map_put(&survey->methods, slot.key, kept->method);
    }
    js_map_deinit(&publisher->kept);
    publisher->kept = current;
    return has_room || js_fail_memory(error);
}

static void withdraw(js_publisher *publisher, js_batch *batch) {
    js_take_back(&publisher->courier, &batch->file);
    free(batch->methods.items);
    free(batch->bridges.items);
    *batch = (js_batch){0};
}

static bool publish(js_publisher *publisher, js_target *target, const js_symfile_function *functions,
                    size_t count, js_batch *batch, js_error *error) {
    return js_deliver_functions(&publisher->courier, target, functions, count, &batch->awaited, &batch->file,
                                error);
}

static bool is_small(size_t method_count) {
    return method_count < JS_SYMFILE_FUNCTION_LIMIT / 2;
}

/* Where the survey's special functions are, and those of `methods` that `except` lacks. */
static bool list_extents(const js_survey *survey, const js_map *methods, const js_map *except,
                         js_extents *extents) {
    bool has_room = true;
    for (size_t i = 0; i < survey->special.count; i++) {
        const js_symfile_function *function = &survey->special.items[i];
        has_room &=
            js_vector_push(extents, (js_address_range){function->start, function->start + function->size});
    }
    for (size_t i = 0; i < methods->capacity; i++) {
        const js_method *method = methods->slots[i].value;
        if (method && !js_map_get(except, method->code.start))
            has_room &= js_vector_push(
                extents, (js_address_range){method->code.start, method->code.start + method->code.size});
    }
    js_extents_sort(extents);
    return has_room;
}

static bool publish_methods(js_publisher *publisher, js_target *target, js_method *const *methods,
                            size_t count, const js_extents *others, js_error *error) {
    JS_AUTO_FREE js_symfile_function *functions = calloc(count, sizeof *functions);
    js_batch batch = {0};
    if (!functions || !js_vector_reserve(&publisher->batches, publisher->batches.count + 1) ||
        !js_vector_reserve(&batch.methods, count))
        return js_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        functions[i] = js_symfile_describe(methods[i]);
        add_aliases(publisher, &functions[i]);
        batch.methods.items[batch.methods.count++] = methods[i];
    }
    bool is_laid_out =
        is_small(count) || js_bridge_gaps(functions, count, others, &batch.bridges) || js_fail_memory(error);
    if (!is_laid_out || !publish(publisher, target, functions, count, &batch, error)) {
        withdraw(publisher, &batch);
        return false;
    }
    publisher->batches.items[publisher->batches.count++] = batch;
    for (size_t i = 0; i < count; i++)
        if (!js_map_put(&publisher->published, methods[i]->code.start, methods[i]))
            return js_fail_memory(error);
    return true;
}

static bool may_stay(js_method *method, const js_survey *survey) {
    return js_method_is_current(method) && !js_map_get(&survey->special_methods, method->code.start);
}

/* The sound methods of a batch that is withdrawn join those that are wanted. */
static bool withdraw_outdated(js_publisher *publisher, js_survey *survey, js_error *error) {
    size_t small_count = 0, kept = 0;
    bool has_room = true;
    for (size_t i = 0; i < publisher->batches.count; i++)
        small_count += is_small(publisher->batches.items[i].methods.count);
    JS_AUTO_FREE js_extents newcomers = {0};
    if (small_count < publisher->batches.count &&
        !list_extents(survey, &survey->methods, &publisher->published, &newcomers))
        return js_fail_memory(error);
    for (size_t i = 0; i < publisher->batches.count; i++) {
        js_batch *batch = &publisher->batches.items[i];
        bool is_outdated = (small_count > SMALL_BATCH_LIMIT && is_small(batch->methods.count)) ||
                           js_awaited_has_arrived(&batch->awaited) ||
                           js_bridges_cover(&batch->bridges, &newcomers);
        for (size_t k = 0; k < batch->methods.count && !is_outdated; k++) {
            const kept_method *wanted = js_map_get(&publisher->kept, batch->methods.items[k]->code.start);
            is_outdated = !may_stay(batch->methods.items[k], survey) || (wanted && wanted->has_new_alias);
        }
        if (!is_outdated) {
            publisher->batches.items[kept++] = *batch;
            continue;
        }
        for (size_t k = 0; k < batch->methods.count; k++) {
            js_method *method = batch->methods.items[k];
            js_map_remove(&publisher->published, method->code.start);
            if (may_stay(method, survey))
                has_room &= js_map_put(&survey->methods, method->code.start, method);
        }
        withdraw(publisher, batch);
    }
    publisher->batches.count = kept;
    return has_room || js_fail_memory(error);
}

static bool publish_wanted(js_publisher *publisher, js_target *target, const js_survey *survey,
                           js_error *error) {
    const js_map *wanted = &survey->methods;
    JS_AUTO_FREE js_methods methods = {0};
    for (size_t i = 0; i < wanted->capacity; i++) {
        js_method *method = wanted->slots[i].value;
        if (method && !method->code.is_described && !js_map_get(&publisher->published, method->code.start) &&
            !js_vector_push(&methods, method))
            return js_fail_memory(error);
    }
    js_vector_sort(&methods, js_compare_methods);
    JS_AUTO_FREE js_extents others = {0};
    if (!is_small(methods.count) && !list_extents(survey, &publisher->published, &(js_map){0}, &others))
        return js_fail_memory(error);
    for (size_t first = 0; first < methods.count; first += JS_SYMFILE_FUNCTION_LIMIT)
        if (!publish_methods(publisher, target, methods.items + first,
                             JS_MIN(methods.count - first, (size_t)JS_SYMFILE_FUNCTION_LIMIT), &others,
                             error))
            return false;
    return true;
}

bool js_publisher_update(js_publisher *publisher, js_runtime *runtime, js_survey *survey, js_error *error) {
    js_target *target = runtime->target;
    bool has_new_special = survey->special_digest != publisher->special_digest;
    if (has_new_special) {
        withdraw(publisher, &publisher->special);
        js_take_back(&publisher->courier, &publisher->stand_in);
        publisher->special_digest = survey->special_digest;
    }
    for (size_t i = 0; i < survey->special.count; i++)
        add_aliases(publisher, &survey->special.items[i]);
    if (!want_kept(publisher, survey, error) || !withdraw_outdated(publisher, survey, error) ||
        !publish_wanted(publisher, target, survey, error) ||
        (has_new_special && !js_deliver_stand_in(&publisher->courier, target, &survey->native_steps,
                                                 &publisher->stand_in, error)))
        return false;
    size_t special_count = JS_MIN(survey->special.count, (size_t)JS_SYMFILE_FUNCTION_LIMIT);
    return !has_new_special || !special_count ||
           publish(publisher, target, survey->special.items, special_count, &publisher->special, error);
}

bool js_publisher_has_departed(const js_publisher *publisher) {
    for (size_t i = 0; i < publisher->published.capacity; i++) {
        const js_method *method = publisher->published.slots[i].value;
        if (method && method->is_gone)
            return true;
    }
    return false;
}

void js_publisher_clear(js_publisher *publisher) {
    for (size_t i = 0; i < publisher->batches.count; i++)
        withdraw(publisher, &publisher->batches.items[i]);
    withdraw(publisher, &publisher->special);
    js_take_back(&publisher->courier, &publisher->stand_in);
    free(publisher->batches.items);
    for (size_t i = 0; i < publisher->kept.capacity; i++)
        free_kept(publisher->kept.slots[i].value);
    js_map_deinit(&publisher->kept);
    js_map_deinit(&publisher->published);
    *publisher = (js_publisher){.courier = publisher->courier};
}
