#include "control/stepping.h"

#include "control/decode.h"
#include "support/text.h"
#include "target/host_threads.h"
#include "target/native.h"

enum { WORD = 8, SCAN_LIMIT = 600, PLACE_LIMIT = 64, NATIVE_PROLOG_LIMIT = 256 };

void js_stepping_deinit(js_stepping *stepping) {
    js_decoder_release(&stepping->decoder);
    stepping->decoder = NULL;
    free(stepping->detours.outer.items);
    stepping->detours = (js_detours){0};
}

/* The search for where one call ends up. */
typedef struct route {
    js_stepping *stepping;
    js_runtime *runtime;
    uint64_t entry_sp; /* on the callee's first instruction, which a tail call keeps */
    uint64_t places[PLACE_LIMIT];
    size_t place_count;
    js_map scanned; /* instructions */
} route;

static void deinit_route(route *self) {
    js_map_deinit(&self->scanned);
}

static bool register_value(const js_stepping *stepping, const js_registers *registers, unsigned name,
                           uint64_t *value) {
    unsigned number = js_decoder_register(stepping->decoder, name);
    *value = name && js_register_known(registers, number) ? registers->values[number] : 0;
    return !name || js_register_known(registers, number);
}

static bool destination_of(const js_stepping *stepping, js_target *target, const js_instruction *instruction,
                           const js_registers *registers, uint64_t *destination) {
    const js_operand *operand = js_instruction_target(instruction);
    uint64_t base, index;
    if (!operand || !register_value(stepping, registers, operand->base, &base) ||
        !register_value(stepping, registers, operand->index, &index))
        return false;
    *destination =
        operand->kind == JS_OPERAND_REGISTER ? base : base + index * operand->scale + operand->value;
    return operand->kind != JS_OPERAND_MEMORY || js_target_read_u64(target, *destination, destination, NULL);
}

static void add_place(route *self, uint64_t address) {
    for (size_t i = 0; i < self->place_count; i++)
        if (self->places[i] == address)
            return;
    if (self->place_count < PLACE_LIMIT)
        self->places[self->place_count++] = address;
}

static bool trap_transfers(js_stepping *stepping, js_target *target, uint64_t start, uint64_t end,
                           js_error *error) {
    js_instruction instruction;
    for (uint64_t address = start;
         address < end && js_decode_at(stepping->decoder, target, address, &instruction);
         address += instruction.size) {
        const js_operand *operand = js_instruction_target(&instruction);
        bool is_tail_call = instruction.flow == JS_FLOW_JUMP && operand && operand->kind != JS_OPERAND_TARGET;
        if ((instruction.flow == JS_FLOW_CALL || is_tail_call) &&
            !js_traps_add(stepping->traps, (js_trap){.address = address, .roles = JS_TRAP_TRANSFER}, error))
            return false;
    }
    return true;
}

static bool trap_in_stub(route *self, const js_instruction *instruction, js_error *error) {
    js_stepping *stepping = self->stepping;
    js_trap trap = {.address = instruction->address,
                    .roles = JS_TRAP_TRANSFER,
                    .sp = instruction->flow == JS_FLOW_JUMP ? self->entry_sp : 0};
    return stepping->enter(stepping->context, trap.address, error) &&
           js_traps_add(stepping->traps, trap, error);
}

/* A stub that starts with a call keeps its data behind it. A wrapper goes on. */
static bool comes_back(const route *self, const js_instruction *call) {
    js_method *method = js_runtime_method_at(self->runtime, call->address, NULL);
    return method && method->code.start != call->address &&
           call->address + call->size < method->code.start + method->code.size;
}

/* A stub loads its target just before it jumps. The runtime rewrites such stubs, and a trap with them. */
static js_registers constant_loaded_by(const js_stepping *stepping, const js_instruction *instruction) {
    js_registers registers = {0};
    const js_operand *target = js_instruction_target(instruction),
                     *source = js_instruction_source(instruction);
    if (!(instruction->traits & JS_IS_MOVE) || !target || !source || target->kind != JS_OPERAND_REGISTER ||
        target->size != WORD || source->kind != JS_OPERAND_IMMEDIATE)
        return registers;
    unsigned number = js_decoder_register(stepping->decoder, target->base);
    if (number < JS_REGISTER_LIMIT)
        js_register_set(&registers, number, source->value);
    return registers;
}

/* Follows a stub, or one of the runtime's routines, as far as that can be done without running it. */
static bool scan(route *self, uint64_t address, bool is_routine, js_error *error) {
    js_registers constants = {0};
    js_target *target = self->runtime->target;
    js_instruction instruction;
    while (self->scanned.count < SCAN_LIMIT && !js_map_get(&self->scanned, address) &&
           js_decode_at(self->stepping->decoder, target, address, &instruction)) {
        if (!js_map_put(&self->scanned, address, self))
            return js_fail_memory(error);
        bool is_stubs_call = instruction.flow == JS_FLOW_CALL && !is_routine;
        bool ends =
            js_instruction_ends_run(&instruction) || (is_stubs_call && !comes_back(self, &instruction));
        bool transfers =
            instruction.flow == JS_FLOW_JUMP || instruction.flow == JS_FLOW_BRANCH || is_stubs_call;
        /* A call that comes back is left until it is reached, since most are not. */
        uint64_t destination;
        if (transfers && (ends || !is_stubs_call) &&
            destination_of(self->stepping, target, &instruction, &constants, &destination))
            add_place(self, destination);
        else if (transfers && !trap_in_stub(self, &instruction, error))
            return false;
        if (ends)
            break;
        constants = constant_loaded_by(self->stepping, &instruction);
        address += instruction.size;
    }
    return true;
}

static bool arrive(route *self, uint64_t address, js_error *error) {
    return js_traps_add(self->stepping->traps, (js_trap){.address = address, .roles = JS_TRAP_ARRIVAL},
                        error);
}

/* A C function's prolog is the code of its first line. */
static uint64_t after_native_prolog(route *self, uint64_t start, unsigned first_line) {
    js_target *target = self->runtime->target;
    js_instruction instruction;
    for (uint64_t address = start; address - start < NATIVE_PROLOG_LIMIT; address += instruction.size) {
        if (js_native_symbol_and_line(target, address).line != first_line)
            return address;
        if (!js_decode_at(self->stepping->decoder, target, address, &instruction) ||
            instruction.flow != JS_FLOW_NEXT)
            break;
    }
    return start;
}

static bool visit_method(route *self, js_method *method, bool is_direct, js_error *error) {
    js_stepping *stepping = self->stepping;
    const js_line_table *lines = js_method_lines(method, NULL);
    uint64_t start = method->code.start;
    if (lines)
        return stepping->enter(stepping->context, start, error) &&
               js_changes_allow_breakpoint(stepping->traps->changes, start + lines->prolog_end, error) &&
               (is_direct || arrive(self, start + lines->prolog_end, error));
    return !js_method_is_wrapper(method) ||
           (stepping->enter(stepping->context, start, error) &&
            trap_transfers(stepping, self->runtime->target, start, start + method->code.size, error));
}

/* `is_direct` if the debugger's own step lands there, and so can be left to it. */
static bool visit(route *self, uint64_t address, bool is_direct, js_error *error) {
    js_target *target = self->runtime->target;
    js_method *method = js_runtime_method_at(self->runtime, address, NULL);
    if (method && !method->code.is_stub)
        return visit_method(self, method, is_direct, error);
    const js_module *module = method ? NULL : js_module_at(target, address);
    if (!module || module == self->runtime->library)
        return scan(self, address, module != NULL, error);
    bool is_loader = js_text_starts_with(js_path_base(module->path), "ld-");
    js_native_place place =
        is_direct || is_loader ? (js_native_place){0} : js_native_symbol_and_line(target, address);
    return !place.line || arrive(self, after_native_prolog(self, address, place.line), error);
}

static void fetch_operand(js_stepping *stepping, const js_cpu *cpu, const js_operand *operand,
                          js_thread *thread) {
    const unsigned names[] = {operand ? operand->base : 0, operand ? operand->index : 0};
    for (size_t i = 0; i < JS_COUNT(names); i++) {
        unsigned number = names[i] ? js_decoder_register(stepping->decoder, names[i]) : JS_REGISTER_LIMIT;
        if (number < JS_REGISTER_LIMIT)
            js_host_fetch_registers(stepping->traps->changes->host, cpu, thread, UINT64_C(1) << number);
    }
}

static bool follow(js_stepping *stepping, js_runtime *runtime, js_thread *thread, bool may_enter,
                   bool is_users_call, js_error *error) {
    const js_cpu *cpu = js_target_cpu(runtime->target);
    const js_registers *registers = &thread->registers;
    js_instruction instruction;
    uint64_t destination;
    if (!js_decode_at(stepping->decoder, runtime->target, registers->values[cpu->pc], &instruction) ||
        (instruction.flow != JS_FLOW_CALL && instruction.flow != JS_FLOW_JUMP))
        return true;
    fetch_operand(stepping, cpu, js_instruction_target(&instruction), thread);
    if (!destination_of(stepping, runtime->target, &instruction, registers, &destination))
        return true;
    if (is_users_call && !stepping->enter(stepping->context, destination, error))
        return false;
    int64_t pushed = instruction.flow == JS_FLOW_CALL ? js_rule_at_entry(cpu).cfa.offset : 0;
    JS_CLEANUP(deinit_route)
    route self = {.stepping = stepping, .runtime = runtime, .entry_sp = registers->values[cpu->sp] - pushed};
    /* What is called in the runtime itself is a helper, which returns. Its thunks are jumped to. */
    const js_module *module = js_module_at(runtime->target, destination);
    if (instruction.flow != JS_FLOW_CALL || !module || module != runtime->library)
        add_place(&self, destination);
    for (size_t i = 0; may_enter && i < self.place_count; i++)
        if (!visit(&self, self.places[i], is_users_call && i == 0, error))
            return false;
    return true;
}

static bool has_line(js_runtime *runtime, uint64_t address) {
    js_method *method = js_runtime_method_at(runtime, address, NULL);
    if (method)
        return js_method_lines(method, NULL);
    const js_module *module = js_module_at(runtime->target, address);
    return module && module != runtime->library;
}

bool js_stepping_transfer(js_stepping *stepping, js_runtime *runtime, const js_trap *trap, js_error *error) {
    const js_cpu *cpu = js_target_cpu(runtime->target);
    js_thread thread = js_host_thread(stepping->traps->changes->host, cpu, stepping->tid);
    return !js_trap_fits_stack(trap, thread.registers.values[cpu->sp]) ||
           follow(stepping, runtime, &thread, stepping->kind == JS_STEP_INTO,
                  has_line(runtime, trap->address), error);
}

static bool trap_managed_line(js_stepping *stepping, const js_frame *frame, js_error *error) {
    js_method *method = frame->method;
    const js_line_row *current = js_method_line_at(method, frame->place);
    const js_line_table *lines = js_method_lines(method, NULL);
    uint32_t line = 0;
    for (size_t i = 0; lines && i < lines->count; i++) {
        const js_line_row *row = &lines->rows[i];
        uint32_t end = i + 1 < lines->count ? row[1].offset : method->code.size;
        line = row->line ? row->line : line;
        if (current && line == current->line &&
            !trap_transfers(stepping, method->runtime->target, method->code.start + row->offset,
                            method->code.start + end, error))
            return false;
    }
    return true;
}

/* C reaches managed code only through a pointer, so a line without an indirect call is left alone. */
static bool trap_native_line(js_stepping *stepping, js_target *target, const js_frame *frame,
                             js_error *error) {
    unsigned line = js_native_symbol_and_line(target, frame->place).line;
    js_instruction instruction;
    for (uint64_t address = frame->pc; line && js_native_symbol_and_line(target, address).line == line &&
                                       js_decode_at(stepping->decoder, target, address, &instruction);
         address += instruction.size) {
        const js_operand *operand = js_instruction_target(&instruction);
        if (operand && instruction.flow != JS_FLOW_NEXT && operand->kind != JS_OPERAND_TARGET &&
            !trap_transfers(stepping, target, address, address + 1, error))
            return false;
    }
    return true;
}

/* The frame that the user steps in, and the next that the step can end in. */
typedef struct stepped_frames {
    uint64_t sp;
    js_frame frames[4];
    size_t count;
} stepped_frames;

static bool collect(void *context, const js_frame *frame) {
    stepped_frames *found = context;
    if (found->count || frame->sp >= found->sp)
        found->frames[found->count++] = *frame;
    return found->count < JS_COUNT(found->frames) &&
           (found->count < 2 || (frame->method && !js_method_lines(frame->method, NULL)));
}

static bool trap_detours(js_stepping *stepping, js_unwinder *unwinder, js_runtime *runtime,
                         const stepped_frames *found, js_error *error) {
    js_detours *detours = &stepping->detours;
    detours->passage = 0;
    if (stepping->kind == JS_STEP_TO || found->count < 2)
        return true;
    return js_detours_trap_callers(detours, stepping->traps, unwinder, runtime, &found->frames[1], error) &&
           (stepping->kind == JS_STEP_OUT ||
            js_detours_trap_frame(detours, stepping->traps, stepping->decoder, found->frames, found->count,
                                  error));
}

bool js_stepping_has_arrived(js_stepping *stepping, const js_trap *trap) {
    if (!(trap->roles & JS_TRAP_DETOUR) || (trap->roles & JS_TRAP_ARRIVAL))
        return trap->roles & JS_TRAP_ARRIVAL;
    const js_changes *changes = stepping->traps->changes;
    js_thread thread = {.tid = stepping->tid};
    js_host_fetch_registers(changes->host, js_target_cpu(changes->target), &thread,
                            UINT64_C(1) << trap->floor_register);
    return thread.registers.values[trap->floor_register] >= trap->floor;
}

bool js_stepping_begin(js_stepping *stepping, js_unwinder *unwinder, js_runtime *runtime, int64_t tid,
                       uint64_t sp, js_step_kind kind, js_error *error) {
    if (!stepping->decoder &&
        !(stepping->decoder = js_decoder_for_cpu(js_target_cpu(runtime->target), error)))
        return false;
    stepping->tid = tid;
    stepping->kind = kind;
    js_changes *changes = stepping->traps->changes;
    js_thread thread = js_host_thread(changes->host, js_target_cpu(runtime->target), tid);
    stepped_frames found = {.sp = kind == JS_STEP_OUT ? sp : 0};
    js_unwinder_walk(unwinder, runtime, &thread, collect, &found, NULL);
    if (!trap_detours(stepping, unwinder, runtime, &found, error))
        return false;
    for (size_t i = 0; i < found.count; i++) {
        const js_frame *frame = &found.frames[i];
        const js_code *code = frame->method ? &frame->method->code : NULL;
        if (code && !(js_changes_allow_breakpoint(changes, code->start, error) &&
                      js_changes_allow_breakpoint(changes, code->start + code->size - 1, error)))
            return false;
        if (kind == JS_STEP_INTO && !(code ? trap_managed_line(stepping, frame, error)
                                           : trap_native_line(stepping, runtime->target, frame, error)))
            return false;
    }
    /* The debugger does not report a trap that the thread already stands on. */
    bool is_at_transfer =
        kind == JS_STEP_INTO && found.count && js_traps_at(stepping->traps, found.frames[0].pc);
    return kind == JS_STEP_OUT || follow(stepping, runtime, &thread, is_at_transfer, true, error);
}
