/* mock_process CORE LOCATION...
 *
 * Shows a core to the interface for debuggers as if it were a stopped process. Sets breakpoints, begins each
 * kind of step in the first thread, and detaches, printing all that jitscope asks of its host. Messages go to
 * standard error. The exit status is 3 if the process was left changed, else 2 if memory ran out. */
#include "jitscope/debugger.h"
#include "support/file.h"
#include "support/map.h"
#include "support/shortage.h"
#include "target/core_file.h"

#include <stdio.h>
#include <sys/mman.h>

enum { FAILED = 2, LEFT_CHANGED = 3, CHANGE_LIMIT = 4096 };

/* The host itself allocates nothing once it is ready, so that every failure is jitscope's. */
static struct {
    js_target *core;
    const js_threads *threads;
    const js_mappings *mappings;
    struct written_byte {
        uint64_t address;
        uint8_t value;
    } bytes[CHANGE_LIMIT]; /* the latest is last */
    size_t byte_count;
    long trap_count, writable_size;
} process;

static size_t read_memory(void *context, uint64_t address, void *buffer, size_t size) {
    (void)context;
    size = js_target_read_some(process.core, address, buffer, size);
    for (size_t i = 0; i < process.byte_count; i++)
        if (process.bytes[i].address - address < size)
            ((uint8_t *)buffer)[process.bytes[i].address - address] = process.bytes[i].value;
    return size;
}

static bool write_memory(void *context, uint64_t address, const void *bytes, size_t size) {
    (void)context;
    if (size > CHANGE_LIMIT - process.byte_count)
        abort();
    for (size_t i = 0; i < size; i++)
        process.bytes[process.byte_count++] = (struct written_byte){address + i, ((const uint8_t *)bytes)[i]};
    return printf("write %" PRIx64 " %" PRIx64 "\n", address, js_hash(bytes, size, 0)) > 0;
}

static void list_threads(void *context, js_sink *sink, bool in_full) {
    (void)context, (void)in_full;
    for (size_t i = 0; i < process.threads->count; i++) {
        const js_thread *thread = &process.threads->items[i];
        js_sink_thread(sink, thread->tid, thread->registers.known, thread->registers.values);
    }
}

static bool read_register(void *context, int64_t tid, unsigned number, uint64_t *value) {
    (void)context;
    *value = process.threads->items[0].registers.values[number];
    return tid == process.threads->items[0].tid;
}

static void list_mappings(void *context, js_sink *sink) {
    (void)context;
    for (size_t i = 0; i < process.mappings->count; i++) {
        const js_mapping *each = &process.mappings->items[i];
        /* A mapping that is writable now may be one that jitscope has made so. */
        bool is_writable =
            (each->flags & JS_MAP_WRITE) || (process.writable_size && strstr(each->path, "memfd:"));
        const char permissions[] = {'r', is_writable ? 'w' : '-', each->flags & JS_MAP_EXECUTE ? 'x' : '-',
                                    'p', 0};
        js_sink_mapping(sink, each->start, each->end, each->file_offset, permissions, each->path);
    }
}

static bool protect(void *context, uint64_t address, uint64_t size, int protection) {
    (void)context;
    process.writable_size += protection & PROT_WRITE ? (long)size : -(long)size;
    return printf("protect %" PRIx64 " %d\n", address, protection) > 0;
}

static void set_trap(void *context, uint64_t address, bool is_set) {
    (void)context;
    process.trap_count += is_set ? 1 : -1;
    printf("trap %" PRIx64 " %d\n", address, is_set);
}

static bool load(void *context, uint64_t id, const char *path, const char *overlapping) {
    (void)context, (void)overlapping;
    JS_CLEANUP(js_file_unmap) js_bytes file = {0};
    return js_file_map(path, &file, NULL) &&
           printf("load %" PRIu64 " %" PRIx64 "\n", id, js_hash(file.data, file.size, 0)) > 0;
}

static void unload(void *context, uint64_t id) {
    (void)context;
    printf("unload %" PRIu64 "\n", id);
}

static void print(void *context, bool is_message, const char *text, size_t size) {
    (void)context;
    fwrite(text, 1, size, is_message ? stderr : stdout);
}

static bool is_as_it_was(void) {
    for (size_t i = 0; i < process.byte_count; i++) {
        uint8_t now = 0, before = 0;
        read_memory(NULL, process.bytes[i].address, &now, 1);
        js_target_read_some(process.core, process.bytes[i].address, &before, 1);
        if (now != before)
            return false;
    }
    /* Pages cannot be protected again without a list of the mappings, and that takes memory. */
    return !process.trap_count && (!process.writable_size || js_shortage_count());
}

static void control(js_inferior *inferior, const char *const *locations, size_t count) {
    const js_thread *thread = &process.threads->items[0];
    uint64_t sp = thread->registers.values[js_target_cpu(process.core)->sp];
    js_inferior_sync(inferior);
    js_inferior_set_breakpoints(inferior, thread->tid, locations, count);
    for (js_step_kind kind = JS_STEP_OVER; kind <= JS_STEP_TO; kind++) {
        printf("step %d: %" PRIx64 "\n", kind, js_inferior_will_step(inferior, thread->tid, sp, kind));
        js_inferior_changed(inferior);
        js_inferior_sync(inferior);
    }
    js_inferior_will_detach(inferior, thread->tid);
}

int main(int argc, char **argv) {
    static const js_host host = {.write = print,
                                 .load = load,
                                 .unload = unload,
                                 .read = read_memory,
                                 .threads = list_threads,
                                 .mappings = list_mappings,
                                 .read_register = read_register,
                                 .write_memory = write_memory,
                                 .protect = protect,
                                 .set_trap = set_trap};
    static char output[1 << 16];
    setvbuf(stdout, output, _IOFBF, sizeof output);
    js_error error = {.message = "see the top of mock_process.c"};
    if (argc < 2 || !(process.core = js_core_file_open(argv[1], NULL, NULL, &error)) ||
        !(process.threads = js_target_threads(process.core, &error)) ||
        !(process.mappings = js_target_mappings(process.core, &error))) {
        fprintf(stderr, "%s\n", error.message);
        return FAILED;
    }
    js_inferior_source source = {.elf_machine = js_target_cpu(process.core)->elf_machine};
    js_inferior *inferior = js_inferior_create(&host, &source);
    if (inferior)
        control(inferior, (const char *const *)argv + 2, argc - 2);
    js_inferior_destroy(inferior);
    int status = !is_as_it_was() ? LEFT_CHANGED : js_shortage_count() ? FAILED : 0;
    js_target_destroy(process.core);
    return status;
}
