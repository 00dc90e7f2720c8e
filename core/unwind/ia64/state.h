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

enum { JS_IA64_SWITCH_LIMIT = 1024, JS_IA64_RULE_BUCKETS = 4096, JS_IA64_REGISTER_FILE = 128 };

/* A frame reaches at most this many groups from the one that it starts in. */
enum { JS_IA64_GROUPS_AROUND = 2 };

/* A place is a js_ia64_location_kind with these flags. */
enum {
    JS_IA64_KIND_BITS = 7,
    JS_IA64_HOLDS_FLOAT = 8, /* an FR or its spill image, whichever register it now stands for */
    JS_IA64_NAT_SET = 16,
    JS_IA64_NAT_LOST = 32,
    JS_IA64_EPILOG_FIELD = 64, /* the value is that field of a saved ar.pfs */
    JS_IA64_STORE_SHIFT = 7,   /* above the flags, which of the backing stores has it, and so its NaT bit */
};

/* The value of a computed place is in `at`. Two whole words are quick to make and to copy. */
typedef struct js_ia64_place {
    uint64_t at, form;
} js_ia64_place;

static inline js_ia64_location_kind js_ia64_kind_of(js_ia64_place place) {
    return (js_ia64_location_kind)(place.form & JS_IA64_KIND_BITS);
}

/* A backing store. Its registers from `stored_end` up were still in the processor when a frame switched
 * away, so they are `shift` registers further on, in the store that the walk came from. */
typedef struct js_ia64_store {
    uint64_t stored_end, shift;
    js_ia64_place rnat;
} js_ia64_store;

typedef struct js_ia64_known_rule {
    const struct js_ia64_known_rule *older; /* in the same bucket */
    uint64_t ip, predicates;
    js_ia64_entry entry;
    js_ia64_rule rule;
} js_ia64_known_rule;

struct js_ia64_unwinder {
    js_ia64_frame frame;
    const js_ia64_known_rule *rule; /* of this frame, once it has been found */
    uint64_t group;                 /* where bsp's group of the backing store begins */
    const int16_t *offsets;         /* from there to r32; the next leads to r33, and so on both ways */
    unsigned plain_stacked;         /* how many stacked registers simply follow bsp */
    js_ia64_place places[JS_IA64_REGISTER_COUNT]; /* but for the stacked registers */
    js_ia64_float innermost[JS_IA64_REGISTER_COUNT];

    int16_t store_offsets[JS_IA64_GROUPS_AROUND * 2 * JS_IA64_GROUP_REGISTERS + JS_IA64_GROUP_REGISTERS];

    size_t switch_count;
    js_ia64_store stores[JS_IA64_SWITCH_LIMIT + 1];

    /* A hash of each frame so far. They move to the set when a step could have closed a cycle. */
    JS_VECTOR(uint64_t) trail;
    js_map visited;

    bool caches_rules;
    const js_ia64_known_rule *buckets[JS_IA64_RULE_BUCKETS];
    js_arena rule_memory;
    size_t rule_count;
    js_ia64_known_rule decoded;
    js_ia64_workspace workspace;
    js_buffer descriptors;

    js_ia64_memory memory;
};

static inline js_ia64_place js_ia64_computed(uint64_t value) {
    return (js_ia64_place){value, JS_IA64_COMPUTED};
}

static inline js_ia64_place js_ia64_in_memory(uint64_t address) {
    return (js_ia64_place){address, JS_IA64_IN_MEMORY};
}

static inline void js_ia64_enter_frame(js_ia64_unwinder *unwinder, js_ia64_frame frame) {
    bool is_plain = !(js_ia64_gr_rotation(frame.cfm) | unwinder->switch_count);
    unwinder->frame = frame;
    unwinder->group = frame.bsp - frame.bsp % JS_IA64_GROUP_SIZE;
    unwinder->offsets = unwinder->store_offsets + JS_IA64_GROUPS_AROUND * JS_IA64_GROUP_REGISTERS +
                        js_ia64_word_in_group(frame.bsp);
    unwinder->plain_stacked = is_plain ? js_ia64_stacked_count(&frame) : 0;
    unwinder->rule = NULL;
}

/* Allows for rotation and for switches of the backing store. */
js_ia64_place js_ia64_place_of_any(const js_ia64_unwinder *unwinder, unsigned number);

static inline js_ia64_place js_ia64_place_of(const js_ia64_unwinder *unwinder, unsigned number) {
    unsigned index = number - JS_IA64_FIRST_STACKED;
    if (index < unwinder->plain_stacked)
        return (js_ia64_place){unwinder->group + unwinder->offsets[index], JS_IA64_IN_BACKING_STORE};
    return js_ia64_place_of_any(unwinder, number);
}

/* An FR stands for the integer in its significand. */
bool js_ia64_read_any_place(js_ia64_unwinder *unwinder, js_ia64_place place, uint64_t *value,
                            js_error *error);

static JS_IA64_INLINE bool js_ia64_read_place(js_ia64_unwinder *unwinder, js_ia64_place place,
                                              uint64_t *value, js_error *error) {
    if (place.form == JS_IA64_IN_BACKING_STORE)
        return js_ia64_memory_word(&unwinder->memory, JS_IA64_BACKING_STORE, place.at, value, error);
    if (place.form == JS_IA64_IN_MEMORY)
        return js_ia64_memory_word(&unwinder->memory, JS_IA64_MEMORY_STACK, place.at, value, error);
    /* A copy, so that the caller's variable can stay in a register. */
    uint64_t copy = 0;
    bool is_known = js_ia64_read_any_place(unwinder, place, &copy, error);
    *value = copy;
    return is_known;
}

/* The flag for a GR whose NaT is bit `bit` of the word at `collection`. */
static JS_IA64_INLINE uint64_t js_ia64_nat_flag(js_ia64_unwinder *unwinder, js_ia64_place collection,
                                                unsigned bit) {
    uint64_t bits;
    if (!js_ia64_read_place(unwinder, collection, &bits, NULL))
        return JS_IA64_NAT_LOST;
    return (bits >> bit & 1) * JS_IA64_NAT_SET;
}

static inline const js_ia64_known_rule **js_ia64_rule_bucket(js_ia64_unwinder *unwinder) {
    return &unwinder->buckets[unwinder->frame.ip / JS_IA64_BUNDLE_SIZE % JS_IA64_RULE_BUCKETS];
}

bool js_ia64_find_any_rule(js_ia64_unwinder *unwinder, js_error *error);

/* Sets `rule`. */
static JS_IA64_INLINE bool js_ia64_find_rule(js_ia64_unwinder *unwinder, js_error *error) {
    const js_ia64_known_rule *newest = *js_ia64_rule_bucket(unwinder);
    if (!newest || newest->ip != unwinder->frame.ip || newest->rule.consulted)
        return unwinder->rule || js_ia64_find_any_rule(unwinder, error);
    unwinder->rule = newest;
    return true;
}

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
