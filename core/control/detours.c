#include "control/detours.h"

#include "control/decode.h"
#include "runtime/method_part.h"

enum { WRAPPER_SIZE_LIMIT = 4096 };

bool js_method_is_wrapper(js_method *method) {
    return (method->code.is_stub || !js_method_identity(method)->assembly) &&
           method->code.size < WRAPPER_SIZE_LIMIT;
}

/* Handlers run with their method's frame pointer, which is lower in a recursive call. */
static js_trap trap_in(const js_frame *frame, uint32_t offset) {
    unsigned fp = js_target_cpu(frame->method->runtime->target)->fp;
    return (js_trap){.address = frame->method->code.start + offset,
                     .roles = JS_TRAP_DETOUR,
                     .floor_register = fp,
                     .floor = js_register_known(&frame->registers, fp) ? frame->registers.values[fp] : 0};
}

/* 0 if it has none. A funclet's first row is its prolog. */
static uint32_t first_statement(js_method *method, const js_clause *clause) {
    const js_line_table *lines = js_method_lines(method, NULL);
    js_code_part part = js_method_part_at(method, clause->handler_start);
    uint32_t start = clause->handler_start + (part.start == clause->handler_start);
    uint32_t end = clause->handler_end ? clause->handler_end : part.end;
    for (size_t i = 0; lines && i < lines->count; i++)
        if (lines->rows[i].line && lines->rows[i].offset >= start && lines->rows[i].offset < end)
            return lines->rows[i].offset;
    return 0;
}

static const js_clause_table *clauses_of(const js_frame *frame) {
    bool has_lines = frame->kind == JS_FRAME_MANAGED && js_method_lines(frame->method, NULL);
    return has_lines ? js_method_clauses(frame->method, NULL) : NULL;
}

/* A catch funclet returns the address at which its method goes on. */
static bool trap_continuations(js_traps *traps, js_decoder *decoder, const js_frame *frame,
                               js_code_part funclet, js_error *error) {
    const js_code *code = &frame->method->code;
    js_instruction instruction;
    for (uint32_t offset = funclet.start;
         offset < funclet.end &&
         js_decode_at(decoder, traps->changes->target, code->start + offset, &instruction);
         offset += instruction.size) {
        const js_operand *source = js_instruction_source(&instruction);
        if ((instruction.traits & JS_IS_ADDRESS_OF) && source && source->is_relative &&
            source->value - code->start < code->size &&
            !js_traps_add(traps, trap_in(frame, source->value - code->start), error))
            return false;
    }
    return true;
}

static bool trap_behind_wrappers(js_detours *detours, js_traps *traps, const js_frame *frames, size_t count,
                                 js_error *error) {
    size_t last = 1;
    while (last < count && frames[last].method && js_method_is_wrapper(frames[last].method))
        last++;
    if (last == 1 || last >= count)
        return true;
    detours->passage = frames[1].pc;
    js_trap trap = {.address = frames[last].pc,
                    .roles = JS_TRAP_DETOUR,
                    .floor_register = js_target_cpu(traps->changes->target)->sp,
                    .floor = frames[last].sp};
    return js_traps_add(traps, trap, error);
}

bool js_detours_trap_frame(js_detours *detours, js_traps *traps, js_decoder *decoder, const js_frame *frames,
                           size_t count, js_error *error) {
    const js_clause_table *clauses = clauses_of(frames);
    if (!clauses)
        return trap_behind_wrappers(detours, traps, frames, count, error);
    uint32_t place = frames->place - frames->method->code.start;
    js_code_part part = js_method_part_at(frames->method, place);
    bool is_called_handler = part.start;
    /* All of them, since a finally block is also called from just outside its try block. */
    for (const js_clause *clause = clauses->items; clause < clauses->items + clauses->count; clause++) {
        uint32_t offset = first_statement(frames->method, clause);
        if (offset && !js_traps_add(traps, trap_in(frames, offset), error))
            return false;
        is_called_handler |=
            clause->kind >= JS_FINALLY && clause->handler_start <= place && place < clause->handler_end;
    }
    if (!is_called_handler)
        return trap_behind_wrappers(detours, traps, frames, count, error);
    if (frames[1].method != frames->method)
        detours->passage = frames[1].pc;
    return !part.start || trap_continuations(traps, decoder, frames, part, error);
}

static bool collect_handlers(void *context, const js_frame *frame) {
    js_detours *detours = context;
    const js_clause_table *clauses = clauses_of(frame);
    for (size_t i = 0; clauses && i < clauses->count; i++) {
        const js_clause *clause = &clauses->items[i];
        uint64_t place = frame->place - frame->method->code.start;
        uint32_t offset = clause->try_start <= place && place < clause->try_end
                              ? first_statement(frame->method, clause)
                              : 0;
        if (offset && !js_vector_push(&detours->outer, trap_in(frame, offset))) {
            detours->is_incomplete = true;
            return false;
        }
    }
    return true;
}

bool js_detours_trap_callers(js_detours *detours, js_traps *traps, js_unwinder *unwinder, js_runtime *runtime,
                             const js_frame *caller, js_error *error) {
    if (detours->is_incomplete || caller->pc != detours->caller_pc || caller->sp != detours->caller_sp) {
        detours->outer.count = 0;
        detours->is_incomplete = false;
        detours->caller_pc = caller->pc;
        detours->caller_sp = caller->sp;
        /* A walk takes its first pc as exact, so it begins inside the call. */
        js_thread thread = {.registers = caller->registers};
        js_register_set(&thread.registers, js_target_cpu(runtime->target)->pc, caller->place);
        js_unwinder_walk(unwinder, runtime, &thread, collect_handlers, detours, NULL);
        if (detours->is_incomplete)
            return js_fail_memory(error);
    }
    for (size_t i = 0; i < detours->outer.count; i++)
        if (js_runtime_method_at(runtime, detours->outer.items[i].address, NULL) &&
            !js_traps_add(traps, detours->outer.items[i], error))
            return false;
    return true;
}
