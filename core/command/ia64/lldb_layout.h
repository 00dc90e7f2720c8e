/* LLDB knows nothing of IA-64, so it is shown an x86-64 process that has IA-64's registers.
 *
 * Each frame has a record at an address that no Itanium implements, and a hidden register points to it. The
 * copies of the modules that LLDB loads have CFI that only follows those records, so LLDB's own unwinder
 * finds our frames. Each register has a page to itself, which is unreadable if its value is lost. */
#ifndef JS_COMMAND_IA64_LLDB_LAYOUT_H
#define JS_COMMAND_IA64_LLDB_LAYOUT_H

#include "command/ia64/served.h"

/* The numbers in the CFI and in the stub's packets: the GRs, the BRs and the rest as jitscope has them. */
enum {
    JS_LLDB_FIRST_BR = JS_IA64_FR,
    JS_LLDB_PC = JS_LLDB_FIRST_BR + JS_IA64_IP - JS_IA64_BR,
    JS_LLDB_RECORD = JS_LLDB_FIRST_BR + JS_IA64_REGISTER_COUNT - JS_IA64_BR,
    JS_LLDB_REGISTER_COUNT,
};

/* A record holds the address of the caller's record, which is the next, and the caller's pc. */
enum { JS_LLDB_RECORD_SIZE = 16, JS_LLDB_THREAD_SHIFT = 25, JS_LLDB_PAGE = 4096, JS_LLDB_PAGES_SHIFT = 16 };

#define JS_LLDB_RECORDS UINT64_C(0x1000000000000000)
/* A frame's pages start here, plus its record's address shifted left. */
#define JS_LLDB_PAGES UINT64_C(0x0800000000000000)

typedef struct js_lldb_image {
    const char *path;
    uint64_t slide;
    bool is_program;
} js_lldb_image;

typedef JS_VECTOR(js_lldb_image) js_lldb_images;

/* Writes the copies below `folder`. Their paths hold nothing that LLDB's command line treats specially
 * between double quotes, unless `folder` does. */
bool js_lldb_write_images(js_served_core *core, const char *folder, js_arena *arena, js_lldb_images *images,
                          js_error *error);

#endif
