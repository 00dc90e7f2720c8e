/* GDB's JIT reader for IA-64 cores. jitscope/ia64.py loads the same library, to open the core in it. */
#include "command/ia64/gdb_frames.h"
#include "support/utf8.h"

#pragma GCC visibility push(default)
#include <gdb/jit-reader.h>
GDB_DECLARE_GPL_COMPATIBLE_READER
#pragma GCC visibility pop

/* GDB gives a reader no context, and can have only one core open. */
static js_gdb_frames *frames;
static js_buffer text;
static js_served_core *core; /* which `frames` owns */

/* It lasts until the next call. */
static const char *printable(const char *raw) {
    js_buffer_truncate(&text, 0);
    if (raw)
        js_text_printable(&text, raw, strlen(raw));
    return raw ? js_buffer_text(&text) : NULL;
}

JS_API void jitscope_ia64_close(void) {
    js_gdb_frames_destroy(frames);
    frames = NULL;
}

/* NULL, or why it failed. */
JS_API const char *jitscope_ia64_open(const char *path, const char *executable, const char *sysroot) {
    js_error error;
    jitscope_ia64_close();
    core = js_served_open(path, executable, sysroot, &error);
    frames = js_gdb_frames_create(core, &error);
    return frames ? NULL : printable(error.message);
}

JS_API uint64_t jitscope_ia64_gate(void) {
    return frames ? js_served_auxv(core, AT_SYSINFO_EHDR) : 0;
}

JS_API int jitscope_ia64_signal(void) {
    return frames ? core->threads->items[0].signal : 0;
}

JS_API bool jitscope_ia64_needs_filter(uint64_t cookie) {
    return frames && js_gdb_stack_needs_filter(frames, cookie);
}

JS_API uint64_t jitscope_ia64_pc(uint64_t cookie) {
    return frames ? js_gdb_frame_pc(frames, cookie) : 0;
}

JS_API const char *jitscope_ia64_function(uint64_t cookie) {
    return printable(frames ? js_gdb_frame_function(frames, cookie) : NULL);
}

JS_API const char *jitscope_ia64_failure(uint64_t cookie) {
    return printable(frames ? js_gdb_frame_failure(frames, cookie) : NULL);
}

/* These two serve the Python unwinder that stands in when GDB already has another reader. */
JS_API bool jitscope_ia64_caller(uint64_t cookie, js_gdb_register_setter *set) {
    return frames && js_gdb_caller_registers(frames, cookie, set, NULL);
}

JS_API uint64_t jitscope_ia64_base(uint64_t cookie) {
    return frames ? js_gdb_frame_base(frames, cookie) : 0;
}

static uint64_t cookie_of(struct gdb_unwind_callbacks *callbacks) {
    uint64_t cookie = 0;
    struct gdb_reg_value *value = callbacks->reg_get(callbacks, JS_GDB_COOKIE);
    if (value->defined && value->size == sizeof cookie)
        cookie = js_le64(value->value);
    value->free(value);
    return cookie;
}

static void keep_value(struct gdb_reg_value *value) {
    (void)value;
}

/* GDB copies the value at once, so it can be on the stack. */
static void set_register(void *context, unsigned number, const void *bytes) {
    struct gdb_unwind_callbacks *callbacks = context;
    union {
        struct gdb_reg_value header;
        uint8_t room[sizeof(struct gdb_reg_value) + sizeof(js_ia64_float)];
    } value;
    bool is_float = number >= JS_GDB_FR && number < JS_GDB_FR_END;
    value.header = (struct gdb_reg_value){.defined = true, .free = keep_value};
    memcpy(value.room + offsetof(struct gdb_reg_value, value), bytes,
           is_float ? sizeof(js_ia64_float) : sizeof(uint64_t));
    callbacks->reg_set(callbacks, (int)number, &value.header);
}

static enum gdb_status unwind(struct gdb_reader_funcs *self, struct gdb_unwind_callbacks *callbacks) {
    (void)self;
    return frames && js_gdb_caller_registers(frames, cookie_of(callbacks), set_register, callbacks)
               ? GDB_SUCCESS
               : GDB_FAIL;
}

static struct gdb_frame_id frame_id(struct gdb_reader_funcs *self, struct gdb_unwind_callbacks *callbacks) {
    (void)self;
    uint64_t cookie = cookie_of(callbacks);
    return (struct gdb_frame_id){.code_address = cookie, .stack_address = jitscope_ia64_base(cookie)};
}

static enum gdb_status read_symbols(struct gdb_reader_funcs *self, struct gdb_symbol_callbacks *callbacks,
                                    void *memory, long size) {
    (void)self, (void)callbacks, (void)memory, (void)size;
    return GDB_FAIL;
}

static void destroy(struct gdb_reader_funcs *self) {
    (void)self;
}

struct gdb_reader_funcs *gdb_init_reader(void) {
    static struct gdb_reader_funcs functions = {
        GDB_READER_INTERFACE_VERSION, NULL, read_symbols, unwind, frame_id, destroy};
    return &functions;
}
