/* On arm64, Mono enters only its generic trampolines in a table. The stubs that have a frame or change sp are
 * known by their instructions, as are those that only jump. The others are unwound by following them. */
#include "runtime/mono/arm64/arm64.h"

#define MOV_FP_SP UINT32_C(0x910003fd)
#define MOV_X16_X0 UINT32_C(0xaa0003f0)
#define LOAD_HAS_VECTORS UINT32_C(0xf9418611) /* ldr x17, [x16, #776] */
#define SAVE_X0_X1 UINT32_C(0xa90107a0)       /* stp x0, x1, [x29, #16] */
#define SAVE_FP UINT32_C(0xf9007fbd)          /* str x29, [x29, #248] */
#define TRAP UINT32_C(0xd4200000)
#define CALL_X1 UINT32_C(0xd63f0020)
#define SKIP_HEADER UINT32_C(0x91004000) /* add x0, x0, #16 */
#define JUMP_TO_LR UINT32_C(0xd61f03c0)
#define MOV_X0_1 UINT32_C(0xd2800020)

enum { STEP = JS_ARM64_INSTRUCTION_SIZE, RUN_LIMIT = 80 * STEP, JUMP_LIMIT = 10 * STEP };
enum { X15 = 15, X16, X17 };

/* A stub that only jumps may put its destination in x16, an argument in x17 and a generic context in x15, or
 * unbox `this`. */
static bool prepares_jump(uint32_t word) {
    unsigned number = js_arm64_rd(word);
    return word == SKIP_HEADER || ((js_mono_arm64_is_wide_move(word) || js_arm64_is_literal_load(word)) &&
                                   number >= X15 && number <= X17);
}

/* The size is 0 if no such stub begins there. */
static js_mono_lazy_stub read_jump(js_mono *mono, uint64_t start) {
    uint64_t values[X17 + 1] = {0}, at = start;
    uint32_t word;
    for (; prepares_jump(word = js_mono_u32(mono, at)) && at < start + JUMP_LIMIT; at += STEP) {
        uint64_t *value = &values[js_arm64_rd(word)];
        if (js_arm64_is_literal_load(word))
            *value = js_mono_word(mono, at + js_arm64_literal_offset(word));
        else if (js_mono_arm64_is_wide_move(word))
            *value |= js_mono_arm64_moved_bits(word);
    }
    if (!js_arm64_is_register_jump(word) || js_arm64_rn(word) != X16 || !values[X16])
        return (js_mono_lazy_stub){0};
    return (js_mono_lazy_stub){
        .size = at + STEP - start, .destination = values[X16], .argument = values[X17]};
}

bool js_mono_arm64_read_lazy_stub(js_mono *mono, uint64_t address, js_mono_lazy_stub *stub) {
    *stub = read_jump(mono, address);
    return stub->size && js_arm64_rd(js_mono_u32(mono, address)) == X17;
}

static uint64_t end_of_run(js_mono *mono, uint64_t address) {
    uint64_t last = address;
    while (last < address + RUN_LIMIT && !js_mono_arm64_ends_run(js_mono_u32(mono, last)))
        last += STEP;
    return last + STEP;
}

/* A stub that fetches from a generic context returns what it finds, or else goes on to a lazy stub. */
uint64_t js_mono_arm64_skip_stub(js_mono *mono, uint64_t address) {
    uint64_t end = end_of_run(mono, address);
    return read_jump(mono, js_mono_u32(mono, end - STEP) == JUMP_TO_LR ? end : address).destination;
}

static bool find_jump(js_mono *mono, uint64_t address, js_code *code) {
    uint64_t start = address;
    while (address - start < JUMP_LIMIT && prepares_jump(js_mono_u32(mono, start - STEP)))
        start -= STEP;
    if (js_mono_find_lazy_stub(mono, address, start, code))
        return true;
    uint32_t size = read_jump(mono, start).size;
    if (size)
        *code = (js_code){start, size, .is_stub = true, .may_unload = true, .private = {JS_MONO_THUNK}};
    return size;
}

/* How much stp x29, x30, [sp, #-SIZE]! takes; else 0. */
static int32_t frame_pushed(uint32_t word) {
    return (word & 0xffe07fff) == 0xa9a07bfd ? -js_arm64_signed_field(word, 15, 7) * JS_MONO_WORD : 0;
}

/* The offset after the first such instruction, or 0. */
static uint32_t offset_after(js_mono *mono, const js_code *code, uint32_t word) {
    for (uint32_t offset = 0; offset < code->size; offset += STEP)
        if (js_mono_u32(mono, code->start + offset) == word)
            return offset + STEP;
    return 0;
}

/* They differ in the flags that they pass in x4, x5 and x6. */
static js_mono_kind kind_of_throw(js_mono *mono, const js_code *code) {
    enum { IS_CORLIB = 4, IS_RETHROW, PRESERVES_TRACE };
    return offset_after(mono, code, MOV_X0_1 + IS_CORLIB)         ? JS_MONO_THROW_CORLIB
           : offset_after(mono, code, MOV_X0_1 + PRESERVES_TRACE) ? JS_MONO_RETHROW_PRESERVE
           : offset_after(mono, code, MOV_X0_1 + IS_RETHROW)      ? JS_MONO_RETHROW
                                                                  : JS_MONO_THROW;
}

/* Each is one run of instructions, with padding before it. */
static bool find_exception_stub(js_mono *mono, uint64_t address, js_code *code) {
    uint64_t start = address;
    while (address - start < RUN_LIMIT && !js_mono_arm64_ends_run(js_mono_u32(mono, start - STEP)))
        start -= STEP;
    js_code run = {start, end_of_run(mono, start) - start, .is_stub = true};
    uint32_t first = js_mono_u32(mono, start), second = js_mono_u32(mono, start + STEP);
    bool has_frame = frame_pushed(first) && second == MOV_FP_SP;
    if (address - start >= run.size)
        return false;
    if (first == MOV_X16_X0 && second == LOAD_HAS_VECTORS)
        run.private[JS_MONO_KIND] = JS_MONO_RESTORE_CONTEXT;
    else if (has_frame && js_mono_u32(mono, start + 2 * STEP) == SAVE_X0_X1 && offset_after(mono, &run, TRAP))
        run.private[JS_MONO_KIND] = kind_of_throw(mono, &run);
    else if (has_frame && offset_after(mono, &run, CALL_X1) && offset_after(mono, &run, SAVE_FP))
        run.private[JS_MONO_KIND] = JS_MONO_CALL_FILTER;
    else
        return false;
    *code = run;
    return true;
}

bool js_mono_arm64_find_stub(js_mono *mono, uint64_t address, js_code *code) {
    address -= address % STEP;
    return find_jump(mono, address, code) || find_exception_stub(mono, address, code);
}

bool js_mono_arm64_returns_to_dispatcher(js_mono *mono, uint64_t address) {
    js_code code;
    return js_mono_u32(mono, address - STEP) == CALL_X1 && find_exception_stub(mono, address, &code) &&
           js_mono_kind_of(&code) == JS_MONO_CALL_FILTER;
}

/* These rules go by sp, because call_filter gives x29 to the handler. */
static size_t frame_rows(js_mono *mono, const js_code *code, js_rule_row *rows) {
    int32_t size = frame_pushed(js_mono_u32(mono, code->start));
    js_rule rule = {.cfa = js_cfa_from(JS_ARM64_SP, size)};
    js_rule_save(&rule, js_saved_at_cfa(JS_ARM64_FP, -size));
    js_rule_save(&rule, js_saved_at_cfa(JS_ARM64_LR, JS_MONO_WORD - size));
    size_t count = 1;
    rows[count++] = (js_rule_row){STEP, rule};
    if (js_mono_kind_of(code) != JS_MONO_CALL_FILTER)
        return count;
    for (unsigned number = JS_ARM64_X19; number < JS_ARM64_FP; number++)
        js_rule_save(&rule, js_saved_at_cfa(number, js_mono_arm64_stub_slot(number) - size));
    rows[count++] = (js_rule_row){offset_after(mono, code, SAVE_FP), rule};
    rows[count++] = (js_rule_row){code->size - STEP, rows[0].rule};
    return count;
}

/* Once the caller's registers are overwritten, the frame that will be resumed takes its place. The stub ends
 * by loading that frame's pc into x17 and its sp into x16, setting sp, and jumping. */
static size_t restore_context_rows(const js_code *code, js_rule_row *rows) {
    js_rule loading = {.cfa = {0, JS_PLACE_MEMORY, X16, JS_ARM64_SP * JS_MONO_WORD}, .is_signal_frame = true};
    js_rule_save(&loading, (js_place){JS_ARM64_PC, JS_PLACE_MEMORY, X16, JS_MONO_ARM64_CONTEXT_PC});
    for (unsigned number = JS_ARM64_X19; number <= JS_ARM64_LR; number++)
        js_rule_save(&loading, (js_place){number, JS_PLACE_MEMORY, X16, number * JS_MONO_WORD});
    js_rule loaded = {.cfa = js_cfa_from(X16, 0), .is_signal_frame = true};
    js_rule_save(&loaded, (js_place){JS_ARM64_PC, JS_PLACE_VALUE, X17, 0});
    size_t count = 1;
    rows[count++] = (js_rule_row){STEP, loading};
    rows[count++] = (js_rule_row){code->size - 2 * STEP, loaded};
    return count;
}

size_t js_mono_arm64_stub_rows(js_mono *mono, const js_code *code, js_rule_row rows[JS_MONO_STUB_ROW_LIMIT]) {
    switch (js_mono_kind_of(code)) {
    case JS_MONO_LAZY_STUB:
    case JS_MONO_THUNK:
        return 1;
    case JS_MONO_RESTORE_CONTEXT:
        return restore_context_rows(code, rows);
    default:
        return frame_rows(mono, code, rows);
    }
}
