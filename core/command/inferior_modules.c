/* The files of a program that has another root, for a debugger that does not look there itself. */
#include "command/inferior.h"

#include <unistd.h>

static bool has_strange_module(js_target *target) {
    const js_module *module;
    for (size_t i = 0; (module = js_module_by_index(target, i)); i++) {
        JS_AUTO_BUFFER local_path = {0};
        js_target_locate(target, module->path, &local_path);
        if (module->path[0] == '/' &&
            (strcmp(js_buffer_text(&local_path), module->path) != 0 || access(module->path, F_OK) != 0))
            return true;
    }
    return false;
}

bool js_inferior_list_moved_modules(js_inferior *inferior, js_module_visitor *visit, void *context) {
    js_session *session = inferior->session;
    if (!session || !has_strange_module(session->target))
        return false;
    bool has_runtime = js_session_runtime(session, NULL);
    const js_module *module;
    for (size_t i = 0; has_runtime && (module = js_module_by_index(session->target, i)); i++) {
        uint64_t bias;
        const char *path = js_module_file(session->target, module, &bias);
        if (path && strcmp(path, module->path) != 0)
            visit(context, path, module->start, bias);
    }
    if (has_runtime || session->runtime_failure.status != JS_NOT_FOUND)
        js_inferior_tell_notes(inferior);
    return has_runtime;
}
