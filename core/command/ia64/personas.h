/* Serving a core to each debugger, until it leaves. */
#ifndef JS_COMMAND_IA64_PERSONAS_H
#define JS_COMMAND_IA64_PERSONAS_H

#include "command/ia64/served.h"

bool js_serve_gdb(js_served_core *core, int input, int output, js_error *error);
bool js_serve_lldb(js_served_core *core, int socket, js_error *error);

#endif
