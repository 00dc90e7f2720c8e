/* Linux's struct sigcontext. It has the scratch registers only: the handler preserves the others. */
#include "unwind/ia64/state.h"

enum {
    CONTEXT_POINTER = 32, /* from the trampoline's sp */

    FLAGS = 0,
    NAT_BITS = 8,
    RNAT = 0x50,
    PFS = 0x70,
    BRS = 0x88,
    GRS = 0xc8,
    FRS = 0x1d0,
    NEW_STORE = 0x9d0,

    IN_SYSTEM_CALL = 2,
    HAS_HIGH_FRS = 4,
};

/* r1, r8 to r11, r13 and r15 are always stored; r2, r3, r14 and r16 up are not during a system call. */
static const uint32_t grs_always = 0x0000af02, grs_otherwise = 0xffff400c;

bool js_ia64_read_signal_context(js_ia64_unwinder *unwinder, js_ia64_signal_context *context,
                                 js_error *error) {
    js_ia64_memory *memory = &unwinder->memory;
    if (!js_ia64_memory_word(memory, JS_IA64_MEMORY_STACK, unwinder->frame.sp + CONTEXT_POINTER,
                             &context->address, error) ||
        !js_ia64_memory_word(memory, JS_IA64_MEMORY_STACK, context->address + FLAGS, &context->flags,
                             error) ||
        !js_ia64_memory_word(memory, JS_IA64_MEMORY_STACK, context->address + NEW_STORE, &context->new_store,
                             error))
        return js_fail_within(error, "the signal context");
    context->rnat = js_ia64_in_memory(context->address + RNAT);
    return true;
}

static void place_frs(js_ia64_place *places, uint64_t context, unsigned first, unsigned last) {
    for (unsigned number = first; number <= last; number++)
        places[JS_IA64_FR + number] = (js_ia64_place){context + FRS + number * sizeof(js_ia64_float),
                                                      JS_IA64_IN_MEMORY | JS_IA64_HOLDS_FLOAT};
}

static void place_br(js_ia64_place *places, uint64_t context, unsigned number) {
    places[JS_IA64_BR + number] = js_ia64_in_memory(context + BRS + number * sizeof(uint64_t));
}

void js_ia64_place_scratch_registers(js_ia64_unwinder *unwinder, const js_ia64_signal_context *context) {
    js_ia64_place *places = unwinder->places;
    uint64_t address = context->address;
    bool in_system_call = context->flags & IN_SYSTEM_CALL;
    uint32_t stored = grs_always | (in_system_call ? 0 : grs_otherwise);
    for (unsigned number = 0; number < JS_IA64_FIRST_STACKED; number++)
        if (stored >> number & 1)
            places[JS_IA64_GR + number] = (js_ia64_place){
                address + GRS + number * sizeof(uint64_t),
                JS_IA64_IN_MEMORY |
                    js_ia64_nat_flag(unwinder, js_ia64_in_memory(address + NAT_BITS), number)};
    places[JS_IA64_PFS] = js_ia64_in_memory(address + PFS);
    place_br(places, address, 0);
    place_br(places, address, 6);
    if (in_system_call)
        return;
    place_br(places, address, 7);
    place_frs(places, address, 6, 15);
    if (context->flags & HAS_HIGH_FRS)
        place_frs(places, address, JS_IA64_FIRST_STACKED, JS_IA64_REGISTER_FILE - 1);
}
