/* The core as GDB sees it. GDB on another CPU cannot read the registers of an IA-64 core, but it takes them
 * from a remote target. */
#include "command/ia64/gdb_frames.h"
#include "command/ia64/personas.h"
#include "command/ia64/stub.h"
#include "support/markup.h"
#include "support/numbers.h"
#include "support/text.h"
#include "support/utf8.h"
#include "target/elf_header.h"
#include "target/target_state.h"
#include "unwind/ia64/register_stack.h"

#include <gelf.h>

enum { WORD = sizeof(uint64_t) };

typedef struct patch {
    uint64_t address, value;
} patch;

typedef struct server {
    js_served_core *core;
    JS_VECTOR(patch) patches;
} server;

/* GDB reads the innermost frame's r32 and up straight from memory, so it is shown them rotated. */
static bool patch_rotating_registers(server *self, size_t thread) {
    js_ia64_unwinder *unwinder = js_served_seek(self->core, thread, 0);
    const js_ia64_frame *frame = unwinder ? js_ia64_get_frame(unwinder) : NULL;
    unsigned count = frame && js_ia64_gr_rotation(frame->cfm) ? js_ia64_rotating_count(frame->cfm) : 0;
    for (unsigned i = 0; i < count; i++) {
        patch shown = {.address = js_ia64_store_above(frame->bsp, i)};
        if (js_ia64_get_register(unwinder, JS_IA64_FIRST_STACKED + i, &shown.value, NULL) &&
            !js_vector_push(&self->patches, shown))
            return false;
    }
    return true;
}

static size_t read_memory(void *context, uint64_t address, void *buffer, size_t size) {
    const server *self = context;
    size_t got = js_target_read_some(self->core->target, address, buffer, size);
    for (size_t i = 0; i < self->patches.count; i++)
        for (unsigned byte = 0; byte < WORD; byte++) {
            uint64_t offset = self->patches.items[i].address + byte - address;
            if (offset < got)
                ((uint8_t *)buffer)[offset] = (uint8_t)(self->patches.items[i].value >> 8 * byte);
        }
    return got;
}

static size_t register_offset(unsigned number) {
    unsigned floats_before = JS_MIN(JS_MAX(number, JS_GDB_FR), JS_GDB_FR_END) - JS_GDB_FR;
    return (size_t)(number + floats_before) * WORD;
}

static void set_register(void *context, unsigned number, const void *bytes) {
    js_buffer *reply = context;
    JS_AUTO_BUFFER digits = {0};
    js_buffer_hex(&digits, bytes, register_offset(number + 1) - register_offset(number));
    if (!(reply->failed |= digits.failed))
        memcpy(reply->data + 2 * register_offset(number), digits.data, digits.size);
}

static void report_registers(void *context, size_t thread, js_buffer *reply) {
    const server *self = context;
    size_t size = 2 * register_offset(JS_GDB_RAW_COUNT);
    char *digits = js_buffer_extend(reply, size);
    if (!digits)
        return;
    memset(digits, 'x', size);
    js_gdb_innermost_registers(self->core, thread, set_register, reply);
}

static void describe_library(js_target *target, const js_module *module, js_buffer *out) {
    _Alignas(uint64_t) uint8_t page[JS_ELF_HEADER_PAGE];
    size_t size = js_target_read_some(target, module->start, page, sizeof page);
    Elf *elf = js_elf_from_loaded_image(page, size, false);
    uint64_t lowest = UINT64_MAX, dynamic = 0;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            lowest = JS_MIN(lowest, segment.p_vaddr - segment.p_offset);
        else if (segment.p_type == PT_DYNAMIC)
            dynamic = segment.p_vaddr;
    elf_end(elf);
    uint64_t bias = module->start - lowest;
    js_buffer_put(out, "<library lmid=\"0x0\" name=\"");
    js_markup_text(out, module->path, js_path_length_without_deleted(module->path));
    js_buffer_printf(out, "\" lm=\"0x%" PRIx64 "\" l_addr=\"0x%" PRIx64 "\" l_ld=\"0x%" PRIx64 "\"/>",
                     module->start, bias, bias + dynamic);
}

static void describe_libraries(js_served_core *core, js_buffer *out) {
    const js_module *module, *program = js_served_program(core);
    js_buffer_put(out, "<library-list-svr4 version=\"1.0\">");
    for (size_t i = 0; (module = js_module_by_index(core->target, i)); i++)
        if (module != program && module->path[0] == '/')
            describe_library(core->target, module, out);
    js_buffer_put(out, "</library-list-svr4>");
}

static void query(void *context, const char *packet, size_t thread, js_buffer *reply) {
    (void)thread;
    js_served_core *core = ((server *)context)->core;
    const js_module *program = js_served_program(core);
    JS_AUTO_BUFFER object = {0};
    if (js_text_after(packet, "qXfer:features:read:target.xml:"))
        js_buffer_put(&object,
                      "<target><architecture>ia64-elf64</architecture><osabi>GNU/Linux</osabi></target>");
    else if (js_text_after(packet, "qXfer:auxv:read::"))
        js_buffer_append(&object, core->auxv.data, core->auxv.size);
    else if (js_text_after(packet, "qXfer:libraries-svr4:read::"))
        describe_libraries(core, &object);
    else if (js_text_after(packet, "qXfer:exec-file:read:"))
        js_text_printable(&object, program ? program->path : "", program ? strlen(program->path) : 0);
    else
        return;
    js_stub_transfer(reply, packet, &object);
}

bool js_serve_gdb(js_served_core *core, int input, int output, js_error *error) {
    server self = {.core = core};
    const js_stub_persona persona = {
        &self, ";qXfer:features:read+;qXfer:auxv:read+;qXfer:libraries-svr4:read+;qXfer:exec-file:read+",
        read_memory, report_registers, query};
    bool is_ready = true;
    for (size_t i = 0; is_ready && i < core->threads->count; i++)
        is_ready = patch_rotating_registers(&self, i);
    bool served = is_ready ? js_stub_serve(core, &persona, input, output, error) : js_fail_memory(error);
    free(self.patches.items);
    return served;
}
