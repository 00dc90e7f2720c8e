/* Starting a debugger on an IA-64 core, which neither can open itself.
 *
 * `arguments` are the user's, without the debugger's name. They stay as they are unless one names such a
 * core. Call these just before executing the debugger: they set its environment, and LLDB's starts the stub,
 * which lasts until the debugger's end of its socket is closed. */
#ifndef JS_COMMAND_IA64_LAUNCH_H
#define JS_COMMAND_IA64_LAUNCH_H

#include "command/command.h"

bool js_ia64_rewrite_gdb(js_option_list *arguments, js_arena *arena, js_error *error);
bool js_ia64_rewrite_lldb(js_option_list *arguments, js_arena *arena, js_error *error);

#endif
