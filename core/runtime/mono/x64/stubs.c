/* The three kinds of stub that are in no table on x86-64. */
#include "runtime/mono/x64/x64.h"

/* Runs a filter or a finally block with the registers of the frame that it belongs to. */
static const uint8_t call_filter[] = {
    0x55, 0x48, 0x8b, 0xec,                                     /* push rbp; mov rbp, rsp */
    0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57, /* push rbx, rbp and r12 to r15 */
    0x55,                                                       /* push rbp */
    0x48, 0x8b, 0x6f, 0x28, 0x48, 0x8b, 0x5f, 0x18,             /* load rbp and rbx from the context */
    0x4c, 0x8b, 0x67, 0x60, 0x4c, 0x8b, 0x6f, 0x68,             /* r12, r13 */
    0x4c, 0x8b, 0x77, 0x70, 0x4c, 0x8b, 0x7f, 0x78,             /* r14, r15 */
    0x48, 0x8b, 0x07, 0xff, 0xd6,                               /* rax; call rsi */
    0x5d,                                                       /* pop rbp */
    0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b, /* pop the others */
    0xc9, 0xc3,                                                 /* leave; ret */
};

/* The offsets in it at which each of these has happened. */
enum {
    RBP_PUSHED = 1,
    FRAME_SET = 4,
    ALL_PUSHED = 15,
    HANDLER_RETURNED = 44,
    RBP_POPPED = 45,
    FRAME_LEFT = 56
};

/* Resumes at a catch block, like longjmp. */
static const uint8_t restore_context[] = {
    0x4c, 0x8b, 0xdf,                                                       /* mov r11, rdi */
    0x49, 0x8b, 0x03, 0x49, 0x8b, 0x4b, 0x08, 0x49, 0x8b, 0x53, 0x10,       /* load rax, rcx, rdx */
    0x49, 0x8b, 0x5b, 0x18,                                                 /* rbx */
    0x49, 0x8b, 0x6b, 0x28, 0x49, 0x8b, 0x73, 0x30, 0x49, 0x8b, 0x7b, 0x38, /* rbp, rsi, rdi */
    0x4d, 0x8b, 0x63, 0x60, 0x4d, 0x8b, 0x6b, 0x68,                         /* r12, r13 */
    0x4d, 0x8b, 0x73, 0x70, 0x4d, 0x8b, 0x7b, 0x78,                         /* r14, r15 */
    0x4d, 0x8b, 0x43, 0x20, 0x4d, 0x8b, 0x9b, 0x80, 0x00, 0x00, 0x00,       /* r8 = rsp, r11 = rip */
    0x49, 0x8b, 0xe0, 0x41, 0xff, 0xe3,                                     /* mov rsp, r8; jmp r11 */
};

enum { CALLER_ABANDONED = 18, ALL_LOADED = 57 };

static bool find_fixed_stub(js_mono *mono, uint64_t address, js_bytes stub, js_mono_kind kind,
                            js_code *code) {
    uint8_t near[2 * JS_MONO_STUB_LIMIT];
    /* Code does not come first in the block that holds it, so what precedes a stub is readable. */
    uint64_t start = address - (stub.size - 1);
    size_t size = js_target_read_some(mono->target, start, near, 2 * stub.size - 1);
    const uint8_t *found = memmem(near, size, stub.data, stub.size);
    if (found)
        *code =
            (js_code){.start = start + (found - near), .size = stub.size, .is_stub = true, .private = {kind}};
    return found;
}

bool js_mono_x64_returns_to_dispatcher(js_mono *mono, uint64_t address) {
    js_code code;
    return find_fixed_stub(mono, address, (js_bytes){call_filter, sizeof call_filter}, JS_MONO_CALL_FILTER,
                           &code) &&
           address == code.start + HANDLER_RETURNED;
}

enum { FAR_CALL_OFFSET = 10 };

/* The call is direct where it reaches, and otherwise through r11. */
static uint64_t read_call(js_cursor *cursor, uint64_t address) {
    enum { CALL = 0xe8 };
    static const uint8_t load_r11[] = {0x49, 0xbb}, call_r11[] = {0x41, 0xff, 0xd3};
    js_bytes code = cursor->bytes;
    if (js_cursor_u8(cursor) == CALL) {
        int32_t distance = (int32_t)js_cursor_u32(cursor);
        return address + cursor->offset + distance;
    }
    js_cursor_take(cursor, FAR_CALL_OFFSET + sizeof call_r11 - 1);
    bool is_far = !cursor->failed && memcmp(code.data, load_r11, sizeof load_r11) == 0 &&
                  memcmp(code.data + FAR_CALL_OFFSET, call_r11, sizeof call_r11) == 0;
    return is_far ? js_le64(code.data + sizeof load_r11) : 0;
}

/* The argument follows the call, after its width. */
bool js_mono_x64_read_lazy_stub(js_mono *mono, uint64_t address, js_mono_lazy_stub *stub) {
    uint8_t code[JS_MONO_LAZY_STUB_LIMIT];
    js_cursor cursor =
        js_cursor_at((js_bytes){code, js_target_read_some(mono->target, address, code, sizeof code)}, 0);
    stub->destination = read_call(&cursor, address);
    stub->size = cursor.offset;
    unsigned width = js_cursor_u8(&cursor);
    stub->argument = width == sizeof(uint32_t) ? js_cursor_u32(&cursor) : js_cursor_u64(&cursor);
    return stub->destination && !cursor.failed && (width == sizeof(uint32_t) || width == sizeof(uint64_t));
}

bool js_mono_x64_find_stub(js_mono *mono, uint64_t address, js_code *code) {
    return js_mono_find_lazy_stub(mono, address, address, code) ||
           js_mono_find_lazy_stub(mono, address, address - FAR_CALL_OFFSET, code) ||
           find_fixed_stub(mono, address, (js_bytes){call_filter, sizeof call_filter}, JS_MONO_CALL_FILTER,
                           code) ||
           find_fixed_stub(mono, address, (js_bytes){restore_context, sizeof restore_context},
                           JS_MONO_RESTORE_CONTEXT, code);
}

enum { R11 = JS_X64_R8 + 3, R12, R13, R14, R15 };

static size_t call_filter_rows(js_rule_row *rows) {
    /* In the order that they are pushed, after the return address. The frame pointer is pushed thrice. */
    static const uint8_t pushed[] = {JS_X64_RBP, JS_X64_RBX, JS_X64_RBP, R12, R13, R14, R15, JS_X64_RBP};
    enum { FRAME_OFFSET = 2 * JS_MONO_WORD };
    size_t count = 1;
    js_rule rule = rows[0].rule;
    rule.cfa = js_cfa_from(JS_X64_RSP, FRAME_OFFSET);
    js_rule_save(&rule, js_saved_at_cfa(JS_X64_RBP, -FRAME_OFFSET));
    rows[count++] = (js_rule_row){RBP_PUSHED, rule};
    rule.cfa = js_cfa_from(JS_X64_RBP, FRAME_OFFSET);
    rows[count++] = (js_rule_row){FRAME_SET, rule};

    for (size_t i = 0; i < JS_COUNT(pushed); i++)
        if (pushed[i] != JS_X64_RBP)
            js_rule_save(&rule, js_saved_at_cfa(pushed[i], -FRAME_OFFSET - (int)i * JS_MONO_WORD));
    rule.cfa = js_cfa_from(JS_X64_RSP, (1 + JS_COUNT(pushed)) * JS_MONO_WORD);
    rows[count++] = (js_rule_row){ALL_PUSHED, rule};
    rule.cfa = js_cfa_from(JS_X64_RBP, FRAME_OFFSET);
    rows[count++] = (js_rule_row){RBP_POPPED, rule};
    rows[count++] = (js_rule_row){FRAME_LEFT, rows[0].rule};
    return count;
}

/* Once the caller's registers are overwritten, the frame that will be resumed takes its place. */
static size_t restore_context_rows(js_rule_row *rows) {
    js_rule loading = {.cfa = {0, JS_PLACE_MEMORY, R11, JS_MONO_X64_CONTEXT_RSP}, .is_signal_frame = true};
    js_rule_save(&loading, (js_place){JS_X64_RIP, JS_PLACE_MEMORY, R11, JS_MONO_X64_CONTEXT_RIP});
    for (unsigned i = 0; i < JS_COUNT(js_x64_from_encoding); i++)
        if (js_cpu_x64.preserved >> js_x64_from_encoding[i] & 1)
            js_rule_save(&loading,
                         (js_place){js_x64_from_encoding[i], JS_PLACE_MEMORY, R11, i * JS_MONO_WORD});
    js_rule loaded = {.cfa = js_cfa_from(JS_X64_R8, 0), .is_signal_frame = true};
    js_rule_save(&loaded, (js_place){JS_X64_RIP, JS_PLACE_VALUE, R11, 0});
    size_t count = 1;
    rows[count++] = (js_rule_row){CALLER_ABANDONED, loading};
    rows[count++] = (js_rule_row){ALL_LOADED, loaded};
    return count;
}

size_t js_mono_x64_stub_rows(js_mono *mono, const js_code *code, js_rule_row rows[JS_MONO_STUB_ROW_LIMIT]) {
    (void)mono;
    js_mono_kind kind = js_mono_kind_of(code);
    return kind == JS_MONO_CALL_FILTER       ? call_filter_rows(rows)
           : kind == JS_MONO_RESTORE_CONTEXT ? restore_context_rows(rows)
                                             : 1;
}
