/* The two kinds of unwind information that `unwindinfo` prints. WHERE is a name, a glob or an address, and
 * NULL means everything. */
#ifndef JS_COMMAND_UNWINDINFO_LISTINGS_H
#define JS_COMMAND_UNWINDINFO_LISTINGS_H

#include "command/command.h"

bool js_list_ia64_file(js_invocation *invocation, const char *path, const char *where, js_error *error);
bool js_list_ia64_target(js_invocation *invocation, js_target *target, const char *where, js_error *error);
bool js_list_method_rules(js_invocation *invocation, js_runtime *runtime, const char *where, js_error *error);

#endif
