#include "command/init_files.h"

#include "command/installation.h"
#include "support/file.h"

#include <fcntl.h>

/* The first line says what else was done to make room for the block. */
static const char opening[] = "# >>> jitscope; `jitscope uninstall` removes this block";
static const char made_file[] = " and this file";
static const char added_newline[] = " and the line break before it";
static const char closing[] = "# <<< jitscope";

typedef struct init_file {
    js_debugger_kind debugger;
    const char *path;
    bool is_last_resort; /* the one to create */
} init_file;

enum { INIT_FILE_COUNT = 4 };

static bool list_files(js_arena *arena, init_file files[INIT_FILE_COUNT], js_error *error) {
    const char *home = getenv("HOME"), *config = getenv("XDG_CONFIG_HOME");
    if (!home || !*home)
        return js_fail(error, JS_USAGE, "HOME is not set");
    bool has_config = config && *config;
    files[0] = (init_file){
        JS_GDB,
        js_arena_format(arena, "%s%s/gdb/gdbinit", has_config ? config : home, has_config ? "" : "/.config"),
        false};
    files[1] = (init_file){JS_GDB, js_arena_format(arena, "%s/.gdbinit", home), true};
    files[2] = (init_file){JS_LLDB, js_arena_format(arena, "%s/.lldbinit-lldb", home), false};
    /* lldb-dap reads this one whatever else there is. */
    files[3] = (init_file){JS_LLDB, js_arena_format(arena, "%s/.lldbinit", home), true};
    for (size_t i = 0; i < INIT_FILE_COUNT; i++)
        if (!files[i].path)
            return js_fail_memory(error);
    return true;
}

/* A file as it would be without the block. */
typedef struct user_text {
    js_buffer kept;
    size_t place; /* of the first block in `kept`, or else its end */
    bool exists, had_block;
} user_text;

static void deinit_text(user_text *text) {
    js_buffer_deinit(&text->kept);
}

static bool starts_with(js_bytes line, const char *prefix) {
    return line.size >= strlen(prefix) && memcmp(line.data, prefix, strlen(prefix)) == 0;
}

static bool contains(js_bytes line, const char *part) {
    return memmem(line.data, line.size, part, strlen(part));
}

/* Undoes what `remark`, the block's first line, says was done. Once lines follow the block, they need it. */
static void undo_remark(user_text *text, js_bytes remark) {
    if (text->place != text->kept.size)
        return;
    size_t line_break = contains(remark, "\r\n") ? 2 : 1;
    if (contains(remark, made_file) && text->kept.size == 0) {
        text->exists = false;
    } else if (contains(remark, added_newline) && text->place >= line_break) {
        text->place -= line_break;
        js_buffer_truncate(&text->kept, text->place);
    }
}

/* It goes by lines, since editors and merges change line ends, repeat the block and put lines inside it. */
static void remove_blocks(js_bytes rest, user_text *text) {
    js_bytes remark = {0};
    for (bool is_inside = false; rest.size;) {
        const uint8_t *end = memchr(rest.data, '\n', rest.size);
        js_bytes line = {rest.data, end ? (size_t)(end + 1 - rest.data) : rest.size};
        rest = (js_bytes){rest.data + line.size, rest.size - line.size};
        if (starts_with(line, opening)) {
            remark = remark.data ? remark : line;
            is_inside = text->had_block = true;
        } else if (is_inside && starts_with(line, closing)) {
            is_inside = false;
        } else if (!is_inside ||
                   !(contains(line, js_plugin_name(JS_GDB)) || contains(line, js_plugin_name(JS_LLDB)))) {
            js_buffer_append(&text->kept, line.data, line.size);
        }
        if (!text->had_block)
            text->place = text->kept.size;
    }
    if (remark.data)
        undo_remark(text, remark);
}

static bool read_user_text(const char *path, user_text *text, js_error *error) {
    JS_CLEANUP(js_file_unmap) js_bytes contents = {0};
    js_error failure;
    text->exists = js_file_map(path, &contents, &failure);
    if (!text->exists)
        return failure.status == JS_NOT_FOUND || js_fail_as(error, &failure);
    remove_blocks(contents, text);
    return js_buffer_check(&text->kept, error);
}

static bool report(js_output *out, const char *action, const char *path) {
    js_output_line(out, JS_STYLE_PLAIN, "%s %s", action, path);
    return true;
}

/* If the path is a link to nothing, this makes what it links to, and the link stays. */
static bool make_file(const char *path, js_error *error) {
    JS_AUTO_CLOSE int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    return descriptor >= 0 || js_fail_errno(error, "cannot write %s", path);
}

static bool remove_file(const char *path, js_error *error) {
    JS_AUTO_FREE char *resolved = realpath(path, NULL);
    return (resolved && unlink(resolved) == 0) || js_fail_errno(error, "cannot remove %s", path);
}

static bool add_block(const char *path, const char *command, js_output *out, js_error *error) {
    JS_CLEANUP(deinit_text) user_text text = {0};
    if (!read_user_text(path, &text, error))
        return false;
    const char *kept = js_buffer_text(&text.kept);
    bool lacks_newline = text.place && kept[text.place - 1] != '\n';
    const char *remark = !text.exists ? made_file : lacks_newline ? added_newline : "";
    JS_AUTO_BUFFER contents = {0};
    js_buffer_append(&contents, kept, text.place);
    js_buffer_printf(&contents, "%s%s%s\n%s\n%s\n", lacks_newline ? "\n" : "", opening, remark, command,
                     closing);
    js_buffer_append(&contents, kept + text.place, text.kept.size - text.place);
    return js_buffer_check(&contents, error) && (text.exists || make_file(path, error)) &&
           js_file_replace(path, js_buffer_bytes(&contents), error) && report(out, "Added jitscope to", path);
}

bool js_init_files_install(js_output *out, js_error *error) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    init_file files[INIT_FILE_COUNT];
    if (!list_files(&arena, files, error))
        return false;
    bool has_gdb_file = false;
    for (size_t i = 0; i < INIT_FILE_COUNT; i++) {
        const init_file *file = &files[i];
        if (file->is_last_resort ? file->debugger == JS_GDB && has_gdb_file : access(file->path, F_OK) != 0)
            continue;
        has_gdb_file |= file->debugger == JS_GDB;
        js_error failure;
        const char *command = js_plugin_load_command(file->debugger, &arena, &failure);
        if (!command && failure.status == JS_NOT_FOUND && file->debugger == JS_LLDB)
            report(out, "The LLDB plugin was not built, so nothing was added to", file->path);
        else if (command ? !add_block(file->path, command, out, error) : !js_fail_as(error, &failure))
            return false;
    }
    return true;
}

bool js_init_files_uninstall(js_output *out, js_error *error) {
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    init_file files[INIT_FILE_COUNT];
    if (!list_files(&arena, files, error))
        return false;
    bool has_removed = false;
    for (size_t i = 0; i < INIT_FILE_COUNT; i++) {
        const char *path = files[i].path;
        JS_CLEANUP(deinit_text) user_text text = {0};
        if (!read_user_text(path, &text, error))
            return false;
        if (!text.had_block)
            continue;
        if (text.exists ? !js_file_replace(path, js_buffer_bytes(&text.kept), error)
                        : !remove_file(path, error))
            return false;
        has_removed = report(out, "Removed jitscope from", path);
    }
    if (!has_removed)
        js_output_printf(out, "No init file has jitscope's block.\n");
    return true;
}
