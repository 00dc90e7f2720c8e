/* Where the plugins are. They lie at a fixed place from the program, wherever it was installed. */
#ifndef JS_COMMAND_INSTALLATION_H
#define JS_COMMAND_INSTALLATION_H

#include "support/arena.h"

typedef enum js_debugger_kind { JS_GDB, JS_LLDB } js_debugger_kind;

const char *js_plugin_name(js_debugger_kind kind);
/* The debugger's own command that loads its plugin. JS_NOT_FOUND if that was not built. */
const char *js_plugin_load_command(js_debugger_kind kind, js_arena *arena, js_error *error);

#endif
