#include "command/ia64/served.h"

#include "support/file.h"
#include "target/core_file.h"

#include <gelf.h>

static Elf *begin_elf(int descriptor) {
    elf_version(EV_CURRENT);
    return descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ, NULL);
}

unsigned js_ia64_file_type(const char *path) {
    JS_AUTO_CLOSE int descriptor = js_file_open(path, NULL);
    Elf *elf = begin_elf(descriptor);
    GElf_Ehdr header;
    bool is_ia64 = gelf_getehdr(elf, &header) && header.e_machine == EM_IA_64;
    elf_end(elf);
    return is_ia64 ? header.e_type : ET_NONE;
}

static void find_auxv(Elf_Data *notes, js_buffer *auxv) {
    GElf_Nhdr note;
    size_t name, contents;
    for (size_t next = 0; notes && (next = gelf_getnote(notes, next, &note, &name, &contents));)
        if (note.n_type == NT_AUXV && !auxv->size)
            js_buffer_append(auxv, (const char *)notes->d_buf + contents, note.n_descsz);
}

static void read_auxv(const char *path, js_buffer *auxv) {
    JS_AUTO_CLOSE int descriptor = js_file_open(path, NULL);
    Elf *elf = begin_elf(descriptor);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            find_auxv(elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_NHDR),
                      auxv);
    elf_end(elf);
}

static bool open_core(js_served_core *core, const char *path, const char *executable, const char *sysroot,
                      js_error *error) {
    core->target = js_core_file_open(path, executable && *executable ? executable : NULL, sysroot, error);
    if (!core->target || !(core->threads = js_target_threads(core->target, error)))
        return false;
    if (js_target_cpu(core->target) != &js_cpu_ia64)
        return js_fail(error, JS_UNSUPPORTED, "%s is not an IA-64 core", path);
    read_auxv(path, &core->auxv);
    if (!(core->stacks = calloc(core->threads->count, sizeof(js_served_stack *))))
        return js_fail_memory(error);
    return js_buffer_check(&core->auxv, error) && (core->walker = js_ia64_walker_create(core->target, error));
}

js_served_core *js_served_open(const char *path, const char *executable, const char *sysroot,
                               js_error *error) {
    js_served_core *core = calloc(1, sizeof *core);
    if (core ? open_core(core, path, executable, sysroot, error) : js_fail_memory(error))
        return core;
    js_served_close(core);
    return NULL;
}

void js_served_close(js_served_core *core) {
    if (!core)
        return;
    for (size_t i = 0; core->stacks && i < core->threads->count; i++) {
        if (core->stacks[i])
            free(core->stacks[i]->frames.items);
        free(core->stacks[i]);
    }
    free(core->stacks);
    js_buffer_deinit(&core->auxv);
    js_ia64_walker_destroy(core->walker);
    js_target_destroy(core->target);
    free(core);
}

static bool keep_frame(void *context, const js_frame *frame) {
    js_served_stack *stack = context;
    js_ia64_procedure procedure = {0};
    js_ia64_get_procedure(js_ia64_unwinder_of(frame), &procedure, NULL);
    return js_vector_push(&stack->frames,
                          (js_served_frame){frame->pc, frame->cfa ? frame->cfa : frame->sp, procedure.start,
                                            procedure.end, frame->interrupted,
                                            frame->kind == JS_FRAME_SIGNAL}) ||
           js_fail_memory(&stack->end);
}

const js_served_stack *js_served_stack_of(js_served_core *core, size_t thread) {
    js_served_stack *stack = core->stacks[thread];
    if (!stack && (stack = core->stacks[thread] = calloc(1, sizeof *stack)))
        js_ia64_walker_walk(core->walker, &core->threads->items[thread], keep_frame, stack, &stack->end);
    return stack;
}

js_ia64_unwinder *js_served_seek(js_served_core *core, size_t thread, size_t level) {
    return js_ia64_walker_seek(core->walker, &core->threads->items[thread], level, NULL);
}

uint64_t js_served_auxv(const js_served_core *core, uint64_t type) {
    js_cursor cursor = js_cursor_at(js_buffer_bytes(&core->auxv), 0);
    while (js_cursor_remaining(&cursor)) {
        uint64_t found = js_cursor_u64(&cursor), value = js_cursor_u64(&cursor);
        if (found == type)
            return value;
    }
    return 0;
}

const js_module *js_served_program(js_served_core *core) {
    return js_module_at(core->target, js_served_auxv(core, AT_ENTRY));
}
