/* Someone else's JIT reader for GDB, which knows no frame. */
#include <gdb/jit-reader.h>

GDB_DECLARE_GPL_COMPATIBLE_READER

static enum gdb_status decline(void) {
    return GDB_FAIL;
}

struct gdb_reader_funcs *gdb_init_reader(void) {
    static struct gdb_reader_funcs functions = {
        GDB_READER_INTERFACE_VERSION, 0, (void *)decline, (void *)decline, 0, (void *)decline};
    return &functions;
}
