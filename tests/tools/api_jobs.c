/* usage: api_jobs gcinfo | ia64 IMAGE | coredistools | debugger CORE COMMAND...
 *
 * One job through each part of the C API, for sweeps of allocation failures. Results go to standard output.
 * An error or a message goes to standard error, and makes the exit status 2. */
#include "jitscope/coredistools.h"
#include "jitscope/debugger.h"
#include "jitscope/gcinfo.h"
#include "jitscope/ia64.h"
#include "support/file.h"
#include "support/map.h"
#include "support/vector.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdarg.h>
#include <stdio.h>

enum { FAILED = 2 };

static int status;

static JS_PRINTF(1) void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    status = FAILED;
}

static bool decode_gc_info(js_error *error) {
    static const uint8_t blob[] = {0x56, 0x7b, 0x78, 0xa6, 0xd2, 0x04, 0x47, 0x8d,
                                   0xa9, 0x33, 0x00, 0x51, 0xb2, 0xfb, 0xeb, 0x00};
    js_gc_info *info = js_gc_decode(blob, sizeof blob, 4, JS_GC_X64, error);
    bool done = info;
    for (uint32_t i = 0; done && i < info->safepoint_count; i++) {
        uint64_t live;
        js_gc_position position;
        done = js_gc_live_slots(info, &(js_gc_query){.offset = info->safepoints[i]}, &live, &position, error);
        printf("%d %" PRIx64 "\n", position, live);
    }
    js_gc_free(info);
    return done;
}

/* The image is repeated through memory, as in tests/fuzz/ia64.c. */
static size_t read_image(void *context, uint64_t address, void *buffer, size_t size) {
    const js_bytes *image = context;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)buffer)[i] = image->data[(address + i) % image->size];
    return size;
}

static bool find_table(void *context, uint64_t ip, js_ia64_table *table, js_error *error) {
    (void)ip;
    return js_ia64_table_of_image(&(js_ia64_host){.context = context, .read = read_image}, 0, table, error);
}

static bool step_ia64(const char *path, js_error *error) {
    JS_CLEANUP(js_file_unmap) js_bytes image = {0};
    js_ia64_host host = {.context = &image, .read = read_image, .find_table = find_table};
    js_ia64_unwinder *unwinder = js_file_map(path, &image, error) ? js_ia64_create(&host, error) : NULL;
    if (!unwinder)
        return false;
    uint64_t start[5];
    memcpy(start, image.data + image.size - sizeof start, sizeof start);
    js_ia64_start(unwinder, start[0], start[1], start[2], start[3]);
    js_ia64_set_register(unwinder, JS_IA64_PFS, start[3], false);
    js_ia64_set_register(unwinder, JS_IA64_BR, start[4], false);
    bool done = js_ia64_step(unwinder, error) == JS_IA64_STEPPED;
    printf("%" PRIx64 "\n", js_ia64_get_frame(unwinder)->sp);
    js_ia64_destroy(unwinder);
    return done;
}

static JS_PRINTF(1) void print_instruction(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

/* The library is preloaded, since loading it here would be allocations of the loader's. */
#define CALL(function, ...) ((__typeof__(function) *)dlsym(RTLD_DEFAULT, #function))(__VA_ARGS__)

static void use_coredistools(enum TargetArch target, js_bytes code) {
    PrintControl print = {complain, complain, complain, print_instruction};
    CorDisasm *disassembler = CALL(NewDisasm, target, &print);
    if (disassembler)
        CALL(DumpInstruction, disassembler, NULL, code.data, code.size);
    CALL(FinishDisasm, disassembler);
    CorAsmDiff *differ = CALL(NewDiffer, target, &print, NULL);
    if (differ)
        printf("%d\n", CALL(NearDiffCodeBlocks, differ, NULL, NULL, code.data, code.size, NULL, code.data,
                            code.size));
    CALL(FinishDiff, differ);
}

static void write_text(void *context, bool is_message, const char *text, size_t size) {
    (void)context;
    if (is_message)
        complain("%.*s", (int)size, text);
    else
        fwrite(text, 1, size, stdout);
}

static bool load_symbols(void *context, uint64_t id, const char *path, const char *overlapping) {
    (void)context;
    JS_CLEANUP(js_file_unmap) js_bytes file = {0};
    bool loaded = js_file_map(path, &file, NULL);
    printf("file %" PRIu64 ": %" PRIx64 " %s\n", id, js_hash(file.data, file.size, 0), overlapping);
    return loaded;
}

static void unload_symbols(void *context, uint64_t id) {
    (void)context, (void)id;
}

static void host_core(const char *core, char **commands) {
    js_host host = {.write = write_text, .load = load_symbols, .unload = unload_symbols};
    js_inferior *inferior =
        js_inferior_create(&host, &(js_inferior_source){.core = core, .elf_machine = EM_X86_64});
    if (!inferior)
        return;
    js_inferior_sync(inferior);
    for (; *commands; commands++)
        js_debugger_command(&host, inferior, &(js_debugger_state){0}, *commands);
    js_inferior_destroy(inferior);
}

int main(int count, char **arguments) {
    static char output[1 << 16];
    setvbuf(stdout, output, _IOFBF, sizeof output);
    const char *job = count > 1 ? arguments[1] : "", *path = count > 2 ? arguments[2] : NULL;
    js_error error = {.message = "see the top of api_jobs.c"};
    bool done = true;
    if (strcmp(job, "gcinfo") == 0) {
        done = decode_gc_info(&error);
    } else if (strcmp(job, "ia64") == 0 && path) {
        done = step_ia64(path, &error);
    } else if (strcmp(job, "coredistools") == 0) {
        static const uint8_t x64[] = {0x48, 0x8b, 0x45, 0x10, 0xc3}, arm64[] = {0xfd, 0x7b, 0xbf, 0xa9};
        use_coredistools(Target_X64, (js_bytes){x64, sizeof x64});
        use_coredistools(Target_Arm64, (js_bytes){arm64, sizeof arm64});
    } else if (strcmp(job, "debugger") == 0 && path) {
        host_core(path, arguments + 3);
    } else {
        done = false;
    }
    if (!done)
        complain("%s\n", error.message);
    return status;
}
