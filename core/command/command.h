/* Commands, written once for the shell and both debuggers: arguments in, text or JSON out.
 *
 * To add one, write commands/NAME.c that defines `const js_command js_command_NAME`. */
#ifndef JS_COMMAND_COMMAND_H
#define JS_COMMAND_COMMAND_H

#include "command/output.h"
#include "command/session.h"

enum { JS_EXIT_DONE, JS_EXIT_DIFFERENT, JS_EXIT_ERROR };

/* What the user is looking at in a debugger. */
typedef struct js_selection {
    int64_t tid;
    uint64_t pc, sp;
    unsigned level; /* not counting inlined frames */
} js_selection;

typedef struct js_invocation {
    js_output out;      /* the result */
    js_output messages; /* errors, notes and progress */
    bool in_debugger;
    const struct js_host *host; /* in a debugger */
    js_session *session;        /* a debugger's, if it has a process; else use js_invocation_session */
    js_selection selection;

    /* From the command line. */
    void *options; /* the command's own: `options_size` bytes, zeroed and then filled in */
    const char *const *operands;
    size_t operand_count;
    bool json, wants_help;
    int pid;
    const char *core, *executable, *sysroot;

    int exit_status;      /* a command that succeeds may change it */
    bool has_shown_notes; /* the target's, so they need not be repeated */
    int exit_signal;      /* the signal that ended a program it ran, for the shell to end by too */
} js_invocation;

typedef enum js_option_kind {
    JS_OPTION_FLAG,    /* bool */
    JS_OPTION_INTEGER, /* int */
    JS_OPTION_STRING,  /* const char * */
    JS_OPTION_LIST,    /* js_option_list, for an option that may be repeated */
} js_option_kind;

typedef JS_VECTOR(const char *) js_option_list;

typedef struct js_option {
    const char *name;
    char letter;
    js_option_kind kind;
    size_t offset; /* of its field in the command's options */
    const char *value_name, *help;
} js_option;

enum {
    JS_IN_SHELL = 1,
    JS_IN_DEBUGGER = 2,
    JS_TAKES_TARGET = 4, /* --pid, --core, --exe and --sysroot, in the shell */
    JS_TAKES_JSON = 8,
    JS_RAW_ARGUMENTS = 16, /* every argument is an operand */
};

typedef struct js_command {
    const char *name;
    const char *summary;        /* one line */
    const char *usage;          /* the forms after the name, one a line */
    const char *debugger_usage; /* if they differ in a debugger */
    const char *details;        /* more for --help, or NULL */
    unsigned flags;
    size_t min_operands, max_operands;
    const js_option *options; /* ends with a zeroed one; may be NULL */
    size_t options_size;
    bool (*run)(js_invocation *invocation, js_error *error);
} js_command;

/* Runs the command that arguments[0] names, reports its error and the target's notes, and gives the exit
 * status. The caller fills in the invocation down to `selection`. */
int js_command_run(js_invocation *invocation, int count, const char **arguments);
/* The same for one line, split as a shell would. */
int js_command_run_line(js_invocation *invocation, const char *line);

/* Tells the user of something missing or wrong that does not fail the command. */
void js_invocation_note(js_invocation *invocation, const char *format, ...) JS_PRINTF(2);
/* The same for each note of a target that the command opened itself. */
void js_invocation_tell_notes(js_invocation *invocation, js_target *target);

/* Whether a debugger or the command line gave a process or a core. */
bool js_invocation_has_target(const js_invocation *invocation);
/* Opens the target on first use. It is released when the command returns. */
js_session *js_invocation_session(js_invocation *invocation, js_error *error);
js_runtime *js_invocation_runtime(js_invocation *invocation, js_error *error);
/* The thread with this id, or for 0 the one that is selected in a debugger. */
const js_thread *js_invocation_thread(js_invocation *invocation, int64_t tid, js_error *error);
/* In a debugger, the frame that the user selected, as jitscope's own walk sees it. */
bool js_invocation_frame(js_invocation *invocation, js_frame *frame, js_error *error);

#endif
