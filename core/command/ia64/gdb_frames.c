#include "command/ia64/gdb_frames.h"

#include "unwind/ia64/linux_thread.h"
#include "unwind/ia64/register_stack.h"

#include <dwarf.h>

enum { RSC = 16, BSP, BSPSTORE, RNAT, CSD = 25, SSD, CCV = 32, UNAT = 36, FPSR = 40, PFS = 64, LC, EC };
enum { PSR_SLOT_SHIFT = 41, SLOT_MASK = 3, THREAD_SHIFT = 24, MARK_SHIFT = 48, MARK = 0x1a64 };

typedef struct frame_terms {
    uint64_t base;
    /* GDB takes every outer pc for a return address and looks one byte back. Where that would put an
     * interrupted frame in another function or line, it is told of the next slot instead. So too for a pc
     * of 0, where GDB would stop. */
    bool is_nudged;
} frame_terms;

typedef struct stack_terms {
    const js_served_stack *stack;
    bool ends_at_entry, needs_filter;
    frame_terms frames[];
} stack_terms;

struct js_gdb_frames {
    js_served_core *core;
    js_map stacks; /* stack_terms by thread */
};

typedef struct setter {
    js_gdb_register_setter *set;
    void *context;
} setter;

static uint64_t make_cookie(size_t thread, size_t level) {
    return (uint64_t)MARK << MARK_SHIFT | (uint64_t)thread << THREAD_SHIFT | level;
}

static size_t thread_of(uint64_t cookie) {
    return (cookie - make_cookie(0, 0)) >> THREAD_SHIFT;
}

static size_t level_of(uint64_t cookie) {
    return cookie & ((1U << THREAD_SHIFT) - 1);
}

static void set_word(const setter *to, unsigned number, uint64_t value) {
    uint64_t bytes = htole64(value);
    to->set(to->context, number, &bytes);
}

static void set_pc(const setter *to, uint64_t pc, uint64_t psr) {
    set_word(to, JS_GDB_IP, pc & ~UINT64_C(0xf));
    set_word(to, JS_GDB_PSR,
             (psr & ~((uint64_t)SLOT_MASK << PSR_SLOT_SHIFT)) | (pc & SLOT_MASK) << PSR_SLOT_SHIFT);
}

static void copy_word(const setter *to, unsigned gdb_number, js_ia64_unwinder *unwinder, unsigned number) {
    uint64_t value;
    if (js_ia64_get_register(unwinder, number, &value, NULL))
        set_word(to, gdb_number, value);
}

static void set_floats(const setter *to, js_ia64_unwinder *unwinder, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        js_ia64_float value;
        if (js_ia64_get_float(unwinder, JS_IA64_FR + i, &value, NULL))
            to->set(to->context, JS_GDB_FR + i,
                    (uint64_t[]){htole64(value.significand), htole64(value.sign_and_exponent)});
    }
}

static void set_static_registers(const setter *to, js_ia64_unwinder *unwinder) {
    static const struct {
        uint16_t gdb_number, number;
    } others[] = {{JS_GDB_PR, JS_IA64_PR},          {JS_GDB_CFM, JS_IA64_CFM},
                  {JS_GDB_AR + RNAT, JS_IA64_RNAT}, {JS_GDB_AR + UNAT, JS_IA64_UNAT},
                  {JS_GDB_AR + FPSR, JS_IA64_FPSR}, {JS_GDB_AR + PFS, JS_IA64_PFS},
                  {JS_GDB_AR + LC, JS_IA64_LC},     {JS_GDB_AR + EC, JS_IA64_EC}};
    const js_ia64_frame *frame = js_ia64_get_frame(unwinder);
    for (unsigned i = 0; i < JS_IA64_FIRST_STACKED; i++)
        copy_word(to, i, unwinder, JS_IA64_GR + i);
    for (unsigned i = 0; JS_IA64_BR + i < JS_IA64_IP; i++)
        copy_word(to, JS_GDB_BR + i, unwinder, JS_IA64_BR + i);
    for (size_t i = 0; i < JS_COUNT(others); i++)
        copy_word(to, others[i].gdb_number, unwinder, others[i].number);
    set_floats(to, unwinder, frame->interrupted ? JS_IA64_BR - JS_IA64_FR : JS_IA64_FIRST_STACKED);
    /* GDB's bsp is the end of the frame. */
    set_word(to, JS_GDB_AR + BSP, js_ia64_store_above(frame->bsp, js_ia64_frame_size(frame->cfm)));
}

void js_gdb_innermost_registers(js_served_core *core, size_t thread, js_gdb_register_setter *set,
                                void *context) {
    static const struct {
        uint8_t application_register, word;
    } others[] = {{RSC, JS_IA64_WORD_RSC},
                  {BSPSTORE, JS_IA64_WORD_BSPSTORE},
                  {CSD, JS_IA64_WORD_CSD},
                  {SSD, JS_IA64_WORD_SSD},
                  {CCV, JS_IA64_WORD_CCV}};
    const setter to = {set, context};
    const js_thread *recorded = &core->threads->items[thread];
    js_ia64_unwinder *unwinder = js_served_seek(core, thread, 0);
    set_pc(&to, js_ia64_thread_value(recorded, JS_IA64_WORD_IP),
           js_ia64_thread_value(recorded, JS_IA64_WORD_PSR));
    set_word(&to, JS_GDB_COOKIE, make_cookie(thread, 0));
    if (unwinder)
        set_static_registers(&to, unwinder);
    for (size_t i = 0; i < JS_COUNT(others); i++)
        set_word(&to, JS_GDB_AR + others[i].application_register,
                 js_ia64_thread_value(recorded, others[i].word));
}

/* GDB would derive these itself, without regard to rotation or to a switch of the backing store. */
static void set_stacked_registers_and_nats(const setter *to, js_ia64_unwinder *unwinder) {
    unsigned end = JS_IA64_FIRST_STACKED + js_ia64_stacked_count(js_ia64_get_frame(unwinder));
    for (unsigned number = 0; number < end; number++) {
        bool nat = false;
        js_ia64_get_nat(unwinder, number, &nat, NULL);
        set_word(to, JS_GDB_NAT + number, nat);
        if (number >= JS_IA64_FIRST_STACKED)
            copy_word(to, number, unwinder, number);
    }
}

/* `info frame` runs GDB's prologue analysis, which fails unless it can read the register that a function's
 * first instruction, an alloc, copied ar.pfs to. That is often a scratch register, long lost. */
static void set_alloc_target(const setter *to, js_target *target, js_ia64_unwinder *unwinder,
                             uint64_t function) {
    enum { TEMPLATE_BITS = 5, TARGET_SHIFT = 6, TARGET_MASK = 0x7f };
    const uint64_t opcode_bits = UINT64_C(0x1ee00000000), alloc = UINT64_C(0x02c00000000);
    uint64_t bundle;
    if (!js_target_read_u64(target, function, &bundle, NULL) ||
        (bundle >> TEMPLATE_BITS & opcode_bits) != alloc)
        return;
    unsigned number = bundle >> TEMPLATE_BITS >> TARGET_SHIFT & TARGET_MASK;
    if (number < JS_IA64_FIRST_STACKED && js_ia64_get_location(unwinder, number).kind == JS_IA64_LOST)
        set_word(to, number, 0);
}

static bool is_in_inlined_call(js_target *target, uint64_t address) {
    const js_module *module = js_module_at(target, address);
    Dwfl_Module *opened = module ? js_module_dwfl(target, module, NULL) : NULL;
    uint64_t bias;
    Dwarf_Die unit;
    if (!opened || !js_module_unit_at(opened, address, &unit, &bias))
        return false;
    JS_AUTO_FREE Dwarf_Die *scopes = NULL;
    int count = dwarf_getscopes(&unit, address - bias, &scopes);
    for (int i = 0; i < count; i++)
        if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
            return true;
    return false;
}

/* `answers` remembers them, since a recursion asks about the same few addresses. */
static bool has_inlined_frames(js_target *target, js_map *answers, uint64_t address) {
    static const bool no_and_yes[] = {false, true};
    const bool *known = js_map_get(answers, address);
    if (!known) {
        known = &no_and_yes[is_in_inlined_call(target, address)];
        js_map_put(answers, address, (void *)known);
    }
    return *known;
}

/* GDB stops if a base falls, as it can after an alternate signal stack. It also tells inlined calls apart by
 * base and code alone, and recursion need not move sp here. */
static void choose_bases(js_target *target, stack_terms *terms) {
    const js_served_frame *frames = terms->stack->frames.items;
    size_t count = terms->stack->frames.count;
    for (size_t i = count; i-- > 0;)
        terms->frames[i].base =
            i + 1 < count ? JS_MIN(frames[i].cfa, terms->frames[i + 1].base) : frames[i].cfa;
    JS_CLEANUP(js_map_deinit) js_map latest = {0}, answers = {0};
    for (size_t i = 0; i < count; i++) {
        const js_served_frame *same = js_map_get(&latest, frames[i].start);
        uint64_t least = i ? terms->frames[i - 1].base : 0;
        if (same && same->cfa == frames[i].cfa)
            least += has_inlined_frames(target, &answers, js_served_place(&frames[i]));
        terms->frames[i].base = JS_MAX(terms->frames[i].base, least);
        js_map_put(&latest, frames[i].start, (void *)&frames[i]);
    }
}

static bool gdb_finds_symbol(js_target *target, js_native_place place, uint64_t address) {
    return !place.function || dwfl_module_addrname(js_module_dwfl(target, place.module, NULL), address);
}

static void examine_interrupted_frames(js_target *target, stack_terms *terms) {
    for (size_t i = 0; i < terms->stack->frames.count; i++) {
        const js_served_frame *frame = &terms->stack->frames.items[i];
        if (!frame->interrupted)
            continue;
        if (i) {
            js_native_place here = js_native_symbol_and_line(target, frame->pc);
            js_native_place before = js_native_symbol_and_line(target, frame->pc - 1);
            terms->frames[i].is_nudged =
                !frame->pc || here.function_start != before.function_start || here.line != before.line;
        }
        terms->needs_filter |= terms->frames[i].is_nudged ||
                               !gdb_finds_symbol(target, js_native_symbol(target, frame->pc), frame->pc);
    }
}

static stack_terms *make_terms(js_served_core *core, size_t thread) {
    const js_served_stack *stack = js_served_stack_of(core, thread);
    stack_terms *terms = stack ? calloc(1, sizeof *terms + stack->frames.count * sizeof(frame_terms)) : NULL;
    if (!terms)
        return NULL;
    terms->stack = stack;
    choose_bases(core->target, terms);
    examine_interrupted_frames(core->target, terms);
    if (stack->end.status == JS_OK) {
        uint64_t last = js_served_place(&stack->frames.items[stack->frames.count - 1]);
        js_native_place place = js_native_symbol(core->target, last);
        terms->ends_at_entry = place.function && place.function_start == js_served_auxv(core, AT_ENTRY);
    }
    terms->needs_filter |= !terms->ends_at_entry;
    return terms;
}

/* NULL for a cookie that is not ours. */
static const stack_terms *terms_of(js_gdb_frames *frames, uint64_t cookie) {
    size_t thread = thread_of(cookie);
    if (thread >= frames->core->threads->count)
        return NULL;
    stack_terms *terms = js_map_get(&frames->stacks, thread);
    if (terms || !(terms = make_terms(frames->core, thread)) || js_map_put(&frames->stacks, thread, terms))
        return terms;
    free(terms);
    return NULL;
}

js_gdb_frames *js_gdb_frames_create(js_served_core *core, js_error *error) {
    js_gdb_frames *frames = core ? calloc(1, sizeof *frames) : NULL;
    if (frames)
        frames->core = core;
    else if (core)
        js_error_set(error, JS_NO_MEMORY, "out of memory");
    if (!frames)
        js_served_close(core);
    return frames;
}

void js_gdb_frames_destroy(js_gdb_frames *frames) {
    if (!frames)
        return;
    js_map_deinit_owned(&frames->stacks);
    js_served_close(frames->core);
    free(frames);
}

bool js_gdb_caller_registers(js_gdb_frames *frames, uint64_t cookie, js_gdb_register_setter *set,
                             void *context) {
    const stack_terms *terms = terms_of(frames, cookie);
    if (!terms)
        return false;
    const setter to = {set, context};
    size_t level = level_of(cookie) + 1, count = terms->stack->frames.count;
    js_ia64_unwinder *unwinder =
        level < count ? js_served_seek(frames->core, thread_of(cookie), level) : NULL;
    if (unwinder) {
        set_pc(&to, js_ia64_get_frame(unwinder)->ip + terms->frames[level].is_nudged, 0);
        set_static_registers(&to, unwinder);
        set_stacked_registers_and_nats(&to, unwinder);
        set_alloc_target(&to, frames->core->target, unwinder, terms->stack->frames.items[level].start);
        set_word(&to, JS_GDB_COOKIE, cookie + 1);
        return true;
    }
    /* A reader cannot say that a frame is the last. GDB hides the caller of the entry point, and drops any
     * other that has the id of its callee. */
    set_pc(&to, 0, 0);
    set_word(&to, JS_IA64_SP, 0);
    set_word(&to, JS_GDB_CFM, 0);
    set_word(&to, JS_GDB_AR + BSP, 0);
    set_word(&to, JS_GDB_COOKIE, cookie + (terms->ends_at_entry && level == count));
    return true;
}

uint64_t js_gdb_frame_base(js_gdb_frames *frames, uint64_t cookie) {
    const stack_terms *terms = terms_of(frames, cookie);
    size_t count = terms ? terms->stack->frames.count : 0;
    return count ? terms->frames[JS_MIN(level_of(cookie), count - 1)].base : 0;
}

bool js_gdb_stack_needs_filter(js_gdb_frames *frames, uint64_t cookie) {
    const stack_terms *terms = terms_of(frames, cookie);
    return terms && terms->needs_filter;
}

static const js_served_frame *frame_of(js_gdb_frames *frames, uint64_t cookie) {
    const stack_terms *terms = terms_of(frames, cookie);
    bool exists = terms && level_of(cookie) < terms->stack->frames.count;
    return exists ? &terms->stack->frames.items[level_of(cookie)] : NULL;
}

uint64_t js_gdb_frame_pc(js_gdb_frames *frames, uint64_t cookie) {
    const js_served_frame *frame = frame_of(frames, cookie);
    return frame ? frame->pc : 0;
}

const char *js_gdb_frame_function(js_gdb_frames *frames, uint64_t cookie) {
    const js_served_frame *frame = frame_of(frames, cookie);
    return frame ? js_native_symbol(frames->core->target, js_served_place(frame)).function : NULL;
}

const char *js_gdb_frame_failure(js_gdb_frames *frames, uint64_t cookie) {
    const stack_terms *terms = terms_of(frames, cookie);
    bool is_last = terms && level_of(cookie) + 1 >= terms->stack->frames.count;
    return is_last && terms->stack->end.status != JS_OK ? terms->stack->end.message : NULL;
}
