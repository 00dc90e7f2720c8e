#include "unwind/ia64/linux_thread.h"

#include "unwind/ia64/register_stack.h"

uint64_t js_ia64_thread_value(const js_thread *thread, unsigned word) {
    js_cursor cursor = js_cursor_at(thread->kernel_registers, word * sizeof(uint64_t));
    return js_cursor_u64(&cursor);
}

static void set_floats(js_ia64_unwinder *unwinder, js_bytes note) {
    js_cursor cursor = js_cursor_at(note, 0);
    for (unsigned number = JS_IA64_FR; number < JS_IA64_BR; number++) {
        js_ia64_float value;
        value.significand = js_cursor_u64(&cursor);
        value.sign_and_exponent = js_cursor_u64(&cursor);
        if (!cursor.failed)
            js_ia64_set_float(unwinder, number, value);
    }
}

bool js_ia64_start_thread(js_ia64_unwinder *unwinder, const js_thread *thread, js_error *error) {
    static const struct {
        uint16_t number, word;
    } others[] = {{JS_IA64_PR, JS_IA64_WORD_PR},     {JS_IA64_RNAT, JS_IA64_WORD_RNAT},
                  {JS_IA64_UNAT, JS_IA64_WORD_UNAT}, {JS_IA64_FPSR, JS_IA64_WORD_FPSR},
                  {JS_IA64_PFS, JS_IA64_WORD_PFS},   {JS_IA64_LC, JS_IA64_WORD_LC},
                  {JS_IA64_EC, JS_IA64_WORD_EC}};
    if (thread->kernel_registers.size < JS_IA64_WORD_COUNT * sizeof(uint64_t))
        return js_fail(error, JS_CORRUPT, "the core has only %zu bytes of the thread's registers",
                       thread->kernel_registers.size);
    uint64_t cfm = js_ia64_thread_value(thread, JS_IA64_WORD_CFM);
    if (!js_ia64_marker_is_valid(cfm))
        return js_fail(error, JS_CORRUPT, "the thread's frame marker, 0x%" PRIx64 ", is corrupt", cfm);
    uint64_t frame_end = js_ia64_thread_value(thread, JS_IA64_WORD_FRAME_END);
    js_ia64_start(unwinder, js_ia64_thread_value(thread, JS_IA64_WORD_IP),
                  js_ia64_thread_value(thread, JS_IA64_WORD_GR + JS_IA64_SP),
                  js_ia64_store_below(frame_end, js_ia64_frame_size(cfm)), cfm);

    uint64_t nat_bits = js_ia64_thread_value(thread, JS_IA64_WORD_NAT);
    for (unsigned i = 0; i < JS_IA64_FIRST_STACKED; i++)
        js_ia64_set_register(unwinder, JS_IA64_GR + i, js_ia64_thread_value(thread, JS_IA64_WORD_GR + i),
                             nat_bits >> i & 1);
    for (unsigned i = 0; JS_IA64_BR + i < JS_IA64_IP; i++)
        js_ia64_set_register(unwinder, JS_IA64_BR + i, js_ia64_thread_value(thread, JS_IA64_WORD_BR + i),
                             false);
    for (size_t i = 0; i < JS_COUNT(others); i++)
        js_ia64_set_register(unwinder, others[i].number, js_ia64_thread_value(thread, others[i].word), false);
    set_floats(unwinder, thread->kernel_float_registers);
    return true;
}
