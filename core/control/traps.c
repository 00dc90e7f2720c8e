#include "control/traps.h"

js_trap *js_traps_at(js_traps *traps, uint64_t address) {
    for (size_t i = 0; i < traps->all.count; i++)
        if (traps->all.items[i].address == address)
            return &traps->all.items[i];
    return NULL;
}

bool js_traps_add(js_traps *traps, js_trap trap, js_error *error) {
    js_trap *known = js_traps_at(traps, trap.address);
    if (known) {
        if (trap.roles & JS_TRAP_TRANSFER)
            known->sp = trap.sp;
        if ((trap.roles & JS_TRAP_DETOUR) &&
            (!(known->roles & JS_TRAP_DETOUR) || trap.floor < known->floor)) {
            known->floor_register = trap.floor_register;
            known->floor = trap.floor;
        }
        known->roles |= trap.roles;
        return true;
    }
    const js_host *host = traps->changes->host;
    if (!js_vector_reserve(&traps->all, traps->all.count + 1))
        return js_fail_memory(error);
    if (!js_changes_allow_breakpoint(traps->changes, trap.address, error))
        return false;
    host->set_trap(host->context, trap.address, true);
    return js_vector_push(&traps->all, trap);
}

void js_traps_drop(js_traps *traps, unsigned roles) {
    const js_host *host = traps->changes->host;
    size_t kept = 0;
    for (size_t i = 0; i < traps->all.count; i++) {
        js_trap trap = traps->all.items[i];
        trap.roles &= ~roles;
        if (trap.roles)
            traps->all.items[kept++] = trap;
        else
            host->set_trap(host->context, trap.address, false);
    }
    traps->all.count = kept;
}
