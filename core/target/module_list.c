/* Which ELF modules are mapped where. */
#include "support/text.h"
#include "target/elf_header.h"
#include "target/module_state.h"
#include "target/target_state.h"

enum { MODULE_LIMIT = 1 << 16 };

typedef JS_VECTOR(js_module_state *) module_states;

/* Code in no module, such as a stub that a debugger's steps keep entering. */
typedef struct loose_code {
    uint64_t address, first_bytes;
} loose_code;

struct js_native {
    js_map all;           /* every module ever seen, by a hash of its start and identity */
    module_states mapped; /* as of `listed_epoch`, ascending */
    uint64_t listed_epoch;
    loose_code loose[16];
    size_t next_loose;
};

void js_native_destroy(struct js_native *native) {
    if (!native)
        return;
    for (size_t i = 0; i < native->all.capacity; i++) {
        js_module_state *state = native->all.slots[i].value;
        if (state) {
            js_module_close(state);
            js_arena_deinit(&state->arena);
        }
    }
    js_map_deinit_owned(&native->all);
    free(native->mapped.items);
    free(native);
}

static bool read_header(js_target *target, uint64_t start, js_elf_header *header) {
    uint8_t page[JS_ELF_HEADER_PAGE];
    size_t size = js_target_read_some(target, start, page, sizeof page);
    return js_elf_header_parse((js_bytes){page, size}, header);
}

static js_module_state *remember(struct js_native *native, const js_module *module, uint64_t identity) {
    uint64_t key = js_hash(&module->start, sizeof module->start, identity);
    js_module_state *known = js_map_get(&native->all, key);
    if (known) {
        known->module.end = module->end;
        return known;
    }
    js_module_state *state = malloc(sizeof *state);
    if (!state)
        return NULL;
    *state = (js_module_state){.module = *module, .identity = identity, .descriptor = -1};
    state->module.path = js_arena_string(&state->arena, module->path);
    if (state->module.path && js_map_put(&native->all, key, state))
        return state;
    js_arena_deinit(&state->arena);
    free(state);
    return NULL;
}

/* A file that is mapped only to be read claims more room than it has. */
static uint64_t end_before_next_file(const js_mappings *mappings, size_t first, uint64_t end) {
    const char *path = mappings->items[first].path;
    for (size_t i = first + 1; i < mappings->count && mappings->items[i].start < end; i++)
        if (mappings->items[i].path[0] == '/' && strcmp(mappings->items[i].path, path) != 0)
            return mappings->items[i].start;
    return end;
}

/* The kernel leaves the room between segments that are aligned to 64 KB, as on arm64, for other mappings. A
 * runtime's first code often lands inside the loader. */
static void find_hole(const js_mappings *mappings, size_t first, js_module_state *state) {
    enum { HOLE_LIMIT = 128 << 10 };
    uint64_t end = mappings->items[first].end;
    for (size_t i = first + 1; i < mappings->count && mappings->items[i].start < state->module.end; i++) {
        const js_mapping *next = &mappings->items[i];
        if (strcmp(next->path, mappings->items[first].path) != 0)
            continue;
        if (next->start > end && next->start - end < HOLE_LIMIT) {
            state->hole_start = end;
            state->hole_end = next->start;
            return;
        }
        end = next->end;
    }
}

static void list_modules(js_target *target) {
    struct js_native *native = target->native;
    native->listed_epoch = target->epoch;
    native->mapped.count = 0;
    const js_mappings *mappings = js_target_mappings(target, NULL);
    uint64_t covered = 0;
    for (size_t i = 0; mappings && i < mappings->count; i++) {
        const js_mapping *mapping = &mappings->items[i];
        bool is_file = mapping->path[0] == '/' && !js_text_starts_with(mapping->path, "/dev/");
        bool is_runnable = is_file || js_text_starts_with(mapping->path, "/dev/shm/") ||
                           strcmp(mapping->path, "[vdso]") == 0;
        js_elf_header header;
        if (!is_runnable || mapping->file_offset != 0 || mapping->start < covered ||
            !read_header(target, mapping->start, &header) || mapping->start + header.extent < mapping->start)
            continue;
        if (native->mapped.count == MODULE_LIMIT) {
            js_target_note(target, "more than %d ELF files are mapped, and the rest are ignored",
                           MODULE_LIMIT);
            return;
        }
        covered = end_before_next_file(mappings, i, mapping->start + header.extent);
        js_module_state *state =
            remember(native, &(js_module){mapping->path, mapping->start, covered}, header.identity);
        if (state && js_vector_push(&native->mapped, state)) {
            state->checked_epoch = target->epoch;
            find_hole(mappings, i, state);
        }
    }
}

static struct js_native *native_of(js_target *target) {
    if (!target->native)
        target->native = calloc(1, sizeof *target->native);
    return target->native;
}

static int compare_address_to_module(const void *key, const void *element) {
    uint64_t address = *(const uint64_t *)key;
    const js_module *module = &(*(js_module_state *const *)element)->module;
    return address < module->start ? -1 : address >= module->end;
}

static js_module_state *find_mapped(const struct js_native *native, uint64_t address) {
    if (!native->mapped.count)
        return NULL;
    js_module_state **found = bsearch(&address, native->mapped.items, native->mapped.count,
                                      sizeof(js_module_state *), compare_address_to_module);
    return found && !(address >= (*found)->hole_start && address < (*found)->hole_end) ? *found : NULL;
}

/* Reading one page at each stop is far cheaper than listing the mappings again. */
static bool is_still_mapped(js_target *target, js_module_state *state) {
    js_elf_header header;
    if (state->checked_epoch != target->epoch && read_header(target, state->module.start, &header) &&
        header.identity == state->identity)
        state->checked_epoch = target->epoch;
    return state->checked_epoch == target->epoch;
}

static bool is_still_loose(js_target *target, uint64_t address) {
    const struct js_native *native = target->native;
    uint64_t bytes;
    for (size_t i = 0; native && address && i < JS_COUNT(native->loose); i++)
        if (native->loose[i].address == address && js_target_read_u64(target, address, &bytes, NULL) &&
            bytes == native->loose[i].first_bytes)
            return true;
    return false;
}

bool js_target_has_code_at(js_target *target, uint64_t address) {
    if (is_still_loose(target, address))
        return true;
    const js_mapping *mapping = js_target_mapping_at(target, address);
    return mapping && (mapping->flags == 0 || (mapping->flags & JS_MAP_EXECUTE));
}

static void remember_if_loose(js_target *target, uint64_t address) {
    struct js_native *native = target->native;
    loose_code code = {.address = address};
    if (js_target_has_code_at(target, address) &&
        js_target_read_u64(target, address, &code.first_bytes, NULL))
        native->loose[native->next_loose++ % JS_COUNT(native->loose)] = code;
}

const js_module *js_module_at(js_target *target, uint64_t address) {
    struct js_native *native = native_of(target);
    if (!native)
        return NULL;
    js_module_state *state = find_mapped(native, address);
    if (native->listed_epoch != target->epoch &&
        !(state ? is_still_mapped(target, state) : is_still_loose(target, address))) {
        list_modules(target);
        if (!(state = find_mapped(native, address)))
            remember_if_loose(target, address);
    }
    return state ? &state->module : NULL;
}

const js_module *js_module_by_index(js_target *target, size_t index) {
    struct js_native *native = native_of(target);
    if (native && native->listed_epoch != target->epoch)
        list_modules(target);
    return native && index < native->mapped.count ? &native->mapped.items[index]->module : NULL;
}
