/* One step. Everything is found in the callee's state before any of it changes: one register may be parked
 * in another, and a step that fails must leave the frame as it was. */
#include "unwind/ia64/state.h"

#define ALWAYS_INLINE __attribute__((always_inline)) inline

/* The caller, as far as it is known. */
typedef struct caller {
    uint64_t ip, sp, bsp, cfm;
    js_ia64_place rp, psp, pfs;
    bool switches_store;
    js_ia64_store store;
} caller;

static inline bool saves(const js_ia64_rule *rule, unsigned item) {
    return rule->saved >> item & 1;
}

static ALWAYS_INLINE js_ia64_place locate(const js_ia64_unwinder *unwinder, js_ia64_where where,
                                          uint64_t psp) {
    if (where.kind == JS_IA64_TO_REGISTER)
        return js_ia64_place_of(unwinder, (unsigned)where.value);
    return js_ia64_in_memory((where.kind == JS_IA64_TO_SP_OFFSET ? unwinder->frame.sp : psp) + where.value);
}

/* `live` is the register that has the item's value until it is saved. */
static ALWAYS_INLINE js_ia64_place locate_item(const js_ia64_unwinder *unwinder, unsigned item, unsigned live,
                                               uint64_t psp) {
    const js_ia64_rule *rule = &unwinder->rule->rule;
    return saves(rule, item) ? locate(unwinder, rule->where[item], psp) : unwinder->places[live];
}

static ALWAYS_INLINE bool find_psp(js_ia64_unwinder *unwinder, caller *next, js_error *error) {
    const js_ia64_rule *rule = &unwinder->rule->rule;
    const js_ia64_where *where = &rule->where[JS_IA64_ITEM_PSP];
    next->sp = unwinder->frame.sp;
    if (!saves(rule, JS_IA64_ITEM_PSP)) {
        next->psp = unwinder->places[JS_IA64_SP];
        return true;
    }
    if (where->kind == JS_IA64_SP_PLUS) {
        next->sp += where->value;
        next->psp = js_ia64_computed(next->sp);
        return true;
    }
    if (where->kind == JS_IA64_TO_PSP_OFFSET)
        return js_fail(error, JS_CORRUPT, "the caller's sp is said to be saved relative to itself");
    next->psp = locate(unwinder, *where, 0);
    return js_ia64_read_place(unwinder, &next->psp, &next->sp, error) ||
           js_fail_within(error, "the caller's sp");
}

static void explain_lost_return_address(const js_ia64_unwinder *unwinder, js_error *error) {
    if (unwinder->frame.interrupted || saves(&unwinder->rule->rule, JS_IA64_ITEM_RP))
        js_error_prefix(error, "the return address");
    else
        js_error_set(error, JS_CORRUPT, "the code at 0x%" PRIx64 " has made a call, but %s",
                     unwinder->frame.ip,
                     unwinder->rule->entry.end ? "its unwind entry does not say where its return address is"
                                               : "no unwind entry covers it");
}

static ALWAYS_INLINE bool find_return_address(js_ia64_unwinder *unwinder, caller *next, js_error *error) {
    next->rp = locate_item(unwinder, JS_IA64_ITEM_RP, unwinder->rule->rule.return_link, next->sp);
    if (js_ia64_read_place(unwinder, &next->rp, &next->ip, error))
        return true;
    explain_lost_return_address(unwinder, error);
    return false;
}

static ALWAYS_INLINE bool find_marker(js_ia64_unwinder *unwinder, caller *next, js_error *error) {
    if (!saves(&unwinder->rule->rule, JS_IA64_ITEM_PFS) && !unwinder->frame.interrupted)
        return js_fail(error, JS_CORRUPT, "the code at 0x%" PRIx64 " has made a call without saving ar.pfs",
                       unwinder->frame.ip);
    uint64_t pfs;
    next->pfs = locate_item(unwinder, JS_IA64_ITEM_PFS, JS_IA64_PFS, next->sp);
    if (!js_ia64_read_place(unwinder, &next->pfs, &pfs, error))
        return js_fail_within(error, "the caller's frame marker");
    next->cfm = js_ia64_marker_of(pfs);
    return js_ia64_marker_is_valid(pfs) ||
           js_fail(error, JS_CORRUPT, "the caller's frame marker, 0x%" PRIx64 ", is corrupt", pfs);
}

static bool read_item(js_ia64_unwinder *unwinder, unsigned item, uint64_t psp, uint64_t *value,
                      js_error *error) {
    char name[JS_IA64_NAME_SIZE];
    js_ia64_place place = locate(unwinder, unwinder->rule->rule.where[item], psp);
    if (!js_ia64_read_place(unwinder, &place, value, error))
        return js_fail_within(error, "the saved ar.%s", js_ia64_item_name(item, name));
    return *value % sizeof(uint64_t) == 0 ||
           js_fail(error, JS_CORRUPT, "the saved ar.%s is not aligned", js_ia64_item_name(item, name));
}

/* For a frame that saved ar.bsp: sets `bsp` to where the frame began, in the store that it had then. */
static bool find_old_store(js_ia64_unwinder *unwinder, const js_ia64_signal_context *signal, caller *next,
                           js_error *error) {
    const js_ia64_rule *rule = &unwinder->rule->rule;
    if (!read_item(unwinder, JS_IA64_ITEM_BSP, next->sp, &next->bsp, error))
        return false;
    next->switches_store = next->bsp != unwinder->frame.bsp;
    if (!next->switches_store)
        return true;
    if (unwinder->switch_count == JS_IA64_SWITCH_LIMIT)
        return js_fail(error, JS_LIMIT, "the stack switches its backing store more than %d times",
                       JS_IA64_SWITCH_LIMIT);
    js_ia64_store *store = &next->store;
    *store =
        (js_ia64_store){.stored_end = next->bsp,
                        .shift = js_ia64_store_index(unwinder->frame.bsp) - js_ia64_store_index(next->bsp)};
    if (signal) {
        store->rnat = signal->rnat;
        if (signal->new_store && signal->new_store <= unwinder->frame.bsp)
            store->stored_end = js_ia64_store_address(js_ia64_store_index(signal->new_store) - store->shift);
        return true;
    }
    if (saves(rule, JS_IA64_ITEM_RNAT))
        store->rnat = locate(unwinder, rule->where[JS_IA64_ITEM_RNAT], next->sp);
    return !saves(rule, JS_IA64_ITEM_BSPSTORE) ||
           read_item(unwinder, JS_IA64_ITEM_BSPSTORE, next->sp, &store->stored_end, error);
}

static inline uint64_t hash_frame(uint64_t ip, uint64_t sp, uint64_t bsp) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = ip * odd + sp;
    return (hash ^ hash >> 32) * odd + bsp;
}

static bool fail_as_cycle(const caller *next, js_error *error) {
    return js_fail(error, JS_CORRUPT, "the stack has a cycle: it leads back to the frame at 0x%" PRIx64,
                   next->ip);
}

static bool check_is_new(js_ia64_unwinder *unwinder, const caller *next, js_error *error) {
    /* A frame that takes its return address from where its own came from would repeat with any sp. */
    const js_ia64_place *own = &unwinder->places[JS_IA64_IP];
    if (own->kind == next->rp.kind && own->at == next->rp.at)
        return fail_as_cycle(next, error);
    for (; unwinder->trail.count; unwinder->trail.count--)
        if (!js_map_put(&unwinder->visited, unwinder->trail.items[unwinder->trail.count - 1], unwinder))
            return js_fail_memory(error);
    return !js_map_get(&unwinder->visited, hash_frame(next->ip, next->sp, next->bsp)) ||
           fail_as_cycle(next, error);
}

static ALWAYS_INLINE bool check_progress(js_ia64_unwinder *unwinder, const caller *next, js_error *error) {
    const js_ia64_frame *frame = &unwinder->frame;
    if (!js_vector_push(&unwinder->trail, hash_frame(frame->ip, frame->sp, frame->bsp)))
        return js_fail_memory(error);
    /* Within one store, no frame can recur while bsp keeps falling. */
    bool may_repeat = next->bsp >= frame->bsp || next->switches_store || unwinder->switch_count ||
                      next->rp.at == unwinder->places[JS_IA64_IP].at;
    return !may_repeat || check_is_new(unwinder, next, error);
}

static inline js_ia64_items preserved_items(void) {
    return (js_ia64_items_of(JS_IA64_ITEM_RP) - 1) | js_ia64_items_of(JS_IA64_ITEM_PR) |
           js_ia64_items_of(JS_IA64_ITEM_UNAT) | js_ia64_items_of(JS_IA64_ITEM_LC) |
           js_ia64_items_of(JS_IA64_ITEM_FPSR) | js_ia64_items_of(JS_IA64_ITEM_RNAT);
}

static ALWAYS_INLINE void restore_preserved(js_ia64_unwinder *unwinder, uint64_t psp) {
    const js_ia64_rule *rule = &unwinder->rule->rule;
    const js_ia64_items saved = rule->saved & preserved_items();
    js_ia64_place found[JS_IA64_ITEM_COUNT], *place = found;
    for (js_ia64_items items = saved; items; place++) {
        unsigned item = js_ia64_take_item(&items);
        *place = locate(unwinder, rule->where[item], psp);
        if (rule->where[item].kind == JS_IA64_TO_REGISTER)
            continue;
        place->is_float = item >= JS_IA64_ITEM_F2 && item < JS_IA64_ITEM_RP;
        if (item >= JS_IA64_ITEM_B1)
            continue;
        /* st8.spill left the NaT bit in ar.unat, which the frame may have saved since. */
        js_ia64_place unat = locate_item(unwinder, JS_IA64_ITEM_PRIUNAT, JS_IA64_UNAT, psp);
        place->nat_kind = unat.kind;
        place->nat_at = unat.at;
        place->nat_bit = (uint8_t)js_ia64_word_in_group(place->at);
    }
    place = found;
    for (js_ia64_items items = saved; items; place++)
        unwinder->places[js_ia64_item_register[js_ia64_take_item(&items)]] = *place;
}

static void lose_scratch_registers(js_ia64_place *places) {
    static const struct {
        uint16_t first, last;
    } scratch[] = {{JS_IA64_GR + 1, JS_IA64_GR + 3},    {JS_IA64_GR + 8, JS_IA64_GR + 11},
                   {JS_IA64_GR + 14, JS_IA64_GR + 31},  {JS_IA64_FR + 6, JS_IA64_FR + 15},
                   {JS_IA64_FR + 32, JS_IA64_FR + 127}, {JS_IA64_BR + 6, JS_IA64_BR + 7}};
    for (size_t i = 0; i < JS_COUNT(scratch); i++)
        memset(places + scratch[i].first, 0, (scratch[i].last - scratch[i].first + 1U) * sizeof *places);
}

static ALWAYS_INLINE void enter_caller(js_ia64_unwinder *unwinder, const caller *next,
                                       const js_ia64_signal_context *signal) {
    js_ia64_place *places = unwinder->places;
    restore_preserved(unwinder, next->sp);
    if (unwinder->frame.interrupted)
        lose_scratch_registers(places);
    /* A caller that links through another register may keep its own return address in b0. */
    if (unwinder->rule->rule.return_link == JS_IA64_BR)
        places[JS_IA64_BR].kind = JS_IA64_LOST;
    places[JS_IA64_IP] = next->rp;
    places[JS_IA64_SP] = next->psp;
    places[JS_IA64_CFM] = next->pfs;
    if (signal) {
        js_ia64_place_scratch_registers(unwinder, signal);
    } else {
        places[JS_IA64_PFS] = places[JS_IA64_EC] = next->pfs;
        unwinder->ec_is_in_pfs = true;
    }
    if (next->switches_store)
        unwinder->stores[++unwinder->switch_count] = next->store;
    unwinder->frame =
        (js_ia64_frame){next->ip, next->sp, next->bsp, next->cfm, unwinder->frame.level + 1, signal != NULL};
    unwinder->rule = NULL;
}

/* Inlined once for calls and once for signals, so that the common case pays nothing for the other. */
static ALWAYS_INLINE js_ia64_outcome step(js_ia64_unwinder *unwinder, const js_ia64_signal_context *signal,
                                          js_error *error) {
    caller next;
    if (!find_psp(unwinder, &next, error) || !find_return_address(unwinder, &next, error))
        return JS_IA64_FAILED;
    /* A signal can interrupt a call through a null pointer, and keeps the slot; br.ret ignores it. */
    if (!signal && !next.ip)
        return JS_IA64_OUTERMOST;
    next.ip &= signal ? ~UINT64_C(0xc) : ~UINT64_C(0xf);
    next.bsp = unwinder->frame.bsp;
    next.switches_store = false;
    if (!find_marker(unwinder, &next, error) ||
        (saves(&unwinder->rule->rule, JS_IA64_ITEM_BSP) && !find_old_store(unwinder, signal, &next, error)))
        return JS_IA64_FAILED;
    next.bsp =
        js_ia64_store_below(next.bsp, signal ? js_ia64_frame_size(next.cfm) : js_ia64_local_count(next.cfm));
    if (!check_progress(unwinder, &next, error))
        return JS_IA64_FAILED;
    enter_caller(unwinder, &next, signal);
    return JS_IA64_STEPPED;
}

__attribute__((noinline)) static js_ia64_outcome step_marked(js_ia64_unwinder *unwinder, js_error *error) {
    js_ia64_abi marker = unwinder->rule->rule.marker;
    if (!js_ia64_is_linux_signal(marker)) {
        js_error_set(error, JS_UNSUPPORTED,
                     "the frame at 0x%" PRIx64 " is a special one of ABI %u, context %u", unwinder->frame.ip,
                     marker.abi, marker.context);
        return JS_IA64_ABI_FRAME;
    }
    js_ia64_signal_context signal;
    return js_ia64_read_signal_context(unwinder, &signal, error) ? step(unwinder, &signal, error)
                                                                 : JS_IA64_FAILED;
}

js_ia64_outcome js_ia64_step(js_ia64_unwinder *unwinder, js_error *error) {
    if (!unwinder->rule && !js_ia64_find_rule(unwinder, error))
        return JS_IA64_FAILED;
    return unwinder->rule->rule.marker.is_marked ? step_marked(unwinder, error) : step(unwinder, NULL, error);
}

bool js_ia64_get_procedure(js_ia64_unwinder *unwinder, js_ia64_procedure *procedure, js_error *error) {
    caller next;
    if ((!unwinder->rule && !js_ia64_find_rule(unwinder, error)) || !find_psp(unwinder, &next, error))
        return false;
    const js_ia64_known_rule *known = unwinder->rule;
    *procedure = (js_ia64_procedure){.start = known->entry.start,
                                     .end = known->entry.end,
                                     .caller_sp = next.sp,
                                     .marker = known->rule.marker,
                                     .is_linux_signal_frame = js_ia64_is_linux_signal(known->rule.marker)};
    return true;
}
