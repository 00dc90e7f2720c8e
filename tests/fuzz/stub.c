/* A libFuzzer entry point for the packets that GDB and LLDB send to the stub for an IA-64 core. */
#include "command/ia64/personas.h"
#include "support/file.h"

#include <sys/mman.h>

static const char core_path[] = JITSCOPE_TESTS_DIR "/fuzz/samples/core_file/ia64",
                  empty_root[] = "/dev/null/";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static js_served_core *core;
    js_error error;
    core = core ? core : js_served_open(core_path, NULL, empty_root, &error);
    /* Replies go into the same file, after what the stub has read of it. */
    JS_AUTO_CLOSE int link = memfd_create("link", 0);
    if (!core || !js_file_write_all(link, (js_bytes){data, size}) || lseek(link, 0, SEEK_SET) != 0 ||
        !(size % 2 ? js_serve_lldb(core, link, &error) : js_serve_gdb(core, link, link, &error)))
        abort();
    return 0;
}
