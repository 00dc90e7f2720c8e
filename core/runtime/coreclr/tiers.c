/* Which of a method's compilations a body is. */
#include "runtime/coreclr/coreclr.h"

#include "runtime/coreclr/cpu_offsets.h"
#include "support/chain.h"

enum { STATE_METHOD = 0, STATE_FIRST_NODE = 16, NODE_CODE = 0, NODE_NEXT = 24, NODE_TIER = 36 };
enum { ALLOWS_OPTIMIZATION = 0x800, NO_OPTIMIZATION = 0x40, PROBE_LIMIT = 1 << 12 };

/* .NET 8 keeps the states in the system domain, in a table with double hashing. */
static uint64_t hashed_state(js_coreclr *clr, js_peek *peek, uint64_t desc) {
    enum { DOMAIN_STATES = 2520 };
    uint64_t domain = js_peek_u64(peek, clr->layout.app_domain);
    uint64_t table =
        domain + js_coreclr_cpu_offset(clr->target, clr->layout.major, "AppDomain", DOMAIN_STATES);
    uint64_t slots = js_peek_u64(peek, table);
    uint32_t size = js_peek_u32(peek, table + 8), hash = (uint32_t)desc;
    if (size < 2)
        return 0;
    uint64_t index = hash % size;
    for (unsigned i = 0; i < PROBE_LIMIT; i++, index = (index + hash % (size - 1) + 1) % size) {
        uint64_t state = js_peek_u64(peek, slots + 8 * index);
        if (!state || (state != UINT64_MAX && js_peek_u64(peek, state + STATE_METHOD) == desc))
            return state;
    }
    return 0;
}

static uint64_t versioning_state(js_coreclr *clr, js_peek *peek, uint64_t desc) {
    if (!clr->layout.method_code_data)
        return hashed_state(clr, peek, desc);
    uint64_t code_data = js_peek_u64(peek, desc + clr->layout.method_code_data);
    return code_data ? js_peek_u64(peek, code_data) : 0;
}

static bool forbids_optimization(js_coreclr *clr, js_peek *peek, const js_coreclr_method_desc *desc) {
    if (!(js_peek_u32(peek, desc->module + clr->layout.module_flags) & ALLOWS_OPTIMIZATION))
        return true;
    js_assembly *assembly = js_coreclr_assembly(clr, desc->module, NULL);
    uint32_t flags = assembly ? js_metadata_get(&assembly->metadata, desc->token, JS_METHOD_IMPL_FLAGS) : 0;
    return assembly && js_metadata_check(&assembly->metadata, NULL) && (flags & NO_OPTIMIZATION);
}

static const char *tier_at(js_peek *peek, uint64_t address) {
    static const char *const tiers[] = {
        "Tier-0", "Tier-1", "Tier-1 OSR", "Optimized", "Tier-0 instrumented", "Tier-1 instrumented",
    };
    uint32_t tier = js_peek_u32(peek, address);
    return !peek->failed && tier < JS_COUNT(tiers) ? tiers[tier] : NULL;
}

/* A method's first body has no node, and before .NET 11 its tier is not recorded at all. */
static const char *first_tier(js_method *method, js_peek *peek, const js_coreclr_method_desc *desc,
                              const js_clr_body *body) {
    js_coreclr *clr = js_coreclr_of(method->runtime);
    const js_coreclr_layout *layout = &clr->layout;
    const char *recorded = desc->is_tiered && layout->code_data_tier
                               ? tier_at(peek, js_peek_u64(peek, desc->address + layout->method_code_data) +
                                                   layout->code_data_tier)
                               : NULL;
    if (recorded)
        return recorded;
    if (desc->is_tiered)
        return js_clr_body_keeps_registers(method, body) ? "Optimized" : "Tier-0";
    return forbids_optimization(clr, peek, desc) ? "MinOpts" : "Optimized";
}

const char *js_coreclr_tier(js_method *method, const js_coreclr_method_desc *desc, const js_clr_body *body) {
    if (desc->classification == JS_METHOD_DYNAMIC)
        return "Dynamic";
    js_coreclr *clr = js_coreclr_of(method->runtime);
    js_peek peek = {.target = clr->target};
    uint64_t state = versioning_state(clr, &peek, desc->address);
    uint64_t node = state ? js_peek_u64(&peek, state + STATE_FIRST_NODE) : 0;
    for (js_chain chain = {0}; node && !js_chain_repeats(&chain, node);) {
        if (js_peek_u64(&peek, node + NODE_CODE) == method->code.start)
            return tier_at(&peek, node + NODE_TIER);
        node = js_peek_u64(&peek, node + NODE_NEXT);
    }
    const char *tier = first_tier(method, &peek, desc, body);
    return peek.failed || node ? NULL : tier;
}
