/* Run by the build: writes the file from which jitscope/__init__.py adds the commands. For each it has a line
 * of the names that GDB is to give it, separated by commas, then its help, then a form feed. */
#include "jitscope/help.h"
#include "support/buffer.h"
#include "support/file.h"

#include <err.h>

static void append_command(void *context, const js_help *help) {
    js_buffer *out = context;
    js_buffer_printf(out, "jitscope %s", help->name);
    if (help->is_top_level)
        js_buffer_printf(out, ",%s", help->name);
    js_buffer_printf(out, "\n%s\n\n%s\n\n%s\f", help->summary, help->forms, help->details);
}

int main(int count, char **arguments) {
    if (count != 2)
        errx(EXIT_FAILURE, "give the file to write");
    JS_AUTO_BUFFER out = {0};
    js_error error;
    if (!js_debugger_visit_help(append_command, &out, &error) || !js_buffer_check(&out, &error) ||
        !js_file_replace(arguments[1], js_buffer_bytes(&out), &error))
        errx(EXIT_FAILURE, "%s", error.message);
}
