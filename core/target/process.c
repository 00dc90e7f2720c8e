#include "target/process.h"

#include "target/proc_status.h"
#include "target/target_state.h"
#include "target/tracer.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#ifdef __aarch64__
#define HOST_CPU js_cpu_arm64
#else
#define HOST_CPU js_cpu_x64
#endif

typedef struct process {
    int pid;
    int memory;
    js_tids held;
    js_buffer root;
    char jail[PATH_MAX]; /* the folder of a chroot, with which /proc begins its paths; else empty */
} process;

static size_t read_memory(void *source, uint64_t address, void *buffer, size_t size) {
    const process *self = source;
    ssize_t got = pread(self->memory, buffer, size, (off_t)address);
    return got < 0 ? 0 : got;
}

static bool list_threads(void *source, js_threads *threads, js_error *error) {
    const process *self = source;
    JS_AUTO_FREE js_tids listed = {0};
    if (!self->held.count && !js_list_tids(self->pid, &listed, error))
        return false;
    const js_tids *tids = self->held.count ? &self->held : &listed;
    for (size_t i = 0; i < tids->count; i++) {
        js_thread thread = {.tid = tids->items[i]};
        js_tracer_registers(&HOST_CPU, tids->items[i], &thread.registers);
        /* It may have been on its way out when it was told to stop. */
        if (!thread.registers.known && js_thread_is_exiting(tids->items[i]))
            continue;
        if (!js_vector_push(threads, thread))
            return js_fail_memory(error);
    }
    return true;
}

static char *skip_field(char *text) {
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* It is the one character that the kernel escapes. */
static char *restore_line_breaks(char *path) {
    static const char escaped[] = "\\012";
    for (char *found = path; (found = strstr(found, escaped)); found++) {
        const char *rest = found + strlen(escaped);
        *found = '\n';
        memmove(found + 1, rest, strlen(rest) + 1);
    }
    return path;
}

js_mapping js_mapping_parse(char *line) {
    js_mapping mapping = {0};
    line[strcspn(line, "\n")] = '\0';
    mapping.start = strtoull(line, &line, 16);
    mapping.end = strtoull(line + (*line == '-'), &line, 16);
    line = skip_field(line);
    mapping.flags = js_mapping_flags(line);
    line = skip_field(line);
    mapping.file_offset = strtoull(line, NULL, 16);
    mapping.path = restore_line_breaks(skip_field(skip_field(skip_field(line))));
    return mapping;
}

static bool list_mappings(void *source, js_arena *paths, js_mappings *mappings, js_error *error) {
    const process *self = source;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/maps", self->pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return js_fail_errno(error, "cannot open %s", path);
    JS_AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    bool listed = true;
    while (listed && getline(&line, &capacity, file) > 0) {
        js_mapping mapping = js_mapping_parse(line);
        listed = (mapping.path = js_arena_string(paths, mapping.path)) && js_vector_push(mappings, mapping);
    }
    fclose(file);
    return listed || js_fail_memory(error);
}

/* The kernel still has a file that was removed or replaced, and shows it to a privileged user. */
static bool locate_deleted(process *self, const char *path, js_buffer *local_path) {
    JS_CLEANUP(js_arena_deinit) js_arena paths = {0};
    JS_AUTO_FREE js_mappings mappings = {0};
    list_mappings(self, &paths, &mappings, NULL);
    for (size_t i = 0; i < mappings.count; i++) {
        const js_mapping *mapping = &mappings.items[i];
        if (strcmp(mapping->path, path) != 0)
            continue;
        char link[96];
        snprintf(link, sizeof link, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, self->pid, mapping->start,
                 mapping->end);
        if (access(link, R_OK) != 0)
            return false;
        js_buffer_put(local_path, link);
        return true;
    }
    return false;
}

static void locate(void *source, const char *path, js_buffer *local_path) {
    process *self = source;
    if (path[js_path_length_without_deleted(path)] && locate_deleted(self, path, local_path))
        return;
    size_t jail_length = strlen(self->jail);
    if (strncmp(path, self->jail, jail_length) == 0 && path[jail_length] == '/')
        path += jail_length;
    js_buffer_put(local_path, js_buffer_text(&self->root));
    js_buffer_append(local_path, path, js_path_length_without_deleted(path));
}

static void close_process(void *source) {
    process *self = source;
    js_tracer_release(&self->held);
    js_close_descriptor(&self->memory);
    js_buffer_deinit(&self->root);
    free(self);
}

static js_target *twin(void *source) {
    const process *self = source;
    return js_process_observe(self->pid, js_buffer_text(&self->root), NULL);
}

static const js_target_ops process_ops = {
    .read = read_memory,
    .threads = list_threads,
    .mappings = list_mappings,
    .locate = locate,
    .twin = twin,
    .close = close_process,
    .has_only_mappings = true,
};

static bool has_own_mounts(int pid) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/ns/mnt", pid);
    struct stat theirs, ours;
    return stat(path, &theirs) == 0 && stat("/proc/self/ns/mnt", &ours) == 0 && theirs.st_ino != ours.st_ino;
}

static bool open_process(process *self, const char *sysroot, bool stop, js_error *error) {
    if (stop && !js_tracer_stop(self->pid, &self->held, error))
        return false;
    /* The main thread may have exited, and then has no memory or maps. */
    if (stop)
        self->pid = self->held.items[0];
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/root", self->pid);
    if (readlink(path, self->jail, sizeof self->jail - 1) <= (ssize_t)strlen("/"))
        self->jail[0] = '\0';
    if (sysroot && *sysroot && strcmp(sysroot, "/") != 0)
        js_buffer_put(&self->root, sysroot);
    else if (self->jail[0] || has_own_mounts(self->pid))
        js_buffer_put(&self->root, path);
    snprintf(path, sizeof path, "/proc/%d/mem", self->pid);
    self->memory = open(path, O_RDONLY | O_CLOEXEC);
    if (self->memory < 0)
        return js_fail_errno(error, "cannot open %s", path);
    return js_buffer_check(&self->root, error);
}

static js_target *create(int pid, const char *sysroot, bool stop, js_error *error) {
    process *self = malloc(sizeof *self);
    if (!self) {
        js_fail_memory(error);
        return NULL;
    }
    *self = (process){.pid = pid, .memory = -1};
    if (open_process(self, sysroot, stop, error))
        return js_target_create(&HOST_CPU, &process_ops, self, error);
    close_process(self);
    return NULL;
}

js_target *js_process_attach(int pid, const char *sysroot, js_error *error) {
    return create(pid, sysroot, true, error);
}

js_target *js_process_observe(int pid, const char *sysroot, js_error *error) {
    return create(pid, sysroot, false, error);
}

bool js_process_has_replaced_program(js_target *target) {
    /* The file stays tied to the old address space, and then reads as empty instead of failing. */
    const process *self = target->source;
    char byte;
    return pread(self->memory, &byte, 1, 0) == 0;
}
