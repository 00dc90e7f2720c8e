#include "unwind/step.h"

#include "unwind/arm64_linux.h"
#include "unwind/follow.h"
#include "unwind/native_rule.h"
#include "unwind/new_thread.h"
#include "unwind/x64_framed.h"

/* What takes knowledge of one CPU's instructions. */
typedef struct cpu_ops {
    js_follower *follow;
    js_exit_follower *follow_to_exit;
    /* These two may be NULL. */
    bool (*signal_rule)(js_target *target, uint64_t pc, js_rule *rule);
    uint64_t (*plain_address)(js_target *target, uint64_t address, uint64_t sp);
} cpu_ops;

static const cpu_ops *ops_of(js_target *target) {
    static const cpu_ops x64 = {.follow = js_x64_follow, .follow_to_exit = js_x64_follow_to_exit};
    static const cpu_ops arm64 = {js_arm64_follow, js_arm64_follow_to_exit, js_arm64_signal_rule,
                                  js_arm64_plain_address};
    return js_target_cpu(target) == &js_cpu_arm64 ? &arm64 : &x64;
}

/* For a CPU whose signal trampoline has no CFI, or only enough for a profiler. */
static bool signal_rule(js_target *target, const js_frame *frame, js_rule *rule) {
    const cpu_ops *ops = ops_of(target);
    return ops->signal_rule && !frame->method && ops->signal_rule(target, frame->pc, rule);
}

typedef struct cached_rule {
    const js_module *module;
    js_rule rule;
    bool is_audited, has_exit_rule, is_exit_certain;
    js_rule exit_rule; /* what the instructions from here say */
} cached_rule;

static const js_rule *native_rule(js_unwinder *unwinder, uint64_t address, js_error *error) {
    const js_module *module = js_module_at(unwinder->target, address);
    if (!module) {
        js_error_set(error, JS_NOT_FOUND, "the code at 0x%" PRIx64 " has no unwind information", address);
        return NULL;
    }
    cached_rule *cached = js_map_get(&unwinder->native_rules, address);
    if (cached && cached->module == module)
        return &cached->rule;
    cached_rule found = {.module = module};
    if (!js_native_rule(unwinder->target, module, address, &found.rule, error))
        return NULL;
    found.rule.is_private |= js_module_was_replaced(module);
    cached = js_arena_copy(&unwinder->arena, &found, 1, sizeof found);
    if (cached && js_map_put(&unwinder->native_rules, address, cached))
        return &cached->rule;
    js_fail_memory(error);
    return NULL;
}

static const js_rule *table_rule(js_unwinder *unwinder, js_method *method, uint64_t address,
                                 js_error *error) {
    if (!method)
        return native_rule(unwinder, address, error);
    const js_rule_table *rules = js_method_rules(method, error);
    return rules ? js_rule_table_find(rules, address - method->code.start) : NULL;
}

bool js_frame_identify(js_unwinder *unwinder, js_runtime *runtime, js_frame *frame, js_error *error) {
    const js_cpu *cpu = js_target_cpu(unwinder->target);
    frame->pc = frame->registers.values[cpu->pc];
    frame->sp = frame->registers.values[cpu->sp];
    frame->place = frame->pc - !frame->interrupted;
    frame->method = runtime ? js_runtime_method_at(runtime, frame->place, NULL) : NULL;
    frame->kind = !frame->method                ? JS_FRAME_NATIVE
                  : frame->method->code.is_stub ? JS_FRAME_STUB
                                                : JS_FRAME_MANAGED;
    if (frame->method || js_module_at(unwinder->target, frame->place))
        return true;
    js_error failure;
    if (runtime && !js_runtime_method_at(runtime, frame->place, &failure) && failure.status != JS_NOT_FOUND)
        return js_fail_as(error, &failure);
    /* Runtimes make a few small pieces of code that they keep no record of. */
    if (runtime && frame->interrupted && js_target_has_code_at(unwinder->target, frame->pc))
        frame->kind = JS_FRAME_STUB;
    return js_fail(error, JS_NOT_FOUND, "0x%" PRIx64 " is in no known code", frame->pc);
}

bool js_frame_accept(js_unwinder *unwinder, js_runtime *runtime, js_frame *caller, js_error *error) {
    if (js_frame_identify(unwinder, runtime, caller, error) || caller->interrupted)
        return true;
    if (js_mapping_may_hold_code(js_target_mapping_at(unwinder->target, caller->place)))
        return true;
    if (signal_rule(unwinder->target, caller, &(js_rule){0}))
        return true;
    if (error->status != JS_NOT_FOUND)
        return false;
    return js_fail(error, JS_CORRUPT, "the stack is corrupt: return address 0x%" PRIx64 " is not in any code",
                   caller->pc);
}

typedef struct rule_sources {
    js_unwinder *unwinder;
    js_runtime *runtime;
} rule_sources;

static const js_rule *rule_at(void *context, uint64_t address) {
    const rule_sources *sources = context;
    js_method *method = sources->runtime ? js_runtime_method_at(sources->runtime, address, NULL) : NULL;
    return table_rule(sources->unwinder, method, address, NULL);
}

static bool is_in_library(const js_runtime *runtime, const js_frame *frame) {
    const js_module *library = runtime && !frame->method ? runtime->library : NULL;
    return library && frame->place >= library->start && frame->place < library->end;
}

bool js_frame_rule(js_unwinder *unwinder, js_runtime *runtime, const js_frame *frame, js_rule *rule,
                   js_error *error) {
    js_target *target = unwinder->target;
    if (signal_rule(target, frame, rule))
        return true;
    const js_rule *found = table_rule(unwinder, frame->method, frame->place, error);
    if (found) {
        *rule = *found;
        return true;
    }
    rule_sources sources = {unwinder, runtime};
    if (error->status == JS_NOT_FOUND && is_in_library(runtime, frame) &&
        js_target_cpu(target) == &js_cpu_x64 &&
        js_x64_framed_rule(target, frame->pc, frame->interrupted, rule_at, &sources, rule))
        return true;
    if (error->status != JS_NOT_FOUND || (!frame->interrupted && frame->kind != JS_FRAME_STUB))
        return false;
    /* A call through a bad pointer faults before the callee has done anything. */
    if (!frame->method && !js_target_has_code_at(target, frame->pc)) {
        *rule = js_rule_at_entry(js_target_cpu(target));
        return true;
    }
    return ops_of(target)->follow(target, &frame->registers, rule_at, &sources, rule);
}

static bool address_of(const js_frame *frame, const js_cpu *cpu, js_place place, uint64_t *address,
                       js_error *error) {
    if (place.base != JS_BASE_CFA && !js_register_known(&frame->registers, place.base))
        return js_fail(error, JS_UNREADABLE, "the frame at 0x%" PRIx64 " needs %s, which is not known",
                       frame->pc,
                       place.base < cpu->register_count ? cpu->register_names[place.base] : "a register");
    *address = (place.base == JS_BASE_CFA ? frame->cfa : frame->registers.values[place.base]) + place.offset;
    return true;
}

static bool value_of(js_target *target, const js_frame *frame, js_place place, uint64_t *value,
                     js_error *error) {
    return address_of(frame, js_target_cpu(target), place, value, error) &&
           (place.kind == JS_PLACE_VALUE || js_target_read_u64(target, *value, value, error));
}

static bool load_context(js_target *target, const js_rule *rule, const js_frame *frame, js_registers *caller,
                         js_error *error) {
    const js_cpu *cpu = js_target_cpu(target);
    uint64_t saved_sp, words[JS_REGISTER_LIMIT];
    if (!address_of(frame, cpu, rule->cfa, &saved_sp, error) ||
        !js_target_read(target, saved_sp - cpu->kernel_words[cpu->sp] * sizeof *words, words, sizeof words,
                        error))
        return false;
    js_registers_from_kernel(cpu, (js_bytes){(const uint8_t *)words, sizeof words}, caller);
    return true;
}

static bool apply(js_target *target, const js_rule *rule, js_frame *frame, js_step *step, js_error *error) {
    const js_cpu *cpu = js_target_cpu(target);
    uint64_t value;
    if (!value_of(target, frame, rule->cfa, &value, error))
        return false;
    frame->cfa = value;
    js_registers *caller = &step->caller;
    if (rule->has_context)
        return load_context(target, rule, frame, caller, error);
    *caller = frame->registers;
    caller->known &= cpu->preserved | (uint64_t)(cpu->return_column != cpu->pc) << cpu->return_column;
    js_register_set(caller, cpu->sp, frame->cfa);
    unsigned return_column = js_rule_return_column(cpu, rule);
    for (unsigned i = 0; i < rule->save_count; i++) {
        js_place place = rule->saves[i];
        bool is_return = place.number == return_column;
        if (place.number >= cpu->register_count)
            continue;
        if (place.kind != JS_PLACE_UNKNOWN &&
            value_of(target, frame, place, &value, is_return ? error : NULL))
            js_register_set(caller, place.number, value);
        else if (is_return)
            return false;
        else
            caller->known &= ~(UINT64_C(1) << place.number);
        if (is_return && place.kind == JS_PLACE_MEMORY)
            address_of(frame, cpu, place, &step->return_slot, NULL);
    }
    if (!js_register_known(caller, return_column))
        return js_fail(error, JS_CORRUPT, "the rule at 0x%" PRIx64 " gives no return address", frame->pc);
    js_register_set(caller, cpu->pc, caller->values[return_column]);
    return true;
}

/* True if the caller's pc may have had a pointer-authentication code. One code in 128 is zero and leaves no
 * trace, so this holds throughout a module that has been seen to sign. */
static bool take_off_signature(js_unwinder *unwinder, const js_frame *frame, js_step *step) {
    js_target *target = unwinder->target;
    const cpu_ops *ops = ops_of(target);
    const js_cpu *cpu = js_target_cpu(target);
    uint64_t *values = step->caller.values, found = values[cpu->pc];
    if (!ops->plain_address || step->caller_interrupted)
        return false;
    values[cpu->pc] = values[cpu->return_column] = ops->plain_address(target, found, frame->sp);
    bool has_code = values[cpu->pc] != found;
    const js_module *module = frame->method ? NULL : js_module_at(target, frame->place);
    if (module && has_code)
        js_map_put(&unwinder->signing_modules, module->start, unwinder);
    return has_code || (module && js_map_get(&unwinder->signing_modules, module->start));
}

/* A runtime's assembly routines have CFI that forgets saved registers and second epilogs. Where the way out
 * of one is plain to see, that counts instead. After a call it might be the next function's, so there it
 * must agree on the CFA. */
static const js_rule *audit(js_unwinder *unwinder, js_runtime *runtime, const js_frame *frame,
                            const js_rule *claimed) {
    bool is_runtime_code = runtime && runtime->library && frame->kind == JS_FRAME_NATIVE;
    cached_rule *cached = is_runtime_code ? js_map_get(&unwinder->native_rules, frame->place) : NULL;
    if (!cached || cached->module != runtime->library)
        return NULL;
    js_rule *found = &cached->exit_rule;
    if (!cached->is_audited) {
        js_exit_follower *follow_to_exit = ops_of(unwinder->target)->follow_to_exit;
        cached->is_audited = true;
        cached->is_exit_certain =
            frame->interrupted &&
            ((runtime->ops->correct_rule && runtime->ops->correct_rule(runtime, frame->pc, found)) ||
             follow_to_exit(unwinder->target, frame->pc, false, found));
        cached->has_exit_rule =
            cached->is_exit_certain || follow_to_exit(unwinder->target, frame->pc, true, found);
    }
    const js_cpu *cpu = js_target_cpu(unwinder->target);
    uint64_t cfa;
    if (!cached->has_exit_rule || !address_of(frame, cpu, found->cfa, &cfa, NULL))
        return NULL;
    bool has_left_frame = cached->is_exit_certain && !js_rule_place(found, cpu->return_column);
    if (cfa == frame->cfa && !has_left_frame)
        return found->save_count > claimed->save_count ? found : NULL;
    return cached->is_exit_certain ? found : NULL;
}

js_step_result js_frame_step(js_unwinder *unwinder, js_runtime *runtime, js_frame *frame, js_frame *caller,
                             js_error *error) {
    const js_cpu *cpu = js_target_cpu(unwinder->target);
    js_rule rule;
    frame->cfa = 0;
    if (frame->interrupted && !frame->method && js_is_new_thread(unwinder->target, &frame->registers))
        return JS_STEP_OUTERMOST;
    if (!js_frame_rule(unwinder, runtime, frame, &rule, error))
        return JS_STEP_FAILED;
    const js_place *return_place = js_rule_place(&rule, js_rule_return_column(cpu, &rule));
    if (return_place && return_place->kind == JS_PLACE_UNKNOWN)
        return JS_STEP_OUTERMOST;
    if (rule.is_signal_frame) {
        frame->kind = JS_FRAME_SIGNAL;
        frame->place = frame->pc;
    }

    js_step step = {.callee = &frame->registers,
                    .callee_method = frame->method,
                    .caller_interrupted = rule.is_signal_frame};
    bool is_applied = apply(unwinder->target, &rule, frame, &step, error);
    bool was_signed = is_applied && take_off_signature(unwinder, frame, &step);
    bool repaired = is_applied && runtime && runtime->ops->repair && runtime->ops->repair(runtime, &step);
    const js_rule *better = repaired ? NULL : audit(unwinder, runtime, frame, &rule);
    if (better) {
        uint64_t claimed_cfa = frame->cfa, claimed_pc = step.caller.values[cpu->pc];
        is_applied = apply(unwinder->target, better, frame, &step, error);
        was_signed = is_applied && take_off_signature(unwinder, frame, &step);
        repaired = frame->cfa != claimed_cfa || step.caller.values[cpu->pc] != claimed_pc;
    }
    if (!is_applied)
        return JS_STEP_FAILED;
    *caller = (js_frame){.registers = step.caller,
                         .interrupted = step.caller_interrupted,
                         .repaired = repaired || rule.is_private,
                         .was_signed = was_signed};
    frame->cfa = step.caller.values[cpu->sp];

    /* Only a signal can change stacks. A frame is empty only if it was interrupted, or is a handler that
     * keeps its return address in its method's frame. */
    bool may_be_empty = frame->interrupted || (repaired && !frame->repaired);
    if (caller->interrupted || frame->cfa > frame->sp || (frame->cfa == frame->sp && may_be_empty))
        return JS_STEP_DONE;
    js_error_set(error, JS_CORRUPT, "the stack is corrupt: the caller of 0x%" PRIx64 " is not above it",
                 frame->pc);
    return JS_STEP_FAILED;
}
