/* An IA-64 core's frames in GDB's terms, for both the stub and the JIT reader.
 *
 * The stub gives each thread's innermost frame a cookie in a register that GDB does not show. The reader
 * finds the thread and the level in it, and gives the caller the next one. */
#ifndef JS_COMMAND_IA64_GDB_FRAMES_H
#define JS_COMMAND_IA64_GDB_FRAMES_H

#include "command/ia64/served.h"

/* GDB's register numbers. */
enum {
    JS_GDB_FR = 128,
    JS_GDB_FR_END = 256,
    JS_GDB_BR = 320,
    JS_GDB_PR = 330,
    JS_GDB_IP,
    JS_GDB_PSR,
    JS_GDB_CFM,
    JS_GDB_AR,
    JS_GDB_COOKIE = 461,
    JS_GDB_RAW_COUNT,
    JS_GDB_NAT = JS_GDB_RAW_COUNT,
};

/* `bytes` has 16 for an FR and 8 for any other. */
typedef void js_gdb_register_setter(void *context, unsigned number, const void *bytes);

void js_gdb_innermost_registers(js_served_core *core, size_t thread, js_gdb_register_setter *set,
                                void *context);

typedef struct js_gdb_frames js_gdb_frames;

/* Takes over `core`, and closes it on failure too. Passes on the failure of a NULL core. */
js_gdb_frames *js_gdb_frames_create(js_served_core *core, js_error *error);
void js_gdb_frames_destroy(js_gdb_frames *frames);

/* False if the cookie is not one of ours. */
bool js_gdb_caller_registers(js_gdb_frames *frames, uint64_t cookie, js_gdb_register_setter *set,
                             void *context);
/* With the cookie, this makes the frame's id. It is the caller's sp, unless GDB would reject that. */
uint64_t js_gdb_frame_base(js_gdb_frames *frames, uint64_t cookie);

/* What GDB cannot be told through registers, and a frame filter has to put right in `bt`. */
bool js_gdb_stack_needs_filter(js_gdb_frames *frames, uint64_t cookie);
uint64_t js_gdb_frame_pc(js_gdb_frames *frames, uint64_t cookie);
const char *js_gdb_frame_function(js_gdb_frames *frames, uint64_t cookie);
/* For the last frame of a walk that failed, why; else NULL. */
const char *js_gdb_frame_failure(js_gdb_frames *frames, uint64_t cookie);

#endif
