#include "command/ia64/served.h"
#include "command/unwindinfo/listings.h"
#include "runtime/image.h"
#include "support/file.h"

#include <stdio.h>

static bool list_image(js_invocation *invocation, const char *path, const char *where, js_error *error) {
    JS_AUTO_IMAGE *image = js_image_open(path, error);
    if (!image)
        return false;
    bool listed = js_list_method_rules(invocation, image->runtime, where, error);
    js_invocation_tell_notes(invocation, image->target);
    return listed;
}

static bool list_file(js_invocation *invocation, js_error *error) {
    const char *path = invocation->operands[0];
    const char *where = invocation->operand_count > 1 ? invocation->operands[1] : NULL;
    if (js_is_image_file(path))
        return list_image(invocation, path, where, error);
    unsigned type = js_ia64_file_type(path);
    if (type == ET_CORE)
        return js_fail(error, JS_USAGE, "%s is a core; give it with --core", path);
    if (type != ET_NONE)
        return js_list_ia64_file(invocation, path, where, error);
    JS_AUTO_CLOSE int descriptor = js_file_open(path, error);
    return descriptor >= 0 &&
           js_fail(error, JS_UNSUPPORTED, "%s is neither an IA-64 ELF file nor a ReadyToRun image", path);
}

static bool list_target(js_invocation *invocation, js_error *error) {
    if (invocation->operand_count > 1)
        return js_fail(error, JS_USAGE, "give one WHERE; quote it if it has spaces");
    js_session *session = js_invocation_session(invocation, error);
    if (!session)
        return false;
    char selected[sizeof "0x0123456789abcdef"];
    snprintf(selected, sizeof selected, "0x%" PRIx64, invocation->selection.pc);
    const char *where = invocation->operand_count ? invocation->operands[0]
                        : invocation->in_debugger ? selected
                                                  : NULL;
    if (js_target_cpu(session->target) == &js_cpu_ia64)
        return js_list_ia64_target(invocation, session->target, where, error);
    js_runtime *runtime = js_invocation_runtime(invocation, error);
    return runtime && js_list_method_rules(invocation, runtime, where, error);
}

static bool run(js_invocation *invocation, js_error *error) {
    const char *first = invocation->operand_count ? invocation->operands[0] : NULL;
    if (!invocation->in_debugger && !js_invocation_has_target(invocation))
        return first ? list_file(invocation, error)
                     : js_fail(error, JS_USAGE, "give an IMAGE, --pid N or --core FILE");
    bool names_file =
        first && (js_is_image_file(first) || (strchr(first, '/') && js_ia64_file_type(first) != ET_NONE));
    return invocation->in_debugger && names_file ? list_file(invocation, error)
                                                 : list_target(invocation, error);
}

const js_command js_command_unwindinfo = {
    .name = "unwindinfo",
    .summary = "Print unwind tables, decoded: IA-64 descriptors, or managed methods' rules.",
    .usage = "TARGET [WHERE]\nIMAGE [WHERE]",
    .debugger_usage = "[WHERE]\nIMAGE [WHERE]",
    .details = "IMAGE is an IA-64 ELF file (Linux or HP-UX) or a ReadyToRun assembly. WHERE is a name, a "
               "glob or an\n"
               "address; an address also shows the rule that holds there. In a debugger the default is the\n"
               "selected frame.",
    .flags = JS_IN_SHELL | JS_IN_DEBUGGER | JS_TAKES_TARGET | JS_TAKES_JSON,
    .max_operands = 2,
    .run = run,
};
