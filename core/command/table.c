#include "command/table.h"

#include "jitscope/debugger.h"

#define ENTRY(name) extern const js_command js_command_##name;
#include "commands.inc"
#undef ENTRY

static const js_command *const commands[] = {
#define ENTRY(name) &js_command_##name,
#include "commands.inc"
#undef ENTRY
    NULL,
};

const js_command *js_command_at(unsigned places, size_t index) {
    for (const js_command *const *command = commands; *command; command++)
        if (((*command)->flags & places) && index-- == 0)
            return *command;
    return NULL;
}

const js_command *js_command_find(unsigned places, const char *name, js_error *error) {
    for (const js_command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) != 0)
            continue;
        if ((*command)->flags & places)
            return *command;
        js_error_set(error, JS_USAGE, "'%s' works only in %s", name,
                     places & JS_IN_DEBUGGER ? "a shell" : "a debugger");
        return NULL;
    }
    js_error_set(error, JS_USAGE, "there is no command '%s'; see 'jitscope help'", name);
    return NULL;
}

bool js_command_is_top_level(const js_command *command) {
    return command == &js_command_gcinfo || command == &js_command_asmdiff;
}

const char *js_debugger_command_name(size_t index) {
    const js_command *command = js_command_at(JS_IN_DEBUGGER, index);
    return command ? command->name : NULL;
}
