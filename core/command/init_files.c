#include "command/init_files.h"

#include "command/installation.h"
#include "support/file.h"
#include "support/text.h"

/* The first line says what else was done to make room for the block. */
static const char opening[] = "# >>> jitscope; `jitscope uninstall` removes this block";
static const char made_file[] = " and this file";
static const char added_newline[] = " and the line break before it";
static const char closing[] = "# <<< jitscope\n";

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
    js_buffer before, after;
    bool exists, had_block;
} user_text;

static void deinit_text(user_text *text) {
    js_buffer_deinit(&text->before);
    js_buffer_deinit(&text->after);
}

static bool read_user_text(const char *path, user_text *text, js_error *error) {
    JS_CLEANUP(js_file_unmap) js_bytes contents = {0};
    js_error failure;
    text->exists = js_file_map(path, &contents, &failure);
    if (!text->exists)
        return failure.status == JS_NOT_FOUND || js_fail_as(error, &failure);
    js_buffer_append(&text->before, contents.data, contents.size);
    const char *all = js_buffer_text(&text->before), *start = strstr(all, opening);
    if (!start)
        return js_buffer_check(&text->before, error);
    const char *end = strstr(start, closing), *remark = start + strlen(opening);
    if (!end)
        return js_fail(error, JS_CORRUPT,
                       "jitscope's block in %s has no last line; remove the block yourself", path);
    end += strlen(closing);
    js_buffer_append(&text->after, end, text->before.size - (end - all));
    bool is_last = text->after.size == 0;
    text->had_block = true;
    text->exists = !(js_text_starts_with(remark, made_file) && start == all && is_last);
    js_buffer_truncate(&text->before,
                       start - all - (js_text_starts_with(remark, added_newline) && is_last && start > all));
    return js_buffer_check(&text->after, error);
}

static bool report(js_output *out, const char *action, const char *path) {
    js_output_styled(out, JS_STYLE_PLAIN, "%s %s", action, path);
    js_output_printf(out, "\n");
    return true;
}

static bool add_block(const char *path, const char *command, js_output *out, js_error *error) {
    JS_CLEANUP(deinit_text) user_text text = {0};
    if (!read_user_text(path, &text, error))
        return false;
    js_buffer *contents = &text.before;
    bool lacks_newline = contents->size && contents->data[contents->size - 1] != '\n';
    js_buffer_printf(contents, "%s%s%s\n%s\n%s", lacks_newline ? "\n" : "", opening,
                     !text.exists    ? made_file
                     : lacks_newline ? added_newline
                                     : "",
                     command, closing);
    js_buffer_append(contents, text.after.data, text.after.size);
    return js_buffer_check(contents, error) && js_file_replace(path, js_buffer_bytes(contents), error) &&
           report(out, "Added jitscope to", path);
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
    for (size_t i = 0; i < INIT_FILE_COUNT; i++) {
        const char *path = files[i].path;
        JS_CLEANUP(deinit_text) user_text text = {0};
        if (!read_user_text(path, &text, error))
            return false;
        if (!text.had_block)
            continue;
        js_buffer_append(&text.before, text.after.data, text.after.size);
        if (!text.exists && unlink(path) != 0)
            return js_fail_errno(error, "cannot remove %s", path);
        if (text.exists && !(js_buffer_check(&text.before, error) &&
                             js_file_replace(path, js_buffer_bytes(&text.before), error)))
            return false;
        report(out, "Removed jitscope from", path);
    }
    return true;
}
