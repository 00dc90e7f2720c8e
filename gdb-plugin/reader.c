/* GDB's JIT reader, through which the core unwinds the frames that GDB cannot. Python loads this same
 * library, and says which process to serve. */
#include "jitscope/debugger.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)
#include <gdb/jit-reader.h>

/* The MIT licence is. */
GDB_DECLARE_GPL_COMPATIBLE_READER
#pragma GCC visibility pop

/* Mirrored in native.py. It is the context of the process's js_host. */
typedef struct js_gdb_process {
    js_inferior *inferior;
    /* NULL if the process may be read directly while it is stopped. */
    size_t (*read_through_gdb)(void *context, uint64_t address, void *buffer, size_t size);
    /* GDB unwinds at stops that it keeps to itself, so nothing read before can be trusted. */
    bool is_running;
} js_gdb_process;

/* GDB gives a reader no context, so this has to be global. */
static struct {
    js_gdb_process *process;
    js_gdb_process *(*choose)(void);
    gdb_target_read *target_read; /* set while GDB is waiting for an answer */
} reader;

JS_API void js_gdb_serve(js_gdb_process *process, js_gdb_process *(*choose)(void)) {
    reader.process = process;
    reader.choose = choose;
}

JS_API size_t js_gdb_read(void *context, uint64_t address, void *buffer, size_t size) {
    const js_gdb_process *process = context;
    if (reader.target_read && (process->is_running || process->read_through_gdb))
        return size <= INT_MAX && reader.target_read(address, buffer, (int)size) == GDB_SUCCESS ? size : 0;
    if (process->read_through_gdb)
        return process->read_through_gdb(context, address, buffer, size);
    return js_inferior_read_directly(process->inferior, address, buffer, size);
}

static bool read_register(void *context, unsigned number, uint64_t *value) {
    struct gdb_unwind_callbacks *callbacks = context;
    /* To answer, GDB may come back to unwind an inner frame. */
    gdb_target_read *target_read = reader.target_read;
    reader.target_read = NULL;
    struct gdb_reg_value *found = callbacks->reg_get(callbacks, (int)number);
    reader.target_read = target_read;
    bool is_known = found->defined && found->size == sizeof *value;
    if (is_known)
        memcpy(value, found->value, sizeof *value);
    found->free(found);
    return is_known;
}

/* This also runs when an exception of GDB's passes through. */
static void forget_target_read(const bool *scope) {
    (void)scope;
    reader.target_read = NULL;
}

static bool unwind_frame(struct gdb_unwind_callbacks *callbacks, js_unwound *unwound) {
    const js_gdb_process *process = reader.choose ? reader.choose() : reader.process;
    if (!process || !process->inferior)
        return false;
    __attribute__((cleanup(forget_target_read), unused)) bool scope = true;
    reader.target_read = callbacks->target_read;
    return js_inferior_unwind(process->inferior, process->is_running, read_register, callbacks, unwound);
}

static void free_value(struct gdb_reg_value *value) {
    free(value);
}

static enum gdb_status unwind(struct gdb_reader_funcs *self, struct gdb_unwind_callbacks *callbacks) {
    (void)self;
    js_unwound unwound;
    if (!unwind_frame(callbacks, &unwound))
        return GDB_FAIL;
    for (int number = 0; number < JS_HOST_REGISTER_LIMIT; number++) {
        struct gdb_reg_value *value =
            unwound.known >> number & 1 ? malloc(sizeof *value + sizeof(uint64_t)) : NULL;
        if (!value)
            continue;
        *value = (struct gdb_reg_value){.size = sizeof(uint64_t), .defined = 1, .free = free_value};
        memcpy((char *)value + offsetof(struct gdb_reg_value, value), &unwound.registers[number],
               sizeof(uint64_t));
        callbacks->reg_set(callbacks, number, value);
    }
    return GDB_SUCCESS;
}

static struct gdb_frame_id identify(struct gdb_reader_funcs *self, struct gdb_unwind_callbacks *callbacks) {
    (void)self;
    js_unwound unwound = {0};
    unwind_frame(callbacks, &unwound);
    return (struct gdb_frame_id){unwound.function, unwound.cfa};
}

/* Symbols come as ELF files instead. Another JIT's, which are offered here first, are left to GDB. */
static enum gdb_status decline_symbols(struct gdb_reader_funcs *self, struct gdb_symbol_callbacks *callbacks,
                                       void *memory, long size) {
    (void)self, (void)callbacks, (void)memory, (void)size;
    return GDB_FAIL;
}

static void destroy(struct gdb_reader_funcs *self) {
    (void)self;
}

JS_API struct gdb_reader_funcs *gdb_init_reader(void) {
    static struct gdb_reader_funcs functions = {
        GDB_READER_INTERFACE_VERSION, NULL, decline_symbols, unwind, identify, destroy};
    return &functions;
}
