/* mock_debugger --core FILE [--exe FILE] [--sysroot DIR] [--reads FILE] [COMMAND_LINE...]
 *
 * Has the core's symbol files written, with their variables and types, as a debugger does, and prints a hash
 * of each. Then runs commands of the shell's on the same core.
 *
 * With --reads, FILE gets "SITE ADDRESS SIZE" for the first read of each address. SITE stands for the code
 * that made the read, so that one field of many records has one site. */
#include "command/command.h"
#include "command/inferior.h"
#include "support/file.h"
#include "target/target_state.h"

#include <execinfo.h>
#include <stdio.h>

enum { PAGE = 4096, SITE_DEPTH = 6 };

static struct {
    const js_target_ops *core;
    js_target_ops ops;
    js_map refused_pages, addresses;
    FILE *file;
} recorder;

static bool is_first(js_map *seen, uint64_t address) {
    return !js_map_get(seen, address) && js_map_put(seen, address, seen);
}

static size_t record_read(void *source, uint64_t address, void *buffer, size_t size) {
    /* When the cache is denied a page, it passes on each read of that page as it was made. */
    if (size == PAGE && address % PAGE == 0 && is_first(&recorder.refused_pages, address))
        return 0;
    size = recorder.core->read(source, address, buffer, size);
    if (size && is_first(&recorder.addresses, address)) {
        void *callers[SITE_DEPTH];
        uint64_t site = js_hash(callers, backtrace(callers, SITE_DEPTH) * sizeof *callers, 0);
        fprintf(recorder.file, "%" PRIu64 " %" PRIu64 " %zu\n", site, address, size);
    }
    return size;
}

static void record_reads(js_target *target) {
    recorder.core = target->ops;
    recorder.ops = *target->ops;
    recorder.ops.read = record_read;
    target->ops = &recorder.ops;
}

static void print(void *context, const char *text, size_t size) {
    (void)context;
    fwrite(text, 1, size, stdout);
}

static void print_for_host(void *context, bool is_message, const char *text, size_t size) {
    (void)is_message;
    print(context, text, size);
}

static bool load(void *context, uint64_t id, const char *path, const char *overlapping) {
    (void)context, (void)overlapping;
    JS_CLEANUP(js_file_unmap) js_bytes file = {0};
    return js_file_map(path, &file, NULL) &&
           printf("symbol file %" PRIu64 ": %" PRIx64 "\n", id, js_hash(file.data, file.size, 0)) > 0;
}

static void unload(void *context, uint64_t id) {
    (void)context, (void)id;
}

/* Takes the option if it comes next. */
static const char *take_option(char ***words, const char *name) {
    char **next = *words;
    if (!next[0] || !next[1] || strcmp(next[0], name) != 0)
        return NULL;
    *words += 2;
    return next[1];
}

int main(int argc, char **argv) {
    static const js_host host = {.write = print_for_host, .load = load, .unload = unload};
    char **words = argv + (argc > 0);
    js_inferior_source source = {.core = take_option(&words, "--core")};
    source.executable = take_option(&words, "--exe");
    source.sysroot = take_option(&words, "--sysroot");
    const char *records = take_option(&words, "--reads");
    if (!source.core || (records && !(recorder.file = fopen(records, "we"))))
        return JS_EXIT_ERROR;
    js_inferior *inferior = js_inferior_create(&host, &source);
    if (!inferior)
        return JS_EXIT_ERROR;
    if (records)
        record_reads(inferior->session->target);
    js_inferior_sync(inferior);
    for (; *words; words++) {
        js_invocation invocation = {
            .out = {.write = print}, .messages = {.write = print}, .session = inferior->session};
        js_command_run_line(&invocation, *words);
    }
    js_inferior_destroy(inferior);
    js_map_deinit(&recorder.refused_pages);
    js_map_deinit(&recorder.addresses);
    return records && fclose(recorder.file) != 0 ? JS_EXIT_ERROR : 0;
}
