/* One step. Everything is found in the callee's state before any of it changes: one register may be parked
 * in another, and a step that fails must leave the frame as it was. */
#include "unwind/ia64/state.h"

/* The caller, as far as it is known. */
typedef struct caller {
    uint64_t ip, sp, bsp, cfm;
    js_ia64_place rp, psp, pfs;
    bool switches_store; /* to the one after the last of `stores` */
} caller;

static inline bool saves(const js_ia64_rule *rule, unsigned item) {
    return rule->saved >> item & 1;
}

static JS_IA64_INLINE js_ia64_place locate(const js_ia64_unwinder *unwinder, js_ia64_where where,
                                           uint64_t psp) {
    if (where.kind == JS_IA64_TO_REGISTER)
        return js_ia64_place_of(unwinder, (unsigned)where.value);
    return js_ia64_in_memory((where.kind == JS_IA64_TO_SP_OFFSET ? unwinder->frame.sp : psp) + where.value);
}

/* `live` is the register that has the item's value until it is saved. */
static JS_IA64_INLINE js_ia64_place locate_item(const js_ia64_unwinder *unwinder, unsigned item,
                                                unsigned live, uint64_t psp) {
    const js_ia64_rule *rule = &unwinder->rule->rule;
    return saves(rule, item) ? locate(unwinder, rule->where[item], psp) : unwinder->places[live];
}

static JS_IA64_INLINE bool find_psp(js_ia64_unwinder *unwinder, caller *next, js_error *error) {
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
    return js_ia64_read_place(unwinder, next->psp, &next->sp, error) ||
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

static JS_IA64_INLINE bool find_return_address(js_ia64_unwinder *unwinder, caller *next, js_error *error) {
    next->rp = locate_item(unwinder, JS_IA64_ITEM_RP, unwinder->rule->rule.return_link, next->sp);
    if (js_ia64_read_place(unwinder, next->rp, &next->ip, error))
        return true;
    explain_lost_return_address(unwinder, error);
    return false;
}

static JS_IA64_INLINE bool find_marker(js_ia64_unwinder *unwinder, caller *next, js_error *error) {
    if (!saves(&unwinder->rule->rule, JS_IA64_ITEM_PFS) && !unwinder->frame.interrupted)
        return js_fail(error, JS_CORRUPT, "the code at 0x%" PRIx64 " has made a call without saving ar.pfs",
                       unwinder->frame.ip);
    uint64_t pfs;
    next->pfs = locate_item(unwinder, JS_IA64_ITEM_PFS, JS_IA64_PFS, next->sp);
    if (!js_ia64_read_place(unwinder, next->pfs, &pfs, error))
        return js_fail_within(error, "the caller's frame marker");
    next->cfm = js_ia64_marker_of(pfs);
    return js_ia64_marker_is_valid(pfs) ||
           js_fail(error, JS_CORRUPT, "the caller's frame marker, 0x%" PRIx64 ", is corrupt", pfs);
}

static bool read_item(js_ia64_unwinder *unwinder, unsigned item, uint64_t psp, uint64_t *value,
                      js_error *error) {
    char name[JS_IA64_NAME_SIZE];
    js_ia64_place place = locate(unwinder, unwinder->rule->rule.where[item], psp);
    if (!js_ia64_read_place(unwinder, place, value, error))
        return js_fail_within(error, "the saved ar.%s", js_ia64_item_name(item, name));
    return *value % sizeof(uint64_t) == 0 ||
           js_fail(error, JS_CORRUPT, "the saved ar.%s is not aligned", js_ia64_item_name(item, name));
}

/* For a frame that saved ar.bsp: where it began, in the store that it had then. If that is another store,
 * it is put after the last. */
static bool find_old_store(js_ia64_unwinder *unwinder, const js_ia64_signal_context *signal, uint64_t psp,
                           uint64_t *bsp, js_error *error) {
    const js_ia64_rule *rule = &unwinder->rule->rule;
    if (!read_item(unwinder, JS_IA64_ITEM_BSP, psp, bsp, error))
        return false;
    if (*bsp == unwinder->frame.bsp)
        return true;
    if (unwinder->switch_count == JS_IA64_SWITCH_LIMIT)
        return js_fail(error, JS_LIMIT, "the stack switches its backing store more than %d times",
                       JS_IA64_SWITCH_LIMIT);
    js_ia64_store *store = &unwinder->stores[unwinder->switch_count + 1];
    *store = (js_ia64_store){.stored_end = *bsp,
                             .shift = js_ia64_store_index(unwinder->frame.bsp) - js_ia64_store_index(*bsp)};
    if (signal) {
        store->rnat = signal->rnat;
        if (signal->new_store && signal->new_store <= unwinder->frame.bsp)
            store->stored_end = js_ia64_store_address(js_ia64_store_index(signal->new_store) - store->shift);
        return true;
    }
    if (saves(rule, JS_IA64_ITEM_RNAT))
        store->rnat = locate(unwinder, rule->where[JS_IA64_ITEM_RNAT], psp);
    return !saves(rule, JS_IA64_ITEM_BSPSTORE) ||
           read_item(unwinder, JS_IA64_ITEM_BSPSTORE, psp, &store->stored_end, error);
}

/* A call leaves the caller's outputs to the callee, and a signal leaves it nothing. */
static JS_IA64_INLINE bool find_bsp(js_ia64_unwinder *unwinder, const js_ia64_signal_context *signal,
                                    caller *next, js_error *error) {
    unsigned kept = signal ? js_ia64_frame_size(next->cfm) : js_ia64_local_count(next->cfm);
    if (!saves(&unwinder->rule->rule, JS_IA64_ITEM_BSP)) {
        next->switches_store = false;
        next->bsp = unwinder->group + *(unwinder->offsets - kept);
        return true;
    }
    uint64_t own_bsp = 0;
    bool found = find_old_store(unwinder, signal, next->sp, &own_bsp, error);
    next->switches_store = own_bsp != unwinder->frame.bsp;
    next->bsp = js_ia64_store_below(own_bsp, kept);
    return found;
}

static inline uint64_t hash_frame(uint64_t ip, uint64_t sp, uint64_t bsp) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    return (ip * odd + sp) * odd + bsp;
}

static bool check_is_new(js_ia64_unwinder *unwinder, js_ia64_place rp, uint64_t hash, js_error *error) {
    for (; unwinder->trail.count; unwinder->trail.count--)
        if (!js_map_put(&unwinder->visited, unwinder->trail.items[unwinder->trail.count - 1], unwinder))
            return js_fail_memory(error);
    /* A frame that takes its return address from where its own came from would repeat with any sp. */
    js_ia64_place own = unwinder->places[JS_IA64_IP];
    return ((own.form != rp.form || own.at != rp.at) && !js_map_get(&unwinder->visited, hash)) ||
           js_fail(error, JS_CORRUPT,
                   "the stack has a cycle: the frame at 0x%" PRIx64 " leads back to one before",
                   unwinder->frame.ip);
}

static JS_IA64_INLINE bool check_progress(js_ia64_unwinder *unwinder, const caller *next, js_error *error) {
    const js_ia64_frame *frame = &unwinder->frame;
    if (!js_vector_push(&unwinder->trail, hash_frame(frame->ip, frame->sp, frame->bsp)))
        return js_fail_memory(error);
    /* Within one store, no frame can recur while bsp keeps falling. */
    bool may_repeat =
        next->bsp >= frame->bsp || unwinder->switch_count || next->rp.at == unwinder->places[JS_IA64_IP].at;
    return !may_repeat || check_is_new(unwinder, next->rp, hash_frame(next->ip, next->sp, next->bsp), error);
}

static inline js_ia64_items preserved_items(void) {
    return (js_ia64_items_of(JS_IA64_ITEM_RP) - 1) | js_ia64_items_of(JS_IA64_ITEM_PR) |
           js_ia64_items_of(JS_IA64_ITEM_UNAT) | js_ia64_items_of(JS_IA64_ITEM_LC) |
           js_ia64_items_of(JS_IA64_ITEM_FPSR) | js_ia64_items_of(JS_IA64_ITEM_RNAT);
}

static JS_IA64_INLINE js_ia64_place locate_preserved(js_ia64_unwinder *unwinder, unsigned item,
                                                     js_ia64_where where, uint64_t psp) {
    js_ia64_place place = locate(unwinder, where, psp);
    if (where.kind == JS_IA64_TO_REGISTER)
        return place;
    /* st8.spill left the NaT bit in ar.unat, which the frame may have saved since. */
    if (item < JS_IA64_ITEM_B1)
        place.form |=
            js_ia64_nat_flag(unwinder, locate_item(unwinder, JS_IA64_ITEM_PRIUNAT, JS_IA64_UNAT, psp),
                             js_ia64_word_in_group(place.at));
    else if (item >= JS_IA64_ITEM_F2 && item < JS_IA64_ITEM_RP)
        place.form |= JS_IA64_HOLDS_FLOAT;
    return place;
}

/* The general case, in which a register may be the source for one and the target of another. */
static void restore_together(js_ia64_unwinder *unwinder, js_ia64_items saved, uint64_t psp) {
    js_ia64_place found[JS_IA64_ITEM_COUNT];
    for (js_ia64_items items = saved; items;) {
        unsigned item = js_ia64_take_item(&items);
        found[item] = locate_preserved(unwinder, item, unwinder->rule->rule.where[item], psp);
    }
    for (js_ia64_items items = saved; items;) {
        unsigned item = js_ia64_take_item(&items);
        unwinder->places[js_ia64_item_register[item]] = found[item];
    }
}

static JS_IA64_INLINE void restore_preserved(js_ia64_unwinder *unwinder, uint64_t psp) {
    const js_ia64_rule *rule = &unwinder->rule->rule;
    js_ia64_items items = rule->saved & preserved_items();
    if (rule->uses_static_registers) {
        restore_together(unwinder, items, psp);
        return;
    }
    /* The GRs come before ar.unat, which has their NaT bits. */
    while (items) {
        unsigned item = js_ia64_take_item(&items);
        unwinder->places[js_ia64_item_register[item]] =
            locate_preserved(unwinder, item, rule->where[item], psp);
    }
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

static JS_IA64_INLINE void enter_caller(js_ia64_unwinder *unwinder, const caller *next,
                                        const js_ia64_signal_context *signal) {
    js_ia64_place *places = unwinder->places;
    restore_preserved(unwinder, next->sp);
    if (unwinder->frame.interrupted)
        lose_scratch_registers(places);
    /* A caller that links through another register may keep its own return address in b0. */
    if (unwinder->rule->rule.return_link == JS_IA64_BR)
        places[JS_IA64_BR].form = JS_IA64_LOST;
    places[JS_IA64_IP] = next->rp;
    places[JS_IA64_SP] = next->psp;
    if (signal) {
        places[JS_IA64_EC] = js_ia64_place_of(unwinder, JS_IA64_EC);
        js_ia64_place_scratch_registers(unwinder, signal);
    }
    places[JS_IA64_CFM] = next->pfs;
    if (next->switches_store)
        unwinder->switch_count++;
    js_ia64_enter_frame(unwinder, (js_ia64_frame){next->ip, next->sp, next->bsp, next->cfm,
                                                  unwinder->frame.level + 1, signal != NULL});
}

/* Inlined once for calls and once for signals, so that the common case pays nothing for the other. */
static JS_IA64_INLINE js_ia64_outcome step(js_ia64_unwinder *unwinder, const js_ia64_signal_context *signal,
                                           js_error *error) {
    caller next;
    if (!find_psp(unwinder, &next, error) || !find_return_address(unwinder, &next, error))
        return JS_IA64_FAILED;
    /* A signal can interrupt a call through a null pointer, and keeps the slot; br.ret ignores it. */
    if (!signal && !next.ip)
        return JS_IA64_OUTERMOST;
    next.ip &= signal ? ~UINT64_C(0xc) : ~UINT64_C(0xf);
    if (!find_marker(unwinder, &next, error) || !find_bsp(unwinder, signal, &next, error) ||
        !check_progress(unwinder, &next, error))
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
    if (!js_ia64_find_rule(unwinder, error))
        return JS_IA64_FAILED;
    return unwinder->rule->rule.marker.is_marked ? step_marked(unwinder, error) : step(unwinder, NULL, error);
}

bool js_ia64_get_procedure(js_ia64_unwinder *unwinder, js_ia64_procedure *procedure, js_error *error) {
    caller next;
    if (!js_ia64_find_rule(unwinder, error) || !find_psp(unwinder, &next, error))
        return false;
    const js_ia64_known_rule *known = unwinder->rule;
    *procedure = (js_ia64_procedure){.start = known->entry.start,
                                     .end = known->entry.end,
                                     .caller_sp = next.sp,
                                     .marker = known->rule.marker,
                                     .is_linux_signal_frame = js_ia64_is_linux_signal(known->rule.marker)};
    return true;
}
