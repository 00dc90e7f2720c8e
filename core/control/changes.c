#include "control/changes.h"

#include "control/borrowed_call.h"

#include <sys/mman.h>

enum { PAGE = 4096 };

/* A map holds no null pointer, so a saved byte is an index into this. */
static const char byte_values[UINT8_MAX + 1];

void js_changes_deinit(js_changes *changes) {
    js_map_deinit(&changes->bytes);
    free(changes->unprotected.items);
    free(changes->patchable.items);
    *changes = (js_changes){.host = changes->host, .target = changes->target};
}

static bool write_memory(js_changes *changes, uint64_t address, const void *bytes, size_t size,
                         js_error *error) {
    return changes->host->write_memory(changes->host->context, address, bytes, size) ||
           js_fail(error, JS_SYSTEM, "cannot write to the process at 0x%" PRIx64, address);
}

bool js_changes_write(void *context, uint64_t address, const void *bytes, size_t size, js_error *error) {
    js_changes *changes = context;
    JS_AUTO_FREE uint8_t *old = malloc(size + 1);
    if (!old)
        return js_fail_memory(error);
    if (!js_target_read(changes->target, address, old, size, error))
        return false;
    if (memcmp(old, bytes, size) == 0)
        return true;
    for (size_t i = 0; i < size; i++)
        if (!js_map_get(&changes->bytes, address + i) &&
            !js_map_put(&changes->bytes, address + i, (void *)&byte_values[old[i]]))
            return js_fail_memory(error);
    js_target_note(changes->target, "asked the runtime to announce new code; detaching undoes that");
    bool written = write_memory(changes, address, bytes, size, error);
    js_target_invalidate(changes->target);
    return written;
}

static bool protect(js_changes *changes, js_address_range range, int protection, js_error *error) {
    const js_host *host = changes->host;
    uint64_t size = range.end - range.start;
    bool done = host->protect ? host->protect(host->context, range.start, size, protection) ||
                                    js_fail(error, JS_SYSTEM, "the process refused mprotect")
                              : js_borrowed_mprotect(changes->target, (int)changes->tid, range.start, size,
                                                     protection, error);
    js_target_invalidate(changes->target);
    return done;
}

static bool covers(const js_address_range *ranges, size_t count, uint64_t address) {
    for (size_t i = 0; i < count; i++)
        if (ranges[i].start <= address && address < ranges[i].end)
            return true;
    return false;
}

/* The runtime can free shared memory and map it anew, but not under a method that it keeps for good. */
static bool remember_writable(js_changes *changes, uint64_t address, js_error *error) {
    const js_method *method = changes->runtime ? js_runtime_method_at(changes->runtime, address, NULL) : NULL;
    uint64_t page = address / PAGE * PAGE;
    return !method || method->code.may_unload ||
           js_vector_push(&changes->patchable, ((js_address_range){page, page + PAGE})) ||
           js_fail_memory(error);
}

bool js_changes_allow_breakpoint(js_changes *changes, uint64_t address, js_error *error) {
    if (covers(changes->patchable.items, changes->patchable.count, address))
        return true;
    const js_mapping *mapping = js_target_mapping_at(changes->target, address);
    if (!mapping || !(mapping->flags & JS_MAP_EXECUTE))
        return true;
    js_address_range range = {mapping->start, mapping->end};
    bool is_shared = (mapping->flags & JS_MAP_SHARED) || strstr(mapping->path, "memfd:");
    if (!is_shared)
        return js_vector_push(&changes->patchable, range) || js_fail_memory(error);
    if (mapping->flags & JS_MAP_WRITE)
        return remember_writable(changes, address, error);
    if (!js_vector_reserve(&changes->unprotected, changes->unprotected.count + 1))
        return js_fail_memory(error);
    if (!protect(changes, range, PROT_READ | PROT_WRITE | PROT_EXEC, error))
        return js_fail_within(error,
                              "cannot make managed code take breakpoints (DOTNET_EnableWriteXorExecute=0 "
                              "makes that unnecessary)");
    js_target_note(changes->target, "made the pages of some managed code writable, so that they take "
                                    "breakpoints; detaching undoes that");
    return js_vector_push(&changes->unprotected, range);
}

/* Only what is still as we left it: the runtime may have freed some of the range. */
static bool protect_again(js_changes *changes, js_address_range range, js_error *error) {
    enum { AS_LEFT = JS_MAP_WRITE | JS_MAP_EXECUTE };
    while (range.start < range.end) {
        if (!js_target_mappings(changes->target, error))
            return false;
        const js_mapping *mapping = js_target_mapping_at(changes->target, range.start);
        js_address_range part = {range.start, mapping ? JS_MIN(mapping->end, range.end) : range.start + PAGE};
        if (mapping && (mapping->flags & AS_LEFT) == AS_LEFT &&
            !protect(changes, part, PROT_READ | PROT_EXEC, error))
            return false;
        range.start = part.end;
    }
    return true;
}

/* Free slots go last. */
static int compare_slots(const void *left, const void *right) {
    const js_map_slot *a = left, *b = right;
    return a->value && b->value ? JS_COMPARE(a->key, b->key) : JS_COMPARE(!a->value, !b->value);
}

/* It must work when memory has run out, so it sorts the map in place, which ends its use as one. */
static bool restore_bytes(js_changes *changes, js_error *error) {
    js_map_slot *saved = changes->bytes.slots;
    if (saved)
        qsort(saved, changes->bytes.capacity, sizeof *saved, compare_slots);
    uint8_t run[PAGE];
    for (size_t i = 0, size = 0; saved && i < changes->bytes.count; i++) {
        run[size++] = (const char *)saved[i].value - byte_values;
        uint64_t end = saved[i].key + 1;
        if (size < sizeof run && i + 1 < changes->bytes.count && saved[i + 1].key == end)
            continue;
        if (!write_memory(changes, end - size, run, size, error))
            return false;
        size = 0;
    }
    return true;
}

bool js_changes_remain(const js_changes *changes) {
    return changes->bytes.count || changes->unprotected.count;
}

bool js_changes_undo(js_changes *changes, js_error *error) {
    bool undone = restore_bytes(changes, error);
    js_map_deinit(&changes->bytes);
    size_t left = 0;
    for (size_t i = 0; i < changes->unprotected.count; i++)
        if (!protect_again(changes, changes->unprotected.items[i], error))
            changes->unprotected.items[left++] = changes->unprotected.items[i];
    changes->unprotected.count = left;
    return undone && !left;
}
