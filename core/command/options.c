#include "command/options.h"

#include "command/table.h"

#include <limits.h>
#include <popt.h>

static const js_option target_options[] = {
    {"pid", 'p', JS_OPTION_INTEGER, offsetof(js_invocation, pid), "N", "a running process"},
    {"core", 0, JS_OPTION_STRING, offsetof(js_invocation, core), "FILE", "a core file"},
    {"exe", 0, JS_OPTION_STRING, offsetof(js_invocation, executable), "FILE",
     "the core's program, if it is not where the core says"},
    {"sysroot", 0, JS_OPTION_STRING, offsetof(js_invocation, sysroot), "DIR",
     "the folder that holds the target's files"},
    {0},
};
static const js_option json_options[] = {
    {"json", 0, JS_OPTION_FLAG, offsetof(js_invocation, json), NULL, "print JSON"},
    {0},
};
static const js_option help_options[] = {
    {"help", 'h', JS_OPTION_FLAG, offsetof(js_invocation, wants_help), NULL, "describe the command"},
    {0},
};

static void add_options(js_option_set *set, const js_option *options, bool is_shared) {
    for (; options && options->name && set->count < JS_OPTION_LIMIT; options++) {
        set->options[set->count] = options;
        set->is_shared[set->count++] = is_shared;
    }
}

js_option_set js_options_of(const js_command *command, unsigned place) {
    js_option_set set = {0};
    if (command->flags & JS_RAW_ARGUMENTS)
        return set;
    if ((command->flags & JS_TAKES_TARGET) && place == JS_IN_SHELL)
        add_options(&set, target_options, true);
    add_options(&set, command->options, false);
    if (command->flags & JS_TAKES_JSON)
        add_options(&set, json_options, true);
    add_options(&set, help_options, true);
    return set;
}

static bool append_string(js_option_list *list, js_arena *arena, size_t limit, const char *text,
                          js_error *error) {
    if (!list->items)
        list->items = js_arena_alloc(arena, limit + 1, sizeof *list->items);
    if (!list->items || !(list->items[list->count++] = js_arena_string(arena, text)))
        return js_fail_memory(error);
    return true;
}

static bool store(const js_option *option, void *field, const char *value, js_arena *arena, size_t limit,
                  js_error *error) {
    switch (option->kind) {
    case JS_OPTION_FLAG:
        *(bool *)field = true;
        return true;
    case JS_OPTION_INTEGER: {
        char *end;
        long number = strtol(value, &end, 10);
        if (end == value || *end || number < 0 || number > INT_MAX)
            return js_fail(error, JS_USAGE, "--%s needs a number, not '%s'", option->name, value);
        *(int *)field = (int)number;
        return true;
    }
    case JS_OPTION_STRING:
        return (*(const char **)field = js_arena_string(arena, value)) || js_fail_memory(error);
    default:
        return append_string(field, arena, limit, value, error);
    }
}

static void free_context(poptContext *context) {
    poptFreeContext(*context);
}

bool js_options_parse(const js_command *command, js_invocation *invocation, js_arena *arena, int count,
                      const char **arguments, js_error *error) {
    if (command->flags & JS_RAW_ARGUMENTS) {
        invocation->operands = arguments + 1;
        invocation->operand_count = count - 1;
        return true;
    }
    invocation->options = js_arena_alloc(arena, 1, command->options_size);
    js_option_set set = js_options_of(command, js_invocation_place(invocation));
    struct poptOption table[JS_OPTION_LIMIT + 1] = {0};
    for (size_t i = 0; i < set.count; i++)
        table[i] = (struct poptOption){
            .longName = set.options[i]->name,
            .shortName = set.options[i]->letter,
            .argInfo = set.options[i]->kind == JS_OPTION_FLAG ? POPT_ARG_NONE : POPT_ARG_STRING,
            .val = (int)i + 1,
        };
    JS_CLEANUP(free_context)
    poptContext context = poptGetContext(NULL, count, arguments, table, POPT_CONTEXT_NO_EXEC);
    if (!context || !invocation->options)
        return js_fail_memory(error);

    int found;
    while ((found = poptGetNextOpt(context)) > 0) {
        JS_AUTO_FREE char *value = poptGetOptArg(context);
        const js_option *option = set.options[found - 1];
        char *owner = set.is_shared[found - 1] ? (void *)invocation : invocation->options;
        if (!store(option, owner + option->offset, value ? value : "", arena, count, error))
            return false;
    }
    if (found != -1)
        return js_fail(error, JS_USAGE, "%s: %s; see 'jitscope %s --help'",
                       poptBadOption(context, POPT_BADOPTION_NOALIAS), poptStrerror(found), command->name);

    js_option_list operands = {0};
    for (const char *operand; (operand = poptGetArg(context));)
        if (!append_string(&operands, arena, count, operand, error))
            return false;
    invocation->operands = operands.items;
    invocation->operand_count = operands.count;
    if (invocation->wants_help ||
        (operands.count >= command->min_operands && operands.count <= command->max_operands))
        return true;
    return js_fail(error, JS_USAGE, "too %s arguments; see 'jitscope %s --help'",
                   operands.count < command->min_operands ? "few" : "many", command->name);
}
