/* The state of a procedure is a list of events, newest first, that is never changed once built. A prologue
 * or a label therefore remembers a state by keeping a pointer, and the work is linear in the descriptors. */
#include "format/ia64_rule.h"

#include "format/ia64_decode.h"

enum { SLOTS_PER_BUNDLE = 3, FIRST_STACKED = JS_IA64_GR + 32, SCRATCH_AREA = 16 };

/* No descriptor saves more items for its size than P5, with 24 in four bytes. */
enum { MOST_EVENTS_PER_BYTE = 6 };

typedef struct js_ia64_event {
    const struct js_ia64_event *earlier;
    js_ia64_where where;
    uint64_t time; /* from the procedure's start */
    unsigned item;
} event;

typedef struct js_ia64_state {
    const event *events;
    const struct js_ia64_state *outer; /* before the innermost open prologue */
    unsigned depth;
} state;

/* A prologue says where and when in separate descriptors, in any order. */
typedef struct prologue {
    js_ia64_items placed, timed, to_spill_area, moved;
    js_ia64_where where[JS_IA64_ITEM_COUNT];
    uint64_t time[JS_IA64_ITEM_COUNT];
    uint64_t spill_base;
    js_bytes spill_mask;
    unsigned next_gr;
} prologue;

typedef struct interpreter {
    js_ia64_reader reader;
    js_ia64_workspace *workspace;
    event *free_event;
    state *free_state;
    state now;
    uint64_t region_start, stop, predicates;
    bool sp_restored;
    js_ia64_rule *rule;
} interpreter;

void js_ia64_workspace_deinit(js_ia64_workspace *workspace) {
    free(workspace->events.items);
    free(workspace->states.items);
    js_map_deinit(&workspace->labels);
}

void js_ia64_leaf_rule(js_ia64_rule *rule) {
    rule->saved = rule->consulted = 0;
    rule->return_link = JS_IA64_BR;
    rule->uses_static_registers = false;
    rule->marker = (js_ia64_abi){0};
}

static js_ia64_items item_range(unsigned first, unsigned end) {
    return js_ia64_items_of(end) - js_ia64_items_of(first);
}

static state *remember_state(interpreter *run) {
    *run->free_state = run->now;
    return run->free_state++;
}

/* Whatever a region describes has happened once it is over, even if the time lies beyond it. */
static uint64_t time_within_region(const interpreter *run, uint64_t time) {
    uint64_t length = run->reader.region_length;
    return time < length ? time : length - (length != 0);
}

static bool has_happened(const interpreter *run, uint64_t time) {
    uint64_t elapsed = run->stop - run->region_start;
    return time < elapsed || run->reader.region_length <= elapsed;
}

static void add_event(interpreter *run, unsigned item, js_ia64_where where, uint64_t time) {
    *run->free_event = (event){run->now.events, where, run->region_start + time_within_region(run, time),
                               item == JS_IA64_ITEM_PRIUNAT_IN_MEMORY ? JS_IA64_ITEM_PRIUNAT : item};
    run->now.events = run->free_event++;
}

static JS_IA64_INLINE void move(interpreter *run, const js_ia64_descriptor *descriptor) {
    if (!has_happened(run, descriptor->time))
        return;
    if (descriptor->predicate) {
        run->rule->consulted |= UINT64_C(1) << descriptor->predicate;
        if (!(run->predicates >> descriptor->predicate & 1))
            return;
    }
    add_event(run, (unsigned)__builtin_ctzll(descriptor->items), descriptor->where, descriptor->time);
}

/* Gives the GR after the last one used. */
static unsigned place_items(prologue *plan, js_ia64_items items, js_ia64_where where) {
    plan->placed |= items;
    plan->to_spill_area &= ~items;
    if (where.kind == JS_IA64_TO_SPILL_AREA)
        plan->to_spill_area |= items;
    else
        for (; items; where.value++)
            plan->where[js_ia64_take_item(&items)] = where;
    return (unsigned)where.value;
}

static void time_item(prologue *plan, unsigned item, uint64_t time) {
    plan->timed |= js_ia64_items_of(item);
    plan->time[item] = time;
}

static void lay_out_spill_area(prologue *plan) {
    uint64_t offset = plan->spill_base;
    for (js_ia64_items items = plan->to_spill_area; items;) {
        unsigned highest = 63 - (unsigned)__builtin_clzll(items);
        items ^= js_ia64_items_of(highest);
        offset -= highest >= JS_IA64_ITEM_F2 ? sizeof(js_ia64_float) : sizeof(uint64_t);
        plan->where[highest] = (js_ia64_where){JS_IA64_TO_PSP_OFFSET, offset};
    }
}

static void apply_spill_mask(prologue *plan) {
    js_ia64_items waiting[] = {
        [JS_IA64_SPILL_GR] = plan->placed & item_range(JS_IA64_ITEM_R4, JS_IA64_ITEM_B1),
        [JS_IA64_SPILL_BR] = plan->placed & item_range(JS_IA64_ITEM_B1, JS_IA64_ITEM_F2),
        [JS_IA64_SPILL_FR] = plan->placed & item_range(JS_IA64_ITEM_F2, JS_IA64_ITEM_RP),
    };
    for (uint64_t slot = 0; slot < plan->spill_mask.size * JS_IA64_SLOTS_PER_MASK_BYTE; slot++) {
        js_ia64_items *items = &waiting[js_ia64_spill_at(plan->spill_mask, slot)];
        if (*items)
            time_item(plan, js_ia64_take_item(items), slot);
    }
}

/* An item that has a time but no place goes to the next free GR. */
static bool place_implicit_items(prologue *plan, js_error *error) {
    js_ia64_items items = plan->timed & ~plan->placed;
    if (!items)
        return true;
    plan->next_gr = place_items(plan, items, (js_ia64_where){JS_IA64_TO_REGISTER, plan->next_gr});
    return (items < js_ia64_items_of(JS_IA64_ITEM_PRIUNAT_IN_MEMORY) && plan->next_gr <= JS_IA64_FR) ||
           js_fail(error, JS_CORRUPT, "a prologue says when it saves a register, but not where");
}

static bool finish_prologue(interpreter *run, prologue *plan, js_error *error) {
    if (!place_implicit_items(plan, error))
        return false;
    lay_out_spill_area(plan);
    /* Once a prologue is over, its times matter only if it saves something twice. */
    if (plan->spill_mask.size && (!has_happened(run, UINT64_MAX) || (plan->moved & plan->placed)))
        apply_spill_mask(plan);
    for (js_ia64_items items = plan->placed; items;) {
        unsigned item = js_ia64_take_item(&items);
        uint64_t time = plan->timed >> item & 1 ? plan->time[item] : UINT64_MAX;
        if (has_happened(run, time))
            add_event(run, item, plan->where[item], time);
    }
    return true;
}

static void plan_prologue(interpreter *run, prologue *plan, const js_ia64_descriptor *descriptor) {
    switch (descriptor->statement) {
    case JS_IA64_SAVE_WHERE:
        place_items(plan, descriptor->items, descriptor->where);
        break;
    case JS_IA64_FIXED_FRAME:
        place_items(plan, descriptor->items, descriptor->where);
        time_item(plan, JS_IA64_ITEM_PSP, descriptor->time);
        break;
    case JS_IA64_SAVE_WHEN:
        time_item(plan, (unsigned)__builtin_ctzll(descriptor->items), descriptor->time);
        break;
    case JS_IA64_SPILL_MASK:
        plan->spill_mask = descriptor->mask;
        break;
    case JS_IA64_SPILL_BASE:
        plan->spill_base = descriptor->where.value;
        break;
    case JS_IA64_RETURN_LINK:
        run->rule->return_link = (uint16_t)descriptor->where.value;
        break;
    case JS_IA64_ABI_MARKER:
        run->rule->marker = descriptor->marker;
        break;
    default:
        plan->moved |= descriptor->items;
        move(run, descriptor);
        break;
    }
}

static bool run_prologue(interpreter *run, const js_ia64_descriptor *header, js_error *error) {
    if (run->now.depth == JS_IA64_NESTING_LIMIT)
        return js_fail(error, JS_LIMIT, "prologues are nested more than %d deep", JS_IA64_NESTING_LIMIT);
    run->now.outer = remember_state(run);
    run->now.depth++;

    prologue plan;
    plan.placed = plan.timed = plan.moved = plan.to_spill_area = 0;
    plan.spill_base = SCRATCH_AREA;
    plan.spill_mask = (js_bytes){0};
    plan.next_gr = header->items ? place_items(&plan, header->items, header->where) : FIRST_STACKED;
    while (js_ia64_reader_in_region(&run->reader)) {
        js_ia64_descriptor descriptor = {0};
        if (!read_descriptor(&run->reader, IN_PROLOGUE, &descriptor, error))
            return false;
        plan_prologue(run, &plan, &descriptor);
    }
    return finish_prologue(run, &plan, error);
}

static bool copy_state(interpreter *run, uint64_t label, js_error *error) {
    const state *labelled = js_map_get(&run->workspace->labels, label);
    if (!labelled)
        return js_fail(error, JS_CORRUPT, "a region copies state %" PRIu64 ", which was never labelled",
                       label);
    run->now = *labelled;
    return true;
}

static void end_prologues(interpreter *run, uint64_t all_but_one) {
    for (uint64_t ended = 0; ended <= all_but_one && run->now.outer; ended++)
        run->now = *run->now.outer;
}

static bool run_body(interpreter *run, js_error *error) {
    bool has_epilogue = false, is_over = has_happened(run, UINT64_MAX);
    uint64_t extra_prologues = 0;
    while (js_ia64_reader_in_region(&run->reader)) {
        js_ia64_descriptor descriptor = {0};
        if (!read_descriptor(&run->reader, IN_BODY, &descriptor, error))
            return false;
        if (descriptor.statement == JS_IA64_MOVE) {
            move(run, &descriptor);
        } else if (descriptor.statement == JS_IA64_EPILOGUE) {
            has_epilogue = true;
            extra_prologues = descriptor.count;
            uint64_t slots_left = run->reader.region_length - (run->stop - run->region_start);
            run->sp_restored = !is_over && slots_left <= descriptor.time;
        } else if (descriptor.statement == JS_IA64_COPY_STATE) {
            if (!copy_state(run, descriptor.count, error))
                return false;
        } else if (!is_over) {
            /* No later region is read, so the label is not needed. */
        } else if (!js_map_put(&run->workspace->labels, descriptor.count, remember_state(run))) {
            return js_fail_memory(error);
        }
    }
    if (has_epilogue && is_over)
        end_prologues(run, extra_prologues);
    return true;
}

/* Once sp is restored a signal may overwrite the frame, so the code has reloaded what it saved there. */
static bool is_in_released_frame(js_ia64_where where) {
    return where.kind == JS_IA64_TO_SP_OFFSET ||
           (where.kind == JS_IA64_TO_PSP_OFFSET && (int64_t)where.value < 0);
}

static void collect_rule(const interpreter *run, js_ia64_rule *rule) {
    uint64_t times[JS_IA64_ITEM_COUNT];
    js_ia64_items seen = 0, saved = 0;
    for (const event *each = run->now.events; each; each = each->earlier) {
        js_ia64_items item = js_ia64_items_of(each->item);
        if ((seen & item) && each->time <= times[each->item])
            continue;
        seen |= item;
        times[each->item] = each->time;
        js_ia64_where where = rule->where[each->item] = each->where;
        saved |= item;
        if (where.kind == JS_IA64_TO_REGISTER) {
            if (where.value - FIRST_STACKED >= JS_IA64_FR - FIRST_STACKED)
                rule->uses_static_registers = true;
        } else if (where.kind == JS_IA64_NOT_SAVED || (run->sp_restored && is_in_released_frame(where))) {
            saved ^= item;
        }
    }
    rule->saved = run->sp_restored ? saved & ~js_ia64_items_of(JS_IA64_ITEM_PSP) : saved;
}

/* Leaves `region_start` at the end of the regions if none of them holds the stop. */
static bool run_regions(interpreter *run, bool *found, js_error *error) {
    while (!js_ia64_reader_at_end(&run->reader)) {
        js_ia64_descriptor header = {0};
        if (!read_descriptor(&run->reader, HEADER, &header, error) ||
            !(header.statement == JS_IA64_BODY ? run_body(run, error) : run_prologue(run, &header, error)))
            return false;
        *found = header.count > run->stop - run->region_start;
        if (*found)
            break;
        run->region_start += header.count;
    }
    return true;
}

static bool prepare_workspace(js_ia64_workspace *workspace, size_t size, js_error *error) {
    if (workspace->labels.count)
        js_map_deinit(&workspace->labels);
    return (js_vector_reserve(&workspace->events, size * MOST_EVENTS_PER_BYTE) &&
            js_vector_reserve(&workspace->states, size)) ||
           js_fail_memory(error);
}

bool js_ia64_rule_at(js_ia64_workspace *workspace, js_bytes descriptors, uint64_t time, uint64_t predicates,
                     js_ia64_rule *rule, js_error *error) {
    for (uint64_t stop = time;; stop--) {
        if (!prepare_workspace(workspace, descriptors.size, error))
            return false;
        js_ia64_leaf_rule(rule);
        interpreter run = {.reader.cursor.bytes = descriptors,
                           .workspace = workspace,
                           .free_event = workspace->events.items,
                           .free_state = workspace->states.items,
                           .stop = stop,
                           .predicates = predicates,
                           .rule = rule};
        bool found = false;
        if (!run_regions(&run, &found, error))
            return false;
        if (found) {
            collect_rule(&run, rule);
            return true;
        }
        /* HP's compiler leaves the last bundle's spare slots out, so an earlier slot of it will do. */
        if (stop % SLOTS_PER_BUNDLE == 0)
            return js_fail(error, JS_CORRUPT,
                           "the regions are too short: they cover %" PRIu64
                           " slots, and this is slot %" PRIu64,
                           run.region_start, time);
    }
}
