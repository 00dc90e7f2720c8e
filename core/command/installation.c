#include "command/installation.h"

#include "support/buffer.h"

const char *js_plugin_name(js_debugger_kind kind) {
    return kind == JS_GDB ? "jitscope-gdb.py" : "libjitscope-lldb.so";
}

static const char *plugin_path(const char *name, js_arena *arena, js_error *error) {
    JS_AUTO_FREE char *prefix = realpath("/proc/self/exe", NULL);
    if (!prefix) {
        js_error_set_errno(error, "cannot tell where jitscope is installed");
        return NULL;
    }
    for (int level = 0; level < 2 && strrchr(prefix, '/'); level++)
        *strrchr(prefix, '/') = '\0';
    const char *path = js_arena_format(arena, "%s/" JITSCOPE_PLUGIN_DIR "/%s", prefix, name);
    if (!path)
        js_fail_memory(error);
    else if (strpbrk(path, "\r\n"))
        js_error_set(error, JS_USAGE, "a debugger cannot load a plugin whose path has a line break");
    else if (access(path, R_OK) != 0)
        js_error_set_errno(error, "cannot read the plugin %s", path);
    else
        return path;
    return NULL;
}

const char *js_plugin_load_command(js_debugger_kind kind, js_arena *arena, js_error *error) {
    const char *path = plugin_path(js_plugin_name(kind), arena, error);
    if (!path)
        return NULL;
    /* GDB takes the rest of the line as it is. LLDB splits it, and runs what is in backquotes. */
    JS_AUTO_BUFFER command = {0};
    js_buffer_put(&command, kind == JS_GDB ? "source " : "plugin load ");
    for (; *path; path++) {
        if (kind == JS_LLDB && strchr(" \t\\'\"`", *path))
            js_buffer_byte(&command, '\\');
        js_buffer_byte(&command, *path);
    }
    const char *kept = command.failed ? NULL : js_arena_string(arena, command.data);
    if (!kept)
        js_fail_memory(error);
    return kept;
}
