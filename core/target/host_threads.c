#include "target/host_threads.h"

#include "target/proc_status.h"
#include "target/tracer.h"

void js_host_fetch_registers(const js_host *host, const js_cpu *cpu, js_thread *thread, uint64_t wanted) {
    wanted &= ~thread->registers.known;
    if (wanted && !host->read_register)
        js_tracer_registers(cpu, (int)thread->tid, &thread->registers);
    for (unsigned number = 0; host->read_register && number < cpu->register_count; number++) {
        uint64_t value;
        if ((wanted >> number & 1) && host->read_register(host->context, thread->tid, number, &value))
            js_register_set(&thread->registers, number, value);
    }
}

js_thread js_host_thread(const js_host *host, const js_cpu *cpu, int64_t tid) {
    js_thread thread = {.tid = tid};
    uint64_t wanted = 0;
    for (unsigned number = 0; number < cpu->register_count; number++)
        wanted |= (uint64_t)js_register_is_needed_to_walk(cpu->elf_machine, number) << number;
    js_host_fetch_registers(host, cpu, &thread, wanted);
    return thread;
}

js_thread js_host_thread_position(const js_host *host, const js_cpu *cpu, int tid) {
    if (!host->read_register)
        return js_host_thread(host, cpu, tid);
    js_thread thread = {.tid = tid};
    JS_AUTO_BUFFER line = {0};
    js_proc_read(tid, "syscall", &line);
    /* The line is "running", or ends with sp and pc. */
    const char *text = js_buffer_text(&line), *pc = strrchr(text, ' '),
               *sp = pc ? memrchr(text, ' ', pc - text) : NULL;
    if (sp) {
        js_register_set(&thread.registers, cpu->sp, strtoull(sp, NULL, 0));
        js_register_set(&thread.registers, cpu->pc, strtoull(pc, NULL, 0));
    }
    return thread;
}
