/* Listing the heap's regions, or segments, through the table that the collector publishes for debuggers
 * (GcDacVars). Its layout is versioned apart from the runtime's, and is the same from .NET 8 to 11. */
#include "runtime/clr_heap.h"
#include "support/chain.h"

enum {
    WORD = 8,
    VARS_MAJOR_VERSION = 0,
    VARS_GENERATION_SIZE = 1 * WORD,
    VARS_GENERATION_COUNT = 2 * WORD,
    /* Each of the rest is the address of a variable. */
    VARS_GENERATIONS = 6 * WORD,
    VARS_OLDEST_GENERATION = 7 * WORD,
    VARS_EPHEMERAL_REGION = 10 * WORD,
    VARS_ALLOCATED = 15 * WORD,
    VARS_HEAP_COUNT = 22 * WORD,
    VARS_HEAPS = 23 * WORD,
    VARS_CHANGING = 24 * WORD,
    VARS_HEAP_OFFSETS = 30 * WORD,

    /* Indices into the offsets of a server heap's fields. */
    HEAP_ALLOCATED = 0,
    HEAP_EPHEMERAL_REGION = 1,
    HEAP_GENERATIONS = 18,

    GENERATION_FIRST_REGION = 56,
    REGION_ALLOCATED = 0,
    REGION_END = 16,
    REGION_START = 32,
    REGION_FLAGS = 40,
    REGION_NEXT = 48,
    REGION_IS_FROZEN = 1,

    KNOWN_MAJOR_VERSION = 2,
    GENERATION_COUNT = 5,
    OLDEST_GENERATION = 2,
    HEAP_LIMIT = 4096,
};

static uint64_t read_variable(js_peek *peek, uint64_t pointer, size_t size) {
    return js_peek_integer(peek, js_peek_u64(peek, pointer), size);
}

bool js_clr_heap_has_tables(js_target *target, uint64_t address) {
    js_peek peek = {.target = target};
    return js_peek_u8(&peek, address + VARS_MAJOR_VERSION) == KNOWN_MAJOR_VERSION &&
           js_peek_u64(&peek, address + VARS_GENERATION_COUNT) == GENERATION_COUNT &&
           read_variable(&peek, address + VARS_OLDEST_GENERATION, sizeof(uint32_t)) == OLDEST_GENERATION;
}

typedef struct lister {
    js_clr_heap *heap;
    js_peek peek;
    uint64_t generation_size;
    uint64_t lowest, highest; /* of the regions that are not frozen */
    bool has_segments;        /* which generations share, unlike regions */
    bool out_of_memory;
} lister;

/* The region in which the youngest objects are made keeps its end elsewhere. */
static void list_heap(lister *state, uint64_t generations, uint64_t ephemeral, uint64_t ephemeral_allocated) {
    js_peek *peek = &state->peek;
    bool has_ephemeral = false;
    for (uint64_t i = 0; i < GENERATION_COUNT; i++) {
        uint64_t next = js_peek_u64(peek, generations + i * state->generation_size + GENERATION_FIRST_REGION);
        for (js_chain chain = {0}; next; next = js_peek_u64(peek, next + REGION_NEXT)) {
            if (next == ephemeral && has_ephemeral) {
                state->has_segments = true;
                break;
            }
            has_ephemeral |= next == ephemeral;
            js_clr_region region = {
                .start = js_peek_u64(peek, next + REGION_START),
                .allocated =
                    next == ephemeral ? ephemeral_allocated : js_peek_u64(peek, next + REGION_ALLOCATED),
                .end = js_peek_u64(peek, next + REGION_END),
            };
            region.walked = region.start;
            if (region.start > region.allocated || region.allocated > region.end ||
                js_chain_repeats(&chain, next)) {
                state->heap->obstacle = "the list of the heap's regions is corrupt";
                return;
            }
            if (!(js_peek_u64(peek, next + REGION_FLAGS) & REGION_IS_FROZEN)) {
                state->lowest = JS_MIN(state->lowest, region.start);
                state->highest = JS_MAX(state->highest, region.end);
            }
            if (!js_vector_push(&state->heap->regions, region)) {
                state->out_of_memory = true;
                return;
            }
        }
    }
}

static void list_server_heaps(lister *state, uint64_t vars) {
    js_peek *peek = &state->peek;
    uint64_t count = read_variable(peek, vars + VARS_HEAP_COUNT, sizeof(uint32_t));
    uint64_t heaps = read_variable(peek, vars + VARS_HEAPS, WORD);
    uint64_t offsets = js_peek_u64(peek, vars + VARS_HEAP_OFFSETS);
    uint32_t generations = js_peek_u32(peek, offsets + HEAP_GENERATIONS * sizeof(uint32_t));
    uint32_t ephemeral = js_peek_u32(peek, offsets + HEAP_EPHEMERAL_REGION * sizeof(uint32_t));
    uint32_t allocated = js_peek_u32(peek, offsets + HEAP_ALLOCATED * sizeof(uint32_t));
    for (uint64_t i = 0; i < JS_MIN(count, HEAP_LIMIT) && !state->heap->obstacle; i++) {
        uint64_t heap = js_peek_u64(peek, heaps + i * WORD);
        list_heap(state, heap + generations, js_peek_u64(peek, heap + ephemeral),
                  js_peek_u64(peek, heap + allocated));
    }
}

static int compare_regions(const void *a, const void *b) {
    return JS_COMPARE(((const js_clr_region *)a)->start, ((const js_clr_region *)b)->start);
}

void js_clr_heap_deinit(js_clr_heap *heap) {
    for (size_t i = 0; i < heap->regions.count; i++)
        free(heap->regions.items[i].objects.items);
    free(heap->regions.items);
    js_map_deinit(&heap->shapes);
    js_arena_deinit(&heap->arena);
    *heap = (js_clr_heap){0};
}

bool js_clr_heap_refresh(js_clr_heap *heap, js_runtime *runtime, const js_clr_heap_ops *ops,
                         js_error *error) {
    js_target *target = runtime->target;
    if (heap->target && heap->epoch == js_target_epoch(target))
        return true;
    js_clr_heap_deinit(heap);
    *heap = (js_clr_heap){.ops = ops, .runtime = runtime, .target = target, .epoch = js_target_epoch(target)};
    uint64_t vars = ops->find_tables(runtime);
    if (!vars) {
        heap->obstacle = "the collector's tables were not found";
        return true;
    }

    lister state = {.heap = heap, .peek = {.target = target}, .lowest = UINT64_MAX};
    js_peek *peek = &state.peek;
    state.generation_size = js_peek_u64(peek, vars + VARS_GENERATION_SIZE);
    heap->is_collecting = read_variable(peek, vars + VARS_CHANGING, sizeof(uint32_t)) != 0;
    uint64_t generations = js_peek_u64(peek, vars + VARS_GENERATIONS);
    if (generations)
        list_heap(&state, generations, read_variable(peek, vars + VARS_EPHEMERAL_REGION, WORD),
                  read_variable(peek, vars + VARS_ALLOCATED, WORD));
    else
        list_server_heaps(&state, vars);
    if (state.out_of_memory) {
        js_clr_heap_deinit(heap);
        return js_fail_memory(error);
    }
    if (heap->is_collecting)
        heap->obstacle = "a collection is in progress";
    else if (peek->failed)
        heap->obstacle = "the list of the heap's regions cannot be read";
    js_vector_sort(&heap->regions, compare_regions);
    if (!state.has_segments && ops->find_reservation)
        ops->find_reservation(runtime, state.lowest, state.highest, &heap->reserved_start,
                              &heap->reserved_end);
    return true;
}
