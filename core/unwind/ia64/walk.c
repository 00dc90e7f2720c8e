#include "unwind/ia64/walk.h"

#include "target/native.h"
#include "unwind/ia64/linux_thread.h"
#include "unwind/ia64/register_stack.h"

#include <stdio.h>

struct js_ia64_walker {
    js_target *target;
    js_ia64_host host;
    js_ia64_unwinder *unwinder;
    const js_thread *thread; /* that the unwinder is on, or NULL */
    uint64_t fault;          /* where the last short read ended */
    js_mapping code;         /* the last that was asked about, and its table */
    js_ia64_table table;
};

static size_t read_target(void *context, uint64_t address, void *buffer, size_t size) {
    js_ia64_walker *walker = context;
    size_t got = js_target_read_some(walker->target, address, buffer, size);
    if (got < size)
        walker->fault = address + got;
    return got;
}

static bool starts_with_elf_header(js_target *target, const js_mapping *mapping) {
    char magic[SELFMAG];
    return js_target_read(target, mapping->start, magic, sizeof magic, NULL) &&
           memcmp(magic, ELFMAG, sizeof magic) == 0;
}

static bool find_table(void *context, uint64_t ip, js_ia64_table *table, js_error *error) {
    js_ia64_walker *walker = context;
    if (ip - walker->code.start < walker->code.end - walker->code.start) {
        *table = walker->table;
        return true;
    }
    const js_mapping *mapping = js_target_mapping_at(walker->target, ip);
    /* A call through a bad pointer faults before anything is saved, so it unwinds as a leaf. */
    if (!js_mapping_may_hold_code(mapping))
        return true;
    const js_module *module = js_module_at(walker->target, ip);
    if (!module && !*mapping->path && !starts_with_elf_header(walker->target, mapping))
        return js_fail(error, JS_NOT_FOUND,
                       "the code at 0x%" PRIx64 " is in no ELF image, so it has no table", ip);
    if (!js_ia64_table_of_image(&walker->host, module ? module->start : mapping->start - mapping->file_offset,
                                table, error))
        return false;
    walker->code = *mapping;
    walker->table = *table;
    return true;
}

static bool find_symbol(void *context, uint64_t address, js_ia64_symbol *symbol) {
    js_ia64_walker *walker = context;
    js_native_place place = js_native_symbol(walker->target, address);
    symbol->module = place.module ? place.module->path : NULL;
    symbol->function = place.function;
    if (place.function)
        symbol->start = place.function_start;
    return place.module;
}

js_ia64_walker *js_ia64_walker_create(js_target *target, js_error *error) {
    js_ia64_walker *walker = malloc(sizeof *walker);
    if (!walker) {
        js_fail_memory(error);
        return NULL;
    }
    *walker =
        (js_ia64_walker){.target = target, .host = {walker, false, read_target, find_table, find_symbol}};
    walker->unwinder = js_ia64_create(&walker->host, error);
    if (walker->unwinder)
        return walker;
    free(walker);
    return NULL;
}

void js_ia64_walker_destroy(js_ia64_walker *walker) {
    if (!walker)
        return;
    js_ia64_destroy(walker->unwinder);
    free(walker);
}

const js_ia64_host *js_ia64_walker_host(const js_ia64_walker *walker) {
    return &walker->host;
}

bool js_ia64_format_register(js_ia64_unwinder *unwinder, unsigned number, bool with_scratch_predicates,
                             char text[JS_IA64_VALUE_SIZE]) {
    const uint64_t scratch_predicates = 0xffc0;
    js_ia64_float value = {0};
    bool is_float = number >= JS_IA64_FR && number < JS_IA64_BR, nat = false;
    if (!(is_float ? js_ia64_get_float(unwinder, number, &value, NULL)
                   : js_ia64_get_register(unwinder, number, &value.significand, NULL)) ||
        (number < JS_IA64_FR && !js_ia64_get_nat(unwinder, number, &nat, NULL)))
        return false;
    if (number == JS_IA64_PR && !with_scratch_predicates)
        value.significand &= ~scratch_predicates;
    if (nat)
        *text = '\0';
    else if (value.sign_and_exponent)
        snprintf(text, JS_IA64_VALUE_SIZE, "0x%" PRIx64 "%016" PRIx64, value.sign_and_exponent,
                 value.significand);
    else
        snprintf(text, JS_IA64_VALUE_SIZE, "0x%" PRIx64, value.significand);
    return true;
}

static void list_registers(const js_frame *frame, js_register_visitor *visit, void *context) {
    static const struct {
        uint16_t first, last;
    } listed[] = {{JS_IA64_GR + 4, JS_IA64_GR + 7},  {JS_IA64_GR + 32, JS_IA64_GR + 127},
                  {JS_IA64_BR + 1, JS_IA64_BR + 5},  {JS_IA64_BSP, JS_IA64_PR},
                  {JS_IA64_UNAT, JS_IA64_EC},        {JS_IA64_FR + 2, JS_IA64_FR + 5},
                  {JS_IA64_FR + 16, JS_IA64_FR + 31}};
    for (size_t i = 0; i < JS_COUNT(listed); i++)
        for (unsigned number = listed[i].first; number <= listed[i].last; number++) {
            char name[JS_IA64_NAME_SIZE], value[JS_IA64_VALUE_SIZE];
            if (js_ia64_format_register(js_ia64_unwinder_of(frame), number, false, value))
                visit(context, js_ia64_register_name(number, name), *value ? value : NULL);
        }
}

static bool start(js_ia64_walker *walker, const js_thread *thread, js_error *error) {
    walker->thread = js_ia64_start_thread(walker->unwinder, thread, error) ? thread : NULL;
    return walker->thread;
}

/* The target may know why it lacks an address: a missing file, or a truncated core. */
static void explain_fault(js_ia64_walker *walker, js_error *error) {
    js_error cause;
    uint8_t byte;
    if (!error || error->status != JS_UNREADABLE ||
        js_target_read(walker->target, walker->fault, &byte, sizeof byte, &cause))
        return;
    js_error_prefix(&cause, "%s", error->message);
    *error = cause;
}

static js_ia64_outcome step(js_ia64_walker *walker, js_error *error) {
    const js_ia64_frame *frame = js_ia64_get_frame(walker->unwinder);
    js_ia64_outcome outcome = js_ia64_step(walker->unwinder, error);
    if (outcome == JS_IA64_FAILED)
        explain_fault(walker, error);
    if (outcome != JS_IA64_STEPPED)
        return outcome;
    if (frame->level == JS_FRAME_LIMIT)
        js_error_set(error, JS_LIMIT, "the stack has more than %d frames", JS_FRAME_LIMIT);
    else if (!frame->interrupted &&
             !js_mapping_may_hold_code(js_target_mapping_at(walker->target, frame->ip - 1)))
        js_error_set(error, JS_CORRUPT,
                     "the stack is corrupt: return address 0x%" PRIx64 " is not in any code", frame->ip);
    else
        return JS_IA64_STEPPED;
    walker->thread = NULL;
    return JS_IA64_FAILED;
}

static js_frame describe_frame(js_ia64_unwinder *unwinder) {
    const js_ia64_frame *frame = js_ia64_get_frame(unwinder);
    js_ia64_procedure procedure = {0};
    /* If this fails, so will the step, with the same reason. */
    js_ia64_get_procedure(unwinder, &procedure, NULL);
    return (js_frame){.pc = frame->ip,
                      .sp = frame->sp,
                      .cfa = procedure.caller_sp,
                      .place = frame->ip - !frame->interrupted,
                      .kind = procedure.is_linux_signal_frame ? JS_FRAME_SIGNAL : JS_FRAME_NATIVE,
                      .interrupted = frame->interrupted,
                      .list_registers = list_registers,
                      .cpu_state = unwinder};
}

bool js_ia64_walker_walk(js_ia64_walker *walker, const js_thread *thread, js_frame_visitor *visit,
                         void *context, js_error *end) {
    if (!start(walker, thread, end))
        return false;
    js_ia64_outcome outcome = JS_IA64_STEPPED;
    while (outcome == JS_IA64_STEPPED) {
        js_frame frame = describe_frame(walker->unwinder);
        if (!visit(context, &frame))
            return true;
        outcome = step(walker, end);
    }
    return outcome == JS_IA64_OUTERMOST;
}

js_ia64_unwinder *js_ia64_walker_seek(js_ia64_walker *walker, const js_thread *thread, size_t level,
                                      js_error *error) {
    const js_ia64_frame *frame = js_ia64_get_frame(walker->unwinder);
    if ((walker->thread != thread || frame->level > level) && !start(walker, thread, error))
        return NULL;
    while (frame->level < level) {
        js_ia64_outcome outcome = step(walker, error);
        if (outcome == JS_IA64_OUTERMOST)
            js_error_set(error, JS_NOT_FOUND, "the thread has only %zu frames", frame->level + 1);
        if (outcome != JS_IA64_STEPPED)
            return NULL;
    }
    return walker->unwinder;
}
