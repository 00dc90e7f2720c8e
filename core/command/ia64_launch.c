#include "command/ia64_launch.h"

#include "command/ia64/lldb_layout.h"
#include "command/ia64/personas.h"
#include "support/file.h"
#include "support/private_folder.h"
#include "support/text.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>

static bool is_one_of(const char *word, size_t length, const char *const *names) {
    for (; *names; names++)
        if (strlen(*names) == length && strncmp(word, *names, length) == 0)
            return true;
    return false;
}

/* Removes the argument that names an IA-64 core (or else a program), with the option that introduces it,
 * and gives its path. */
static const char *take_file(js_option_list *arguments, bool wants_core, const char *const *options) {
    const char **items = arguments->items;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *path = items[i];
        size_t option_length = strcspn(path, "=");
        if (path[option_length] && is_one_of(path, option_length, options))
            path += option_length + 1;
        unsigned type = js_ia64_file_type(path);
        if (type == ET_NONE || (type == ET_CORE) != wants_core)
            continue;
        size_t first = i - (i && is_one_of(items[i - 1], strlen(items[i - 1]), options));
        memmove(items + first, items + i + 1, (arguments->count - i - 1) * sizeof *items);
        arguments->count -= i + 1 - first;
        return path;
    }
    return NULL;
}

static const char *take_core(js_option_list *arguments) {
    return take_file(arguments, true, (const char *const[]){"-c", "--c", "-core", "--core", NULL});
}

/* Puts the words before the user's, so that their commands find the core open. */
static bool prepend(js_option_list *arguments, const char *const *words, size_t count, js_error *error) {
    if (!js_vector_reserve(arguments, arguments->count + count))
        return js_fail_memory(error);
    memmove(arguments->items + count, arguments->items, arguments->count * sizeof *words);
    memcpy(arguments->items, words, count * sizeof *words);
    arguments->count += count;
    return true;
}

/* The plugins' commands open the core by these names. */
static bool export_path(const char *variable, const char *path, js_error *error) {
    JS_AUTO_FREE char *absolute = path ? realpath(path, NULL) : NULL;
    return (path ? absolute && setenv(variable, absolute, true) == 0 : unsetenv(variable) == 0) ||
           js_fail_errno(error, "%s", path ? path : variable);
}

bool js_ia64_rewrite_gdb(js_option_list *arguments, js_arena *arena, js_error *error) {
    (void)arena;
    static const char *const words[] = {"-ex",
                                        "python import jitscope.ia64; jitscope.ia64.open_named_core()"};
    const char *core = take_core(arguments);
    return !core || (export_path("JITSCOPE_SERVED_CORE", core, error) &&
                     prepend(arguments, words, JS_COUNT(words), error));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static void remove_folder(const char *folder) {
    enum { OPEN_FOLDERS = 4 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* Gives the debugger's end of the socket. The stub removes the folder when it has done. */
static int start_stub(js_served_core *core, const char *folder, js_error *error) {
    int ends[2];
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
    if (child < 0) {
        js_error_set_errno(error, "cannot start the stub");
        return -1;
    }
    close(ends[child ? 1 : 0]);
    if (child)
        return ends[0];
    /* Neither the terminal's signals nor a debugger that dies may end it before it has cleaned up. */
    setsid();
    signal(SIGPIPE, SIG_IGN);
    bool served = js_serve_lldb(core, ends[1], NULL);
    remove_folder(folder);
    _exit(!served);
}

/* LLDB has no place for why a stack ends, so it is said here, with what is missing. */
static void write_warnings(js_served_core *core, js_output *messages) {
    js_output_printf(messages, "jitscope: LLDB sees this IA-64 core as x86-64, so `disassemble` is wrong.\n");
    for (size_t i = 0; i < core->threads->count; i++) {
        const js_served_stack *stack = js_served_stack_of(core, i);
        if (!stack || stack->end.status == JS_OK)
            continue;
        js_output_line(messages, JS_STYLE_WARNING,
                       "jitscope: the backtrace of thread %" PRId64 " stops early: %s",
                       core->threads->items[i].tid, stack->end.message);
    }
    const char *note;
    for (size_t i = 0; (note = js_target_note_at(core->target, i)); i++)
        js_output_line(messages, JS_STYLE_WARNING, "jitscope: %s", note);
    js_output_flush(messages);
}

static void write_to_standard_error(void *context, const char *text, size_t size) {
    (void)context;
    js_file_write_all(STDERR_FILENO, (js_bytes){(const uint8_t *)text, size});
}

static void write_script(const js_lldb_images *images, int socket, js_buffer *script) {
    js_buffer_put(script, "settings set stop-disassembly-display never\n"
                          "settings set interpreter.prompt-on-quit false\n");
    js_buffer_printf(script, "settings set target.process.memory-cache-line-size %d\n", JS_LLDB_PAGE);
    const js_lldb_image *first = images->items, *end = first + images->count;
    for (const js_lldb_image *image = images->items; image < end; image++)
        first = image->is_program ? image : first;
    if (images->count)
        js_buffer_printf(script, "target create --no-dependents=true \"%s\"\n", first->path);
    for (const js_lldb_image *image = images->items; image < end; image++) {
        if (image != first)
            js_buffer_printf(script, "target modules add \"%s\"\n", image->path);
        js_buffer_printf(script, "target modules load --file \"%s\" --slide 0x%" PRIx64 "\n", image->path,
                         image->slide);
    }
    js_buffer_printf(script, "process connect --plugin gdb-remote fd://%d\n", socket);
}

static bool prepare_lldb(js_served_core *core, const char *folder, js_option_list *arguments, js_arena *arena,
                         js_error *error) {
    JS_AUTO_FREE js_lldb_images images = {0};
    if (!js_lldb_write_images(core, folder, arena, &images, error))
        return false;
    js_output messages = {.write = write_to_standard_error};
    write_warnings(core, &messages);
    js_buffer_deinit(&messages.pending);
    int socket = start_stub(core, folder, error);
    if (socket < 0)
        return false;
    JS_AUTO_BUFFER script = {0};
    write_script(&images, socket, &script);
    const char *path = js_arena_format(arena, "%s/open.lldb", folder);
    const char *words[] = {"-o", js_arena_format(arena, "command source -s true \"%s\"", path)};
    return ((path && words[1] && !script.failed) || js_fail_memory(error)) &&
           js_file_replace(path, js_buffer_bytes(&script), error) &&
           prepend(arguments, words, JS_COUNT(words), error);
}

bool js_ia64_rewrite_lldb(js_option_list *arguments, js_arena *arena, js_error *error) {
    const char *path = take_core(arguments);
    if (!path)
        return true;
    const char *program = take_file(arguments, false, (const char *const[]){"-f", "--file", NULL});
    const char *sysroot = getenv("JITSCOPE_SYSROOT");
    if (!export_path("JITSCOPE_SERVED_CORE", path, error) ||
        !export_path("JITSCOPE_SERVED_EXE", program, error) ||
        !export_path("JITSCOPE_SERVED_SYSROOT", sysroot, error))
        return false;
    js_served_core *core = js_served_open(path, program, sysroot, error);
    const char *folder = core ? js_private_folder_create(arena, error) : NULL;
    bool is_ready = folder && prepare_lldb(core, folder, arguments, arena, error);
    if (folder && !is_ready)
        remove_folder(folder);
    js_served_close(core);
    return is_ready;
}
