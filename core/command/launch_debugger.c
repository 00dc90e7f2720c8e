#include "command/launch_debugger.h"

#include "command/ia64_launch.h"

#include <errno.h>

typedef struct debugger {
    const char *variable;
    const char *const *programs; /* the first that is installed is used */
    const char *early_command_option;
    bool (*rewrite)(js_option_list *arguments, js_arena *arena, js_error *error);
} debugger;

static const debugger debuggers[] = {
    [JS_GDB] = {"JITSCOPE_GDB", (const char *const[]){"gdb", "gdb-multiarch", NULL}, "-iex",
                js_ia64_rewrite_gdb},
    [JS_LLDB] = {"JITSCOPE_LLDB",
                 (const char *const[]){"lldb", "lldb-22", "lldb-21", "lldb-20", "lldb-19", "lldb-18",
                                       "lldb-17", "lldb-16", "lldb-15", "lldb-14", NULL},
                 "-O", js_ia64_rewrite_lldb},
};

static bool append(js_option_list *list, const char *const *items, size_t count, js_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!js_vector_push(list, items[i]))
            return js_fail_memory(error);
    return true;
}

static void execute(const char *program, js_option_list *arguments) {
    arguments->items[0] = program;
    execvp(program, (char *const *)arguments->items);
}

bool js_launch_debugger(js_debugger_kind kind, const js_invocation *invocation, js_error *error) {
    const debugger *chosen = &debuggers[kind];
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    JS_AUTO_FREE js_option_list given = {0};
    JS_AUTO_FREE js_option_list arguments = {0};
    const char *load = js_plugin_load_command(kind, &arena, error);
    if (!load || !append(&given, invocation->operands, invocation->operand_count, error) ||
        !chosen->rewrite(&given, &arena, error) ||
        !append(&arguments, (const char *const[]){NULL, chosen->early_command_option, load}, 3, error) ||
        !append(&arguments, given.items, given.count, error) ||
        !append(&arguments, (const char *const[]){NULL}, 1, error))
        return false;

    const char *named = getenv(chosen->variable);
    if (named && *named) {
        execute(named, &arguments);
        return js_fail_errno(error, "cannot run %s, which %s names", named, chosen->variable);
    }
    /* Only a GDB that was built for every CPU knows IA-64. */
    if (kind == JS_GDB && getenv("JITSCOPE_SERVED_CORE"))
        execute("gdb-multiarch", &arguments);
    for (const char *const *program = chosen->programs; *program; program++) {
        execute(*program, &arguments);
        if (errno != ENOENT)
            return js_fail_errno(error, "cannot run %s", *program);
    }
    return js_fail(error, JS_NOT_FOUND, "%s is not installed; install it, or set %s to its path",
                   chosen->programs[0], chosen->variable);
}
