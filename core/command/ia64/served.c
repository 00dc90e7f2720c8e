#include "command/ia64/served.h"

#include "support/file.h"
#include "target/core_file.h"
#include "target/core_notes.h"

#include <gelf.h>

unsigned js_ia64_file_type(const char *path) {
    JS_AUTO_CLOSE int descriptor = js_file_open(path, NULL);
    elf_version(EV_CURRENT);
    Elf *elf = descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ, NULL);
    GElf_Ehdr header;
    bool is_ia64 = gelf_getehdr(elf, &header) && header.e_machine == EM_IA_64;
    elf_end(elf);
    return is_ia64 ? header.e_type : ET_NONE;
}

static bool open_core(js_served_core *core, const char *path, const char *executable, const char *sysroot,
                      js_error *error) {
    core->target = js_core_file_open(path, executable && *executable ? executable : NULL, sysroot, error);
    if (!core->target || !(core->threads = js_target_threads(core->target, error)))
        return false;
    if (js_target_cpu(core->target) != &js_cpu_ia64)
        return js_fail(error, JS_UNSUPPORTED, "%s is not an IA-64 core", path);
    core->auxv = js_core_file_auxv(core->target);
    if (!(core->stacks = calloc(core->threads->count, sizeof(js_served_stack *))))
        return js_fail_memory(error);
    core->walker = js_ia64_walker_create(core->target, error);
    return core->walker;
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
    return js_auxv_value(core->auxv, type);
}

const js_module *js_served_program(js_served_core *core) {
    return js_module_at(core->target, js_served_auxv(core, AT_ENTRY));
}
