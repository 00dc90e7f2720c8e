/* The inside of an unwinder, shared by the files of this folder.
 *
 * A step reads only the return address, the frame marker and what leads to them. For every other register
 * it just moves the note of where the value is, which a query follows later. */
#ifndef JS_UNWIND_IA64_STATE_H
#define JS_UNWIND_IA64_STATE_H

#include "format/ia64_rule.h"
#include "support/arena.h"
#include "unwind/ia64/register_stack.h"
#include "unwind/ia64/table.h"

enum { JS_IA64_SWITCH_LIMIT = 1024, JS_IA64_REGISTER_FILE = 128 };

/* Where a value is, and the word that has its NaT bit. The kinds are js_ia64_location_kind; the value of
 * a computed one is in `at`. */
typedef struct js_ia64_place {
    uint64_t at, nat_at;
    uint8_t kind, nat_kind, nat_bit;
    bool is_float; /* the place is an FR or its spill image, whichever register it now stands for */
} js_ia64_place;

/* A backing store. Its registers from `stored_end` up were still in the processor when a frame switched
 * away, so they are `shift` registers further on, in the store that the walk came from. */
typedef struct js_ia64_store {
    uint64_t stored_end, shift;
    js_ia64_place rnat;
} js_ia64_store;

typedef struct js_ia64_known_rule {
    const struct js_ia64_known_rule *other; /* for the same ip and other predicates */
    uint64_t predicates;
    js_ia64_entry entry;
    js_ia64_rule rule;
} js_ia64_known_rule;

struct js_ia64_unwinder {
    js_ia64_frame frame;
    const js_ia64_known_rule *rule; /* of this frame, once it has been found */
    bool ec_is_in_pfs;
    js_ia64_place places[JS_IA64_REGISTER_COUNT]; /* but for the stacked registers */
    js_ia64_float innermost[JS_IA64_REGISTER_COUNT];

    size_t switch_count;
    js_ia64_store stores[JS_IA64_SWITCH_LIMIT + 1];

    /* A hash of each frame so far. They move to the set when a step could have closed a cycle. */
    JS_VECTOR(uint64_t) trail;
    js_map visited;

    bool caches_rules;
    js_map rules;
    js_arena rule_memory;
    size_t rule_count;
    js_ia64_known_rule decoded;
    js_ia64_workspace workspace;
    js_buffer descriptors;

    js_ia64_memory memory;
};

static inline js_ia64_place js_ia64_computed(uint64_t value) {
    return (js_ia64_place){.kind = JS_IA64_COMPUTED, .at = value, .nat_kind = JS_IA64_COMPUTED};
}

static inline js_ia64_place js_ia64_in_memory(uint64_t address) {
    return (js_ia64_place){.kind = JS_IA64_IN_MEMORY, .at = address, .nat_kind = JS_IA64_COMPUTED};
}

/* r(32 + index) of the current frame. */
static inline js_ia64_place js_ia64_stacked_place(const js_ia64_unwinder *unwinder, unsigned index) {
    const js_ia64_frame *frame = &unwinder->frame;
    if (index >= js_ia64_stacked_count(frame))
        return (js_ia64_place){0};
    unsigned rotating = js_ia64_rotating_count(frame->cfm);
    if (index < rotating)
        index = (index + js_ia64_gr_rotation(frame->cfm)) % rotating;
    uint64_t address = js_ia64_store_above(frame->bsp, index);
    const js_ia64_store *store = &unwinder->stores[unwinder->switch_count];
    for (; address >= store->stored_end && store != unwinder->stores; store--)
        address = js_ia64_store_address(js_ia64_store_index(address) + store->shift);
    uint64_t nat_word = address | JS_IA64_NAT_WORD;
    bool is_stored = nat_word < store->stored_end;
    return (js_ia64_place){.kind = JS_IA64_IN_BACKING_STORE,
                           .at = address,
                           .nat_kind = is_stored ? JS_IA64_IN_BACKING_STORE : store->rnat.kind,
                           .nat_at = is_stored ? nat_word : store->rnat.at,
                           .nat_bit = (uint8_t)js_ia64_word_in_group(address)};
}

static inline js_ia64_place js_ia64_place_of(const js_ia64_unwinder *unwinder, unsigned number) {
    unsigned index = number % JS_IA64_REGISTER_FILE - JS_IA64_FIRST_STACKED;
    if (index >= JS_IA64_STACKED_COUNT)
        return unwinder->places[number];
    if (number < JS_IA64_FR)
        return js_ia64_stacked_place(unwinder, index);
    index = (index + js_ia64_fr_rotation(unwinder->frame.cfm)) % JS_IA64_STACKED_COUNT;
    return unwinder->places[JS_IA64_FR + JS_IA64_FIRST_STACKED + index];
}

/* An FR stands for the integer in its significand. */
static inline bool js_ia64_read_place(js_ia64_unwinder *unwinder, const js_ia64_place *place, uint64_t *value,
                                      js_error *error) {
    if (place->kind >= JS_IA64_IN_MEMORY) {
        bool is_second_word = place->is_float && unwinder->memory.host.big_endian;
        return js_ia64_memory_word(&unwinder->memory, place->at + (is_second_word ? sizeof *value : 0), value,
                                   error);
    }
    if (place->kind == JS_IA64_LOST)
        return js_fail(error, JS_NOT_FOUND, "its value was not saved");
    *value = place->kind == JS_IA64_COMPUTED ? place->at : unwinder->innermost[place->at].significand;
    return true;
}

/* Sets `rule`. */
bool js_ia64_find_rule(js_ia64_unwinder *unwinder, js_error *error);

/* What Linux stored of the code that a signal interrupted, beyond what the trampoline's table says. */
typedef struct js_ia64_signal_context {
    uint64_t address, flags;
    uint64_t new_store; /* where the trampoline moves the registers that were not yet stored, or 0 */
    js_ia64_place rnat;
} js_ia64_signal_context;

static inline bool js_ia64_is_linux_signal(js_ia64_abi marker) {
    enum { SVR4 = 0, LINUX = 3 }; /* old kernels used the first */
    return marker.context == 's' && (marker.abi == LINUX || marker.abi == SVR4);
}

/* The current frame must be the trampoline's. */
bool js_ia64_read_signal_context(js_ia64_unwinder *unwinder, js_ia64_signal_context *context,
                                 js_error *error);
void js_ia64_place_scratch_registers(js_ia64_unwinder *unwinder, const js_ia64_signal_context *context);

#endif
