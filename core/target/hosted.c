#include "target/hosted.h"

#include "target/core_link_map.h"
#include "target/process.h"
#include "target/target_state.h"

_Static_assert((int)JS_HOST_REGISTER_LIMIT == (int)JS_REGISTER_LIMIT, "hosts give whole register sets");

typedef struct hosted {
    const js_host *host;
    js_target *local; /* the process as /proc shows it, or NULL */
    js_buffer sysroot, executable;
    const char *executable_name; /* in mappings that came from the link map */
    bool wants_all_registers;
} hosted;

struct js_sink {
    js_threads *threads;
    js_mappings *mappings;
    js_arena *paths;
    uint64_t entry_point;
    bool failed;
};

const char *js_register_name(unsigned elf_machine, unsigned number) {
    const js_cpu *cpu = js_cpu_of_elf_machine(elf_machine);
    return cpu && number < cpu->register_count ? cpu->register_names[number] : NULL;
}

bool js_register_is_needed_to_walk(unsigned elf_machine, unsigned number) {
    const js_cpu *cpu = js_cpu_of_elf_machine(elf_machine);
    return cpu &&
           (number == cpu->pc || number == cpu->sp || number == cpu->fp || number == cpu->return_column);
}

void js_sink_thread(js_sink *sink, int64_t tid, uint64_t known, const uint64_t *registers) {
    js_thread thread = {.tid = tid};
    for (unsigned number = 0; number < JS_REGISTER_LIMIT; number++)
        if (known >> number & 1)
            js_register_set(&thread.registers, number, registers[number]);
    sink->failed |= !js_vector_push(sink->threads, thread);
}

static void add_mapping(js_sink *sink, js_mapping mapping) {
    mapping.path = js_arena_string(sink->paths, mapping.path);
    sink->failed |= !mapping.path || !js_vector_push(sink->mappings, mapping);
}

void js_sink_maps_line(js_sink *sink, char *line) {
    add_mapping(sink, js_mapping_parse(line));
}

void js_sink_mapping(js_sink *sink, uint64_t start, uint64_t end, uint64_t file_offset,
                     const char *permissions, const char *path) {
    add_mapping(sink, (js_mapping){start, end, file_offset, js_mapping_flags(permissions), path});
}

void js_sink_entry_point(js_sink *sink, uint64_t address) {
    sink->entry_point = address;
}

static size_t read_local(const hosted *self, uint64_t address, void *buffer, size_t size) {
    return self->local ? self->local->ops->read(self->local->source, address, buffer, size) : 0;
}

static size_t read_memory(void *source, uint64_t address, void *buffer, size_t size) {
    const hosted *self = source;
    return self->host->read ? self->host->read(self->host->context, address, buffer, size)
                            : read_local(self, address, buffer, size);
}

static bool list_threads(void *source, js_threads *threads, js_error *error) {
    const hosted *self = source;
    if (!self->host->threads)
        return !self->local || self->local->ops->threads(self->local->source, threads, error);
    js_sink sink = {.threads = threads};
    self->host->threads(self->host->context, &sink, self->wants_all_registers);
    return !sink.failed || js_fail_memory(error);
}

static const js_target_ops hosted_ops;

/* Nothing is known of what lies between the files, so that counts as mappings without flags. */
static bool add_files_and_gaps(const js_mappings *files, js_mappings *mappings) {
    const uint64_t lowest = UINT64_C(1) << 32, top = UINT64_C(1) << 48;
    uint64_t covered = lowest;
    for (size_t i = 0; i <= files->count; i++) {
        uint64_t next = i < files->count ? files->items[i].start : top;
        if ((covered < next && !js_vector_push(mappings, (js_mapping){covered, next, .path = ""})) ||
            (i < files->count && !js_vector_push(mappings, files->items[i])))
            return false;
        covered = i < files->count ? JS_MAX(covered, files->items[i].end) : top;
    }
    return true;
}

static bool list_linked_files(hosted *self, const js_sink *sink, js_error *error) {
    JS_CLEANUP(js_core_notes_deinit) js_core_notes found = {.entry_point = sink->entry_point};
    return js_core_files_from_link_map(&found, self->executable.data, &self->executable_name, &hosted_ops,
                                       self, sink->paths, error) &&
           (add_files_and_gaps(&found.files, sink->mappings) || js_fail_memory(error));
}

static bool list_mappings(void *source, js_arena *paths, js_mappings *mappings, js_error *error) {
    hosted *self = source;
    self->executable_name = NULL;
    if (self->local)
        return self->local->ops->mappings(self->local->source, paths, mappings, error);
    js_sink sink = {.mappings = mappings, .paths = paths};
    if (self->host->mappings)
        self->host->mappings(self->host->context, &sink);
    /* Where a server cannot open files, GDB reads this machine's /proc, and so lists some other process. */
    js_mappings_sort(mappings);
    if (sink.entry_point && self->executable.size && !js_mappings_find(mappings, sink.entry_point)) {
        mappings->count = 0;
        return list_linked_files(self, &sink, error);
    }
    return !sink.failed || js_fail_memory(error);
}

static void locate(void *source, const char *path, js_buffer *local_path) {
    const hosted *self = source;
    if (self->local)
        js_target_locate(self->local, path, local_path);
    else if (self->executable_name && strcmp(path, self->executable_name) == 0)
        js_buffer_put(local_path, self->executable.data);
    else
        js_buffer_printf(local_path, "%s%s", js_buffer_text(&self->sysroot), path);
}

static void close_hosted(void *source) {
    hosted *self = source;
    js_target_destroy(self->local);
    js_buffer_deinit(&self->sysroot);
    js_buffer_deinit(&self->executable);
    free(self);
}

static const js_target_ops hosted_ops = {
    .read = read_memory,
    .threads = list_threads,
    .mappings = list_mappings,
    .locate = locate,
    .close = close_hosted,
};

js_target *js_hosted_open(const js_host *host, const js_inferior_source *source, js_error *error) {
    const js_cpu *cpu = js_cpu_of_elf_machine(source->elf_machine);
    if (!cpu || !cpu->register_count) {
        js_error_set(error, JS_UNSUPPORTED, "live processes of this CPU are not supported");
        return NULL;
    }
    hosted *self = calloc(1, sizeof *self);
    if (!self) {
        js_fail_memory(error);
        return NULL;
    }
    self->host = host;
    js_buffer_put(&self->sysroot, source->sysroot ? source->sysroot : "");
    js_buffer_put(&self->executable, source->executable ? source->executable : "");
    if (js_buffer_check(&self->sysroot, error) && js_buffer_check(&self->executable, error) &&
        (!source->pid || (self->local = js_process_observe(source->pid, source->sysroot, error))))
        return js_target_create(cpu, &hosted_ops, self, error);
    close_hosted(self);
    return NULL;
}

size_t js_hosted_read_directly(js_target *target, uint64_t address, void *buffer, size_t size) {
    return read_local(target->source, address, buffer, size);
}

bool js_hosted_has_replaced_program(js_target *target) {
    const hosted *self = target->source;
    return self->local && js_process_has_replaced_program(self->local);
}

void js_hosted_want_all_registers(js_target *target, bool wanted) {
    hosted *self = target->source;
    self->wants_all_registers = wanted;
    if (wanted)
        target->has_threads = false;
}
