/* Unwinding one frame for a debugger, which says neither whose frame it is nor how deep. */
#include "command/inferior.h"

#include "unwind/step.h"

typedef struct request {
    js_inferior *inferior;
    js_runtime *runtime;
    js_register_reader *read;
    void *context;
} request;

static void fetch(const request *self, uint64_t wanted, js_registers *registers) {
    uint64_t value;
    for (wanted &= ~registers->known; wanted; wanted &= wanted - 1) {
        unsigned number = __builtin_ctzll(wanted);
        if (self->read(self->context, number, &value))
            js_register_set(registers, number, value);
    }
}

static uint64_t key_of(const js_cpu *cpu, const js_registers *registers) {
    return js_hash(&registers->values[cpu->pc], sizeof(uint64_t), registers->values[cpu->sp]);
}

static bool is_beyond_debugger(const js_frame *caller) {
    return caller->repaired || caller->was_signed;
}

/* A debugger can take long to find a register of a deep native frame, so we ask for few at first. */
static js_step_result step(const request *self, js_frame *frame, js_frame *caller) {
    js_unwinder *unwinder = self->inferior->session->unwinder;
    const js_cpu *cpu = js_target_cpu(unwinder->target);
    const uint64_t link = UINT64_C(1) << cpu->return_column;
    js_error ignored;
    if (frame->kind == JS_FRAME_NATIVE) {
        js_step_result result = js_frame_step(unwinder, self->runtime, frame, caller, &ignored);
        if (result == JS_STEP_FAILED) {
            fetch(self, UINT64_C(1) << cpu->fp | link, &frame->registers);
            result = js_frame_step(unwinder, self->runtime, frame, caller, &ignored);
        }
        if (result != JS_STEP_DONE || !is_beyond_debugger(caller))
            return result;
    }
    fetch(self, frame->interrupted ? (UINT64_C(1) << cpu->register_count) - 1 : cpu->preserved | link,
          &frame->registers);
    return js_frame_step(unwinder, self->runtime, frame, caller, &ignored);
}

/* Fills in `unwound` unless the frame is left to the debugger. */
static bool unwind(const request *self, js_frame *frame, js_unwound *unwound) {
    js_inferior *inferior = self->inferior;
    js_session *session = inferior->session;
    const js_cpu *cpu = js_target_cpu(session->target);
    js_frame caller = {0};
    /* Any frame that we did not find as a caller is a thread's first, or was interrupted. */
    frame->interrupted = !js_map_get(&inferior->callers, key_of(cpu, &frame->registers));
    js_frame_identify(session->unwinder, self->runtime, frame, NULL);

    /* GDB's events while a program runs can go on for ever without a sync. */
    if (inferior->callers.count > JS_FRAME_LIMIT)
        js_map_deinit(&inferior->callers);
    js_step_result result = step(self, frame, &caller);
    if (result == JS_STEP_DONE && !caller.interrupted)
        js_map_put(&inferior->callers, key_of(cpu, &caller.registers), inferior);
    if (!frame->method &&
        (result != JS_STEP_DONE || (frame->kind != JS_FRAME_STUB && !is_beyond_debugger(&caller))))
        return false;
    if (frame->method && frame->kind == JS_FRAME_MANAGED &&
        !js_map_get(&inferior->publisher.published, frame->method->code.start) && !inferior->is_syncing)
        js_map_put(&inferior->unwound, frame->method->code.start, frame->method);

    js_error ignored;
    bool has_caller =
        result == JS_STEP_DONE && js_frame_accept(session->unwinder, self->runtime, &caller, &ignored);
    /* GDB ends a backtrace in good order at a frame that is its own caller, and with an error otherwise. */
    const js_registers *registers = has_caller ? &caller.registers : &frame->registers;
    *unwound = (js_unwound){.function = frame->method ? frame->method->code.start : frame->pc,
                            .cfa = frame->cfa ? frame->cfa : frame->sp,
                            .known = registers->known};
    memcpy(unwound->registers, registers->values, sizeof unwound->registers);
    if (has_caller && caller.repaired && caller.interrupted && !caller.method && !frame->method &&
        inferior->is_synced)
        unwound->registers[cpu->pc] = JS_SIGNAL_FRAME_PC;
    return true;
}

/* GDB asks about each frame twice and then about its caller, and is slow to give registers. */
bool js_inferior_unwind(js_inferior *inferior, bool is_running, js_register_reader *read, void *context,
                        js_unwound *unwound) {
    if (is_running)
        js_inferior_changed(inferior);
    js_session *session = inferior->session;
    request self = {inferior, session ? js_session_runtime(session, NULL) : NULL, read, context};
    if (!self.runtime)
        return false;
    const js_cpu *cpu = js_target_cpu(session->target);
    const uint64_t position = UINT64_C(1) << cpu->pc | UINT64_C(1) << cpu->sp;
    js_frame frame = {0};
    fetch(&self, position, &frame.registers);
    if (frame.registers.known != position)
        return false;

    const js_last_unwound *last = &inferior->last;
    uint64_t epoch = inferior->is_synced && !inferior->is_syncing ? js_target_epoch(session->target) : 0;
    uint64_t pc = frame.registers.values[cpu->pc], sp = frame.registers.values[cpu->sp];
    bool has_last = epoch && last->epoch == epoch;
    if (has_last && last->pc == pc && last->sp == sp) {
        *unwound = last->answer;
        return true;
    }
    if (has_last && last->answer.registers[cpu->pc] == pc && last->answer.registers[cpu->sp] == sp) {
        frame.registers.known = last->answer.known;
        memcpy(frame.registers.values, last->answer.registers, sizeof frame.registers.values);
    }
    if (!unwind(&self, &frame, unwound))
        return false;
    inferior->last = (js_last_unwound){epoch, pc, sp, *unwound};
    return true;
}
