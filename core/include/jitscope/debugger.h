/* What a debugger's plugin calls. The plugin is the host: it says which process it has and when that runs,
 * and carries out what the core asks. It decides nothing itself. */
#ifndef JITSCOPE_DEBUGGER_H
#define JITSCOPE_DEBUGGER_H

#include "jitscope/base.h"

/* One process or core file in a debugger. */
typedef struct js_inferior js_inferior;
/* Collects the answers to js_host's `threads` and `mappings`. */
typedef struct js_sink js_sink;

enum { JS_HOST_REGISTER_LIMIT = 33 };

typedef struct js_host {
    void *context;
    /* Gets whole lines, in which nothing can act on a terminal but jitscope's own colours. */
    void (*write)(void *context, bool is_message, const char *text, size_t size);
    /* Add and remove a symbol file. `overlapping` names, one a line, its functions that are inside a native
     * module, whose own symbols they must win over. */
    bool (*load)(void *context, uint64_t id, const char *path, const char *overlapping);
    void (*unload)(void *context, uint64_t id);
    /* Puts a copy in place of the module at `address` until `unload`, adding `bias` to its addresses. May be
     * NULL. */
    bool (*load_instead)(void *context, uint64_t id, const char *path, uint64_t address, uint64_t bias);
    /* If set, symbol files have this name and last only until `load` returns. */
    const char *symbol_file_name;
    bool calls_unwind; /* js_inferior_unwind, and so needs no symbol for a stub */

    /* The rest serves live processes, and may be NULL for one of this machine. */

    /* Gives how many leading bytes it read, with the debugger's breakpoints hidden. */
    size_t (*read)(void *context, uint64_t address, void *buffer, size_t size);
    /* Calls js_sink_thread for each. Unless `in_full`, the registers needed to walk are enough. Without
     * this, registers come from ptrace, which needs the calling thread to be the tracer. */
    void (*threads)(void *context, js_sink *sink, bool in_full);
    /* Calls js_sink_mapping for each. Used only for a process on another machine. */
    void (*mappings)(void *context, js_sink *sink);
    /* Of a thread that is stopped. NULL if the calling thread is the tracer. */
    bool (*read_register)(void *context, int64_t tid, unsigned number, uint64_t *value);

    /* For breakpoints and steps in managed code. */
    bool (*write_memory)(void *context, uint64_t address, const void *bytes, size_t size);
    /* Has the process call mprotect. NULL if the calling thread is the tracer. */
    bool (*protect)(void *context, uint64_t address, uint64_t size, int protection);
    /* Sets or removes a breakpoint that the user does not see, and that calls js_inferior_trapped. */
    void (*set_trap)(void *context, uint64_t address, bool is_set);
    /* Sets a breakpoint of the user's, pending if need be, on a name of letters, digits, dots and `_`. */
    bool (*add_breakpoint)(void *context, const char *name);
} js_host;

/* NULL past a CPU's last register. */
JS_API const char *js_register_name(unsigned elf_machine, unsigned number);
JS_API bool js_register_is_needed_to_walk(unsigned elf_machine, unsigned number);
/* Registers have DWARF's numbers, and `known` a bit for each. */
JS_API void js_sink_thread(js_sink *sink, int64_t tid, uint64_t known, const uint64_t *registers);
/* `permissions` is as in /proc/PID/maps, such as "r-xp", or "". */
JS_API void js_sink_mapping(js_sink *sink, uint64_t start, uint64_t end, uint64_t file_offset,
                            const char *permissions, const char *path);

/* For a server that lists no mappings, as qemu's before 8.1: AT_ENTRY, from which the files can be found. */
JS_API void js_sink_entry_point(js_sink *sink, uint64_t address);
/* A mapping from a line of /proc/PID/maps, which it may change. */
JS_API void js_sink_maps_line(js_sink *sink, char *line);

typedef struct js_inferior_source {
    const char *core; /* its path, or NULL for a live process */
    int pid;          /* of a live process on this machine, else 0 */
    unsigned elf_machine;
    const char *executable, *sysroot; /* may be NULL */
} js_inferior_source;

/* `host` must outlive the result. A failure is reported through it. */
JS_API js_inferior *js_inferior_create(const js_host *host, const js_inferior_source *source);
/* Takes back every symbol file. */
JS_API void js_inferior_destroy(js_inferior *inferior);
/* For a host's `read`: reads a process of this machine directly, breakpoints and all. */
JS_API size_t js_inferior_read_directly(js_inferior *inferior, uint64_t address, void *buffer, size_t size);

/* If the program has a runtime and its files are not where it says, gives true and visits each module whose
 * file is elsewhere on this machine. Adding `bias` to an address in the file gives the program's. */
typedef void js_module_visitor(void *context, const char *path, uint64_t address, uint64_t bias);
JS_API bool js_inferior_list_moved_modules(js_inferior *inferior, js_module_visitor *visit, void *context);

/* The program has run, or its memory or registers were changed. */
JS_API void js_inferior_changed(js_inferior *inferior);
/* Brings the debugger's symbols up to date, and reports what is newly found missing. Cheap to repeat. */
JS_API void js_inferior_sync(js_inferior *inferior);

/* The frame that a debugger asks about. */
typedef bool js_register_reader(void *context, unsigned number, uint64_t *value);

typedef struct js_unwound {
    uint64_t function, cfa; /* together they identify the frame */
    uint64_t known;         /* which of the caller's registers follow; at damage they are the frame's own */
    uint64_t registers[JS_HOST_REGISTER_LIMIT];
} js_unwound;

/* False if the frame is native code that the debugger can unwind itself. While the program
 * `is_running`, the debugger may ask at stops that it does not announce. */
JS_API bool js_inferior_unwind(js_inferior *inferior, bool is_running, js_register_reader *read,
                               void *context, js_unwound *unwound);

/* Breakpoints and steps. `tid` is a thread that is stopped. These are the only functions that change a
 * process. */

/* Whether a breakpoint's location, FILE:LINE or a name, could be in managed code. */
JS_API bool js_breakpoint_is_managed(const char *location);
/* Gives the location of each enabled breakpoint, and "*ADDRESS" for each place that one is bound to. Call it
 * when they change, and when a library is loaded. */
JS_API void js_inferior_set_breakpoints(js_inferior *inferior, int64_t tid, const char *const *locations,
                                        size_t count);
/* False if the debugger has moved a breakpoint into the wrong method, and must disable it there. */
JS_API bool js_inferior_accepts_breakpoint(js_inferior *inferior, const char *location, uint64_t address);
/* True if the thread is to stop at this trap, which ends a step. */
JS_API bool js_inferior_trapped(js_inferior *inferior, int64_t tid, uint64_t address);

/* JS_STEP_TO goes to a place that the user named, or over one instruction. */
typedef enum js_step_kind { JS_STEP_OVER, JS_STEP_INTO, JS_STEP_OUT, JS_STEP_TO } js_step_kind;

/* For JS_STEP_OUT, `sp` is the selected frame's. What this sets up lasts until the next js_inferior_sync
 * after a run. If the frame returns into code that the step should run through, gives that address: should
 * the step end there, the host must resume the process at once. */
JS_API uint64_t js_inferior_will_step(js_inferior *inferior, int64_t tid, uint64_t sp, js_step_kind kind);
/* For a host that had to guess JS_STEP_INTO: the process was resumed by a step over the line, or else in
 * another way. It may be called at a trap, which it may remove. */
JS_API void js_inferior_revise_step(js_inferior *inferior, bool is_step_over);
/* Whether the trap at this address is there only for a step. */
JS_API bool js_inferior_is_step_trap(js_inferior *inferior, uint64_t address);
/* True if the signal is a fault in managed code, which the runtime turns into an exception. */
JS_API bool js_inferior_passes_fault(js_inferior *inferior, int64_t tid, int signal);
/* Whether a signal waits for this thread, which is one of this machine. */
JS_API bool js_thread_has_pending_signal(int64_t tid);
/* Undoes every change. */
JS_API void js_inferior_will_detach(js_inferior *inferior, int64_t tid);
/* Undoes what is left in a process of this machine that the debugger has let go, and otherwise does nothing.
 * It uses only the host's `write`. js_inferior_destroy does this too. */
JS_API void js_inferior_has_detached(js_inferior *inferior);
/* For a host that is not told of libraries: the functions to stop at, and then set the breakpoints. NULL past
 * the last. */
JS_API const char *js_runtime_started_function(size_t index);

typedef struct js_debugger_state {
    int64_t tid; /* of the selected thread */
    uint64_t pc, sp;
    unsigned level; /* of the selected frame, not counting inlined ones */
    bool colour;
} js_debugger_state;

/* Runs a line such as "stack --json", and gives its exit status. `inferior` may be NULL. */
JS_API int js_debugger_command(const js_host *host, js_inferior *inferior, const js_debugger_state *state,
                               const char *line);
/* The commands that work in a debugger; NULL past the last. */
JS_API const char *js_debugger_command_name(size_t index);

/* The exported symbols that mark a module as a runtime; NULL past the last. */
JS_API const char *js_runtime_export(size_t index);
/* The signals that the runtime with that export uses for itself. The list ends with 0. */
JS_API const int *js_runtime_private_signals(const char *name);
/* An environment variable that the runtime's own GDB script sets, at a cost and to no purpose; or NULL. */
JS_API const char *js_runtime_superseded_setting(const char *name);

#endif
