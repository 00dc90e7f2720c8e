#include "target/target_state.h"

#include "support/shortage.h"
#include "support/text.h"

enum { NOTE_LIMIT = 200 };

js_target *js_target_create(const js_cpu *cpu, const js_target_ops *ops, void *source, js_error *error) {
    js_target *target = calloc(1, sizeof *target);
    struct js_page_cache *pages = js_page_cache_create();
    if (target && pages) {
        *target = (js_target){.cpu = cpu,
                              .ops = ops,
                              .source = source,
                              .epoch = 1,
                              .pages = pages,
                              .shortages = js_shortage_count(),
                              .shortage_note = SIZE_MAX};
        return target;
    }
    free(target);
    free(pages);
    if (ops->close)
        ops->close(source);
    js_fail_memory(error);
    return NULL;
}

void js_target_destroy(js_target *target) {
    if (!target)
        return;
    if (target->ops->close)
        target->ops->close(target->source);
    js_native_destroy(target->native);
    free(target->pages);
    free(target->threads.items);
    free(target->mappings.items);
    js_arena_deinit(&target->mapping_paths);
    for (size_t i = 0; i < target->notes.count; i++)
        free(target->notes.items[i]);
    free(target->notes.items);
    free(target);
}

js_target *js_target_twin(js_target *target) {
    return target->ops->twin ? target->ops->twin(target->source) : NULL;
}

const js_cpu *js_target_cpu(const js_target *target) {
    return target->cpu;
}

void js_target_invalidate(js_target *target) {
    target->epoch++;
    target->has_threads = target->has_mappings = false;
}

uint64_t js_target_epoch(const js_target *target) {
    return target->epoch;
}

const js_threads *js_target_threads(js_target *target, js_error *error) {
    if (!target->has_threads) {
        target->threads.count = 0;
        if (target->ops->threads && !target->ops->threads(target->source, &target->threads, error))
            return NULL;
        target->has_threads = true;
    }
    return &target->threads;
}

unsigned js_mapping_flags(const char *permissions) {
    unsigned flags = 0;
    for (unsigned i = 0; i < strlen("rwxs") && permissions[i]; i++)
        flags |= (unsigned)(permissions[i] == "rwxs"[i]) << i;
    return flags;
}

static int compare_mappings(const void *a, const void *b) {
    return JS_COMPARE(((const js_mapping *)a)->start, ((const js_mapping *)b)->start);
}

void js_mappings_sort(js_mappings *mappings) {
    js_vector_sort(mappings, compare_mappings);
}

const js_mappings *js_target_mappings(js_target *target, js_error *error) {
    if (!target->has_mappings) {
        target->mappings.count = 0;
        js_arena_deinit(&target->mapping_paths);
        if (target->ops->mappings &&
            !target->ops->mappings(target->source, &target->mapping_paths, &target->mappings, error))
            return NULL;
        js_mappings_sort(&target->mappings);
        target->has_mappings = true;
    }
    return &target->mappings;
}

static int compare_address_to_mapping(const void *key, const void *element) {
    uint64_t address = *(const uint64_t *)key;
    const js_mapping *mapping = element;
    return address < mapping->start ? -1 : address >= mapping->end;
}

const js_mapping *js_mappings_find(const js_mappings *mappings, uint64_t address) {
    if (!mappings || !mappings->count)
        return NULL;
    return bsearch(&address, mappings->items, mappings->count, sizeof(js_mapping),
                   compare_address_to_mapping);
}

const js_mapping *js_target_mapping_at(js_target *target, uint64_t address) {
    return js_mappings_find(js_target_mappings(target, NULL), address);
}

size_t js_path_length_without_deleted(const char *path) {
    static const char mark[] = " (deleted)";
    return strlen(path) - (js_text_ends_with(path, mark) ? strlen(mark) : 0);
}

void js_target_locate(js_target *target, const char *path, js_buffer *local_path) {
    if (target->ops->locate)
        target->ops->locate(target->source, path, local_path);
    else
        js_buffer_put(local_path, path);
}

void js_target_note(js_target *target, const char *format, ...) {
    if (target->notes.count == NOTE_LIMIT)
        return;
    js_buffer note = {0};
    va_list arguments;
    va_start(arguments, format);
    js_buffer_vprintf(&note, format, arguments);
    va_end(arguments);
    bool wanted = !note.failed;
    for (size_t i = 0; wanted && i < target->notes.count; i++)
        wanted = strcmp(target->notes.items[i], note.data) != 0;
    if (!wanted || !js_vector_push(&target->notes, note.data))
        js_buffer_deinit(&note);
}

bool js_target_note_lacking(js_target *target) {
    JS_AUTO_BUFFER names = {0};
    if (target->ops->list_lacking && !target->has_noted_lacking) {
        size_t count = target->ops->list_lacking(target->source, &names);
        if (count)
            js_target_note(target, "the core needs %zu file%s that this machine lacks (use --sysroot): %s",
                           count, count == 1 ? "" : "s", js_buffer_text(&names));
        target->has_noted_lacking = true;
    }
    return target->has_noted_lacking;
}

static const char shortage_note[] = "jitscope ran out of memory, so frames, names or lines may be missing";

bool js_target_check_shortage(const js_target *target, js_error *error) {
    return target->shortages == js_shortage_count() || js_fail(error, JS_NO_MEMORY, "%s", shortage_note);
}

const char *js_target_note_at(js_target *target, size_t index) {
    if (target->shortage_note == SIZE_MAX && target->shortages != js_shortage_count())
        target->shortage_note = target->notes.count;
    if (index == target->shortage_note)
        return shortage_note;
    index -= index > target->shortage_note;
    return index < target->notes.count ? target->notes.items[index] : NULL;
}
