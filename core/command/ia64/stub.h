/* A read-only stub for GDB's remote protocol. What differs between debuggers comes from a persona. */
#ifndef JS_COMMAND_IA64_STUB_H
#define JS_COMMAND_IA64_STUB_H

#include "command/ia64/served.h"

typedef struct js_stub_persona {
    void *context;
    const char *features; /* for qSupported, each after a semicolon */
    /* Gives how many of the leading bytes it read. */
    size_t (*read)(void *context, uint64_t address, void *buffer, size_t size);
    /* Appends the thread's `g` reply. */
    void (*registers)(void *context, size_t thread, js_buffer *reply);
    /* Answers any other packet, or leaves the reply empty. */
    void (*query)(void *context, const char *packet, size_t thread, js_buffer *reply);
} js_stub_persona;

/* Returns when the debugger leaves. */
bool js_stub_serve(js_served_core *core, const js_stub_persona *persona, int input, int output,
                   js_error *error);

/* Answers a qXfer read whose packet ends in "OFFSET,LENGTH". */
void js_stub_transfer(js_buffer *reply, const char *packet, const js_buffer *object);

#endif
