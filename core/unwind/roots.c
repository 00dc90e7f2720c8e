#include "unwind/roots.h"

#include "format/gc_text.h"
#include "runtime/gc_table.h"

enum { WORD = 8, CONSERVATIVE_FRAME_LIMIT = 16 << 20 };

typedef struct walk {
    js_root_scan *scan;
    bool out_of_memory;
} walk;

static bool keep_frame(void *context, const js_frame *frame) {
    walk *state = context;
    state->out_of_memory = !js_vector_push(&state->scan->frames, *frame);
    return !state->out_of_memory;
}

bool js_root_scan_init(js_root_scan *scan, js_unwinder *unwinder, js_runtime *runtime,
                       const js_thread *thread, js_error *error) {
    *scan = (js_root_scan){.runtime = runtime};
    const js_object_ops *objects = runtime->ops->objects;
    if (!objects)
        return js_fail(error, JS_UNSUPPORTED, "the heap of %s cannot be read", runtime->description);
    walk state = {.scan = scan};
    scan->is_complete = js_unwinder_walk(unwinder, runtime, thread, keep_frame, &state, &scan->end);
    scan->verdicts = js_arena_alloc(&scan->arena, scan->frames.count, sizeof *scan->verdicts);
    if (state.out_of_memory || !scan->verdicts)
        return js_fail_memory(error);
    for (size_t i = 0; i < scan->frames.count; i++) {
        js_frame *frame = &scan->frames.items[i];
        scan->verdicts[i] = (js_scanned_frame){
            .method = frame->kind == JS_FRAME_MANAGED ? frame->method : NULL,
            .pc = frame->pc,
            .sp = frame->sp,
            .registers = &frame->registers,
            .interrupted = frame->interrupted,
            .gc_flags = frame->interrupted ? JS_GC_ACTIVE_FRAME | JS_GC_SCRATCH : 0,
        };
    }
    if (objects->judge_frames)
        objects->judge_frames(runtime, thread, scan->verdicts, scan->frames.count);
    return true;
}

void js_root_scan_deinit(js_root_scan *scan) {
    for (size_t i = 0; i < scan->tables.capacity; i++)
        js_gc_free(scan->tables.slots[i].value);
    js_map_deinit(&scan->tables);
    free(scan->frames.items);
    js_arena_deinit(&scan->arena);
}

/* The state of collecting one frame's roots. */
typedef struct collector {
    js_root_scan *scan;
    js_target *target;
    const js_cpu *cpu;
    const js_frame *frame;
    const js_scanned_frame *verdict;
    const js_variable_table *variables; /* NULL if the method has none */
    JS_VECTOR(js_root) roots;
    js_buffer location; /* of the root being made */
} collector;

static void collector_deinit(collector *state) {
    free(state->roots.items);
    js_buffer_deinit(&state->location);
}

static bool is_present(const collector *state, const js_variable *variable) {
    uint64_t offset = state->frame->place - state->frame->method->code.start;
    return offset >= variable->start && offset < variable->end &&
           js_register_known(&state->frame->registers, variable->base);
}

static uint64_t variable_address(const collector *state, const js_variable *variable) {
    return state->frame->registers.values[variable->base] + variable->offset;
}

/* `number` is a register, or JS_NO_REGISTER for the word at `address`. Of several, a named one is best. */
static const js_variable *variable_at(const collector *state, unsigned number, uint64_t address) {
    const js_variable *found = NULL;
    for (size_t i = 0; state->variables && i < state->variables->count && !(found && found->name); i++) {
        const js_variable *variable = &state->variables->items[i];
        if (is_present(state, variable) &&
            (variable->in_memory ? variable_address(state, variable) == address : variable->base == number))
            found = variable;
    }
    return found;
}

static js_root register_root(const collector *state, unsigned number) {
    if (!js_register_known(&state->frame->registers, number))
        return (js_root){.unknown = "the register was not saved"};
    return (js_root){.value = state->frame->registers.values[number],
                     .variable = variable_at(state, number, 0)};
}

static js_root stack_root(const collector *state, uint64_t address) {
    js_root root = {.address = address, .variable = variable_at(state, JS_NO_REGISTER, address)};
    if (!js_target_read_u64(state->target, address, &root.value, NULL))
        root.unknown = "the stack cannot be read";
    return root;
}

static bool describe(collector *state, js_root *root, bool interior, js_error *error) {
    js_root_scan *scan = state->scan;
    if (root->unknown || !root->value)
        return true;
    if (!scan->runtime->ops->objects->describe(scan->runtime, root->value, interior, &scan->arena,
                                               &root->object, error))
        return false;
    root->points_into_stack = root->object.verdict == JS_OBJECT_OUTSIDE && root->value >= state->frame->sp &&
                              root->value < scan->frames.items[scan->frames.count - 1].sp;
    return true;
}

/* Takes the root's location from the collector. */
static bool add_root(collector *state, js_root root, js_error *error) {
    root.location = js_arena_string(&state->scan->arena, js_buffer_text(&state->location));
    js_buffer_truncate(&state->location, 0);
    return (root.location && !state->location.failed && js_vector_push(&state->roots, root)) ||
           js_fail_memory(error);
}

/* Adds a word that nothing says is a reference, if it points into an object. `base` is a register. */
static bool add_if_object(collector *state, unsigned base, bool in_memory, int64_t offset, js_error *error) {
    js_root root = in_memory ? stack_root(state, state->frame->registers.values[base] + offset)
                             : register_root(state, base);
    if (root.unknown || !root.value)
        return true;
    if (!describe(state, &root, true, error))
        return false;
    if (root.object.verdict != JS_OBJECT_VALID)
        return true;
    root.flags = root.value == root.object.start ? 0 : JS_GC_INTERIOR;
    const char *name = state->cpu->register_names[base];
    if (in_memory)
        js_buffer_printf(&state->location, "[%s%c0x%llx]", name, offset < 0 ? '-' : '+', llabs(offset));
    else
        js_buffer_put(&state->location, name);
    return add_root(state, root, error);
}

static bool take_list(collector *state, size_t first, js_root_list *list, js_error *error) {
    list->count = state->roots.count - first;
    if (list->count)
        list->items =
            js_arena_copy(&state->scan->arena, state->roots.items + first, list->count, sizeof(js_root));
    return !list->count || list->items || js_fail_memory(error);
}

static bool scan_conservatively(collector *state, js_frame_roots *found, js_error *error) {
    const js_frame *frame = state->frame;
    found->position = JS_AT_CONSERVATIVE;
    uint64_t size = frame->cfa - frame->sp;
    if (size > CONSERVATIVE_FRAME_LIMIT)
        return js_fail(error, JS_NOT_FOUND, "the frame's extent is not known");
    for (unsigned number = 0; number < state->cpu->register_count; number++)
        if (!add_if_object(state, number, false, 0, error))
            return false;
    for (int64_t offset = 0; offset + WORD <= (int64_t)size; offset += WORD)
        if (!add_if_object(state, state->cpu->sp, true, offset, error))
            return false;
    return take_list(state, 0, &found->roots, error);
}

static const js_gc_info *table_of(js_root_scan *scan, js_method *method, js_error *error) {
    js_gc_info *info = js_map_get(&scan->tables, method->code.start);
    if (info)
        return info;
    info = js_method_decode_gc(method, error);
    if (!info || js_map_put(&scan->tables, method->code.start, info))
        return info;
    js_gc_free(info);
    (void)js_fail_memory(error);
    return NULL;
}

/* A base that is not known is 0. */
static js_gc_bases bases_of(const js_frame *frame, const js_gc_info *info) {
    unsigned frame_register = js_gc_dwarf_register(info->arch, info->header.frame_register);
    js_gc_bases bases = {{[JS_GC_CALLER_SP] = frame->cfa, [JS_GC_SP] = frame->sp}};
    if (js_register_known(&frame->registers, frame_register))
        bases.values[JS_GC_FRAME] = frame->registers.values[frame_register];
    return bases;
}

static js_root slot_root(const collector *state, const js_gc_info *info, const js_gc_slot *slot,
                         js_frame_position position) {
    if (position == JS_AT_PROLOG)
        return (js_root){.unknown = "not set up yet"};
    if (position == JS_AT_EPILOG)
        return (js_root){.unknown = "already released"};
    if (slot->base == JS_GC_REGISTER)
        return register_root(state, js_gc_dwarf_register(info->arch, slot->number));
    uint64_t base = bases_of(state->frame, info).values[slot->base];
    return base ? stack_root(state, base + slot->offset) : (js_root){.unknown = "its base is not known"};
}

/* An interior pointer may lead anywhere outside the heap, and the collector then ignores it. */
static bool is_bad(const js_root *root) {
    if (root->unknown || !root->value)
        return false;
    js_object_verdict verdict = root->object.verdict;
    return verdict == JS_OBJECT_INVALID || (verdict == JS_OBJECT_OUTSIDE && !(root->flags & JS_GC_INTERIOR));
}

/* Why a slot that leads to no object need not be a fault, or NULL. */
static const char *excuse(const collector *state, const js_gc_info *info, const js_gc_slot *slot,
                          js_frame_position position) {
    if (slot->base == JS_GC_REGISTER &&
        state->verdict->doubtful >> js_gc_dwarf_register(info->arch, slot->number) & 1)
        return "native code may have the real value elsewhere";
    if (state->verdict->is_unwinding)
        return "an exception may be leaving this frame";
    if ((position == JS_AT_GAP || position == JS_AT_UNTRACKED_CODE) && state->frame->interrupted &&
        !state->frame->method->lines.prolog_end && !info->range_count)
        return "this may still be the prolog, which clears the slot";
    return NULL;
}

static bool add_slots(collector *state, const js_gc_info *info, const uint64_t *live,
                      js_frame_position position, js_error *error) {
    /* Untracked slots are worth knowing of even where the collector cannot look. */
    bool with_untracked =
        !js_position_is_defined(position) && !(state->verdict->gc_flags & JS_GC_NO_UNTRACKED);
    for (uint32_t index = 0; index < info->slot_count; index++) {
        const js_gc_slot *slot = &info->slots[index];
        if (!js_gc_set_has(live, index) && !(with_untracked && index >= info->tracked_count))
            continue;
        js_root root = slot_root(state, info, slot, position);
        root.flags = slot->flags;
        if (!describe(state, &root, slot->flags & JS_GC_INTERIOR, error))
            return false;
        const char *reason = is_bad(&root) ? excuse(state, info, slot, position) : NULL;
        if (reason)
            root.object = (js_object){.verdict = JS_OBJECT_UNKNOWN, .reason = reason};
        root.is_bad = is_bad(&root);
        js_gc_put_slot(&state->location, info, index);
        if (!add_root(state, root, error))
            return false;
    }
    return true;
}

static bool add_variables(collector *state, js_error *error) {
    for (size_t i = 0; state->variables && i < state->variables->count; i++) {
        const js_variable *variable = &state->variables->items[i];
        if (!is_present(state, variable))
            continue;
        const js_variable *shown = variable->in_memory
                                       ? variable_at(state, JS_NO_REGISTER, variable_address(state, variable))
                                       : variable_at(state, variable->base, 0);
        bool is_new = true;
        for (size_t j = 0; is_new && j < state->roots.count; j++)
            is_new = state->roots.items[j].variable != shown;
        if (is_new && !add_if_object(state, variable->base, variable->in_memory, variable->offset, error))
            return false;
    }
    return true;
}

static bool scan_precisely(collector *state, size_t index, js_frame_roots *found, js_error *error) {
    const js_frame *frame = state->frame;
    const js_gc_info *info = table_of(state->scan, frame->method, error);
    if (!info)
        return false;
    JS_AUTO_FREE uint64_t *live = calloc(info->set_words, sizeof *live);
    if (!live)
        return js_fail_memory(error);
    js_gc_bases bases = bases_of(frame, info);
    js_gc_query query = {
        .offset = frame->pc - frame->method->code.start,
        .flags = state->verdict->gc_flags,
        .bases = bases.values[JS_GC_FRAME] && bases.values[JS_GC_CALLER_SP] ? &bases : NULL,
    };
    js_gc_position stored;
    if (!js_gc_live_slots(info, &query, live, &stored, error))
        return false;
    js_root_scan_locate(state->scan, index, info, &query, stored, found);
    found->dead = state->verdict->dead;
    if (found->dead)
        return true;
    if (!add_slots(state, info, live, found->position, error) || !take_list(state, 0, &found->roots, error))
        return false;
    return js_position_is_defined(found->position) ||
           (add_variables(state, error) && take_list(state, found->roots.count, &found->variables, error));
}

bool js_root_scan_frame(js_root_scan *scan, size_t index, js_frame_roots *found, js_error *error) {
    *found = (js_frame_roots){.previous_defined = JS_NO_OFFSET, .next_defined = JS_NO_OFFSET};
    const js_frame *frame = &scan->frames.items[index];
    JS_CLEANUP(collector_deinit)
    collector state = {
        .scan = scan,
        .target = scan->runtime->target,
        .cpu = js_target_cpu(scan->runtime->target),
        .frame = frame,
        .verdict = &scan->verdicts[index],
        .variables = js_method_variables(frame->method, NULL),
    };
    if (scan->runtime->ops->objects->conservative)
        return scan_conservatively(&state, found, error);
    return scan_precisely(&state, index, found, error);
}
