#include "command/asmdiff/sides.h"

#include "diff/pairing.h"
#include "support/file.h"
#include "support/numbers.h"

#include <strings.h>
#include <sys/stat.h>

enum { LISTED_CANDIDATES = 3 };

static const char target_label[] = "the target";

void js_sides_deinit(js_sides *sides) {
    for (unsigned side = 0; side < JS_SIDES; side++) {
        js_recording_deinit(&sides->recordings[side]);
        js_image_close(sides->images[side]);
    }
    for (size_t i = 0; i < sides->reruns.count; i++)
        js_snapshot_deinit(&sides->reruns.items[i]);
    free(sides->reruns.items);
}

static bool record(js_recording *recording, js_runtime *runtime, js_method *const *methods, size_t count,
                   js_error *error) {
    if (!js_recording_begin(recording, runtime, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!js_recording_add(recording, methods[i], error))
            return false;
    return true;
}

/* Naming a whole image takes far longer than comparing it, so only what may be wanted is recorded. */
static bool record_image(js_recording *recording, js_runtime *image, const char *method, js_error *error) {
    if (!method)
        return js_recording_begin(recording, image, error) && js_recording_add_all(recording, true, error);
    JS_AUTO_FREE js_methods all = {0};
    if (!js_runtime_methods(image, true, &all, error))
        return false;
    bool by_address = js_parse_hex(method, &(uint64_t){0});
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (by_address || js_body_matches(&(js_body){.identity = *js_method_identity(all.items[i])}, method))
            all.items[count++] = all.items[i];
    return record(recording, image, all.items, count, error);
}

static bool open_file(js_sides *sides, unsigned side, const char *path, const char *method, js_diff *diff,
                      js_error *error) {
    js_recording *recording = &sides->recordings[side];
    diff->labels[side] = path;
    JS_CLEANUP(js_file_unmap) js_bytes file = {0};
    if (!js_file_map(path, &file, error))
        return false;
    if (js_snapshot_has_magic(file))
        return js_snapshot_decode(file, &recording->snapshot, error) || js_fail_within(error, "%s", path);
    if (!js_is_image_file(path))
        return js_fail(error, JS_UNSUPPORTED,
                       "%s is neither a jitscope snapshot nor a ReadyToRun or NativeAOT image", path);
    js_image *image = sides->images[side] = js_image_open(path, error);
    if (!image || !record_image(recording, image->runtime, method, error))
        return false;
    const char *note;
    for (size_t i = 0; (note = js_target_note_at(image->target, i)); i++)
        if (!js_snapshot_add_fact(&recording->snapshot, JS_FACT_CAUTION, note, error))
            return false;
    return true;
}

static bool same_method(js_method *a, js_method *b) {
    const js_identity *x = js_method_identity(a), *y = js_method_identity(b);
    return strcmp(x->name, y->name) == 0 &&
           strcmp(x->signature ? x->signature : "", y->signature ? y->signature : "") == 0;
}

static void describe_candidates(const js_methods *methods, js_buffer *text) {
    for (size_t i = 0; i < JS_MIN(methods->count, LISTED_CANDIDATES); i++) {
        const js_identity *identity = js_method_identity(methods->items[i]);
        js_buffer_printf(text, "%s0x%" PRIx64 " %.80s%.30s [%s]", i ? ", " : "",
                         methods->items[i]->code.start, identity->name,
                         identity->signature ? identity->signature : "",
                         identity->tier ? identity->tier : "no tier");
    }
    js_buffer_put(text, methods->count > LISTED_CANDIDATES ? " and more" : "");
}

static unsigned rank_of(js_method *method) {
    return js_tier_rank(js_method_identity(method)->tier);
}

static bool find_selected(js_invocation *invocation, js_method **found, js_error *error) {
    js_frame frame;
    if (!invocation->in_debugger)
        return js_fail(error, JS_USAGE, "give a snapshot or a METHOD to compare");
    if (!js_invocation_frame(invocation, &frame, error))
        return false;
    *found = frame.method;
    return frame.kind == JS_FRAME_MANAGED ||
           js_fail(error, JS_NOT_FOUND,
                   "the selected frame is not managed code; select one that is, or name a method");
}

/* The best tier of the one method that `name` means, or the selected frame's body for NULL. */
static bool find_one(js_invocation *invocation, js_runtime *runtime, const char *name, js_method **found,
                     js_error *error) {
    if (!name)
        return find_selected(invocation, found, error);
    JS_AUTO_FREE js_methods methods = {0};
    if (!js_runtime_match(runtime, name, &methods, error))
        return false;
    *found = methods.items[0];
    for (size_t i = 1; i < methods.count; i++) {
        if (!same_method(*found, methods.items[i])) {
            JS_AUTO_BUFFER text = {0};
            describe_candidates(&methods, &text);
            return js_fail(error, JS_USAGE, "'%s' matches several methods; give the address of one: %s", name,
                           js_buffer_text(&text));
        }
        if (rank_of(methods.items[i]) >= rank_of(*found))
            *found = methods.items[i];
    }
    return true;
}

/* "tier1" means "Tier-1". */
static bool is_tier(js_method *method, const char *wanted) {
    const char *tier = js_method_identity(method)->tier;
    for (tier = tier ? tier : "";; tier++, wanted++) {
        tier += strspn(tier, "- ");
        wanted += strspn(wanted, "- ");
        if (!*tier || !*wanted || strncasecmp(tier, wanted, 1) != 0)
            return !*tier && !*wanted;
    }
}

/* Of the method's other bodies, the one of that tier, or else the one whose tier is farthest from its own. */
static bool find_other_tier(js_runtime *runtime, js_method *method, const char *tier, js_method **found,
                            js_error *error) {
    JS_AUTO_FREE js_methods all = {0};
    if (!js_runtime_methods(runtime, true, &all, error))
        return false;
    size_t count = 0;
    int distance = -1;
    for (size_t i = 0; i < all.count; i++) {
        js_method *other = all.items[i];
        if (other->code.is_stub || !same_method(method, other))
            continue;
        all.items[count++] = other;
        int apart = abs((int)rank_of(other) - (int)rank_of(method));
        if (other != method && apart >= distance && (!tier || is_tier(other, tier))) {
            *found = other;
            distance = apart;
        }
    }
    if (distance >= 0)
        return true;
    all.count = count;
    JS_AUTO_BUFFER text = {0};
    describe_candidates(&all, &text);
    return js_fail(error, JS_NOT_FOUND, "the method has no other body%s%s; it has %s",
                   tier ? " of tier " : "", tier ? tier : "", js_buffer_text(&text));
}

static bool open_two_methods(js_sides *sides, js_invocation *invocation, js_runtime *runtime,
                             const char *tier, js_diff *diff, js_error *error) {
    const char *const *names = invocation->operands;
    js_method *methods[JS_SIDES];
    if (!find_one(invocation, runtime, invocation->operand_count ? names[0] : NULL, &methods[JS_SIDE_A],
                  error))
        return false;
    if (invocation->operand_count == JS_SIDES) {
        if (!find_one(invocation, runtime, names[1], &methods[JS_SIDE_B], error))
            return false;
    } else {
        js_method *own = methods[JS_SIDE_A], *other = NULL;
        if (!find_other_tier(runtime, own, tier, &other, error))
            return false;
        bool is_better = rank_of(own) >= rank_of(other);
        methods[JS_SIDE_A] = is_better ? other : own;
        methods[JS_SIDE_B] = is_better ? own : other;
    }
    sides->names_methods = diff->pair_in_order = true;
    for (unsigned side = 0; side < JS_SIDES; side++) {
        js_recording *recording = &sides->recordings[side];
        if (!record(recording, runtime, &methods[side], 1, error))
            return false;
        diff->labels[side] =
            js_arena_format(&recording->snapshot.arena, "%s at 0x%" PRIx64,
                            js_method_identity(methods[side])->name, methods[side]->code.start);
        if (!diff->labels[side])
            return js_fail_memory(error);
    }
    return true;
}

/* Side B is the target: the methods that are named, else a debugger's current one, else all. */
static bool open_file_and_target(js_sides *sides, js_invocation *invocation, js_runtime *runtime,
                                 js_diff *diff, js_error *error) {
    const char *path = invocation->operands[0], *method = invocation->operands[1];
    js_recording *recording = &sides->recordings[JS_SIDE_B];
    diff->labels[JS_SIDE_B] = target_label;
    sides->names_methods = diff->b_is_partial = method || invocation->in_debugger;
    if (!sides->names_methods)
        return open_file(sides, JS_SIDE_A, path, NULL, diff, error) &&
               js_recording_begin(recording, runtime, error) && js_recording_add_all(recording, false, error);
    if (!method) {
        js_method *selected;
        return find_selected(invocation, &selected, error) &&
               open_file(sides, JS_SIDE_A, path, NULL, diff, error) &&
               record(recording, runtime, &selected, 1, error);
    }
    JS_AUTO_FREE js_methods methods = {0};
    return open_file(sides, JS_SIDE_A, path, method, diff, error) &&
           js_runtime_match(runtime, method, &methods, error) &&
           record(recording, runtime, methods.items, methods.count, error);
}

static bool is_file(const js_invocation *invocation, size_t index) {
    struct stat status;
    const char *operand = index < invocation->operand_count ? invocation->operands[index] : "";
    return (stat(operand, &status) == 0 && S_ISREG(status.st_mode)) || strchr(operand, '/');
}

bool js_sides_open(js_sides *sides, js_invocation *invocation, const char *tier, js_diff *diff,
                   js_error *error) {
    for (unsigned side = 0; side < JS_SIDES; side++)
        diff->sides[side] = &sides->recordings[side].snapshot;
    size_t count = invocation->operand_count;
    if (tier && (count > 1 || is_file(invocation, 0)))
        return js_fail(error, JS_USAGE, "--tier compares the bodies of one method in a process or a core");
    bool has_target = js_invocation_has_target(invocation);
    if (count > JS_SIDES || is_file(invocation, 1) ||
        (!has_target && (count == JS_SIDES || !invocation->in_debugger))) {
        if (count < JS_SIDES || (has_target && !invocation->in_debugger))
            return js_fail(error, JS_USAGE, "give two things to compare; see 'jitscope asmdiff --help'");
        diff->method = invocation->operands[JS_SIDES];
        sides->names_methods = diff->method != NULL;
        return open_file(sides, JS_SIDE_A, invocation->operands[0], diff->method, diff, error) &&
               open_file(sides, JS_SIDE_B, invocation->operands[1], diff->method, diff, error);
    }
    js_runtime *runtime = js_invocation_runtime(invocation, error);
    if (!runtime)
        return false;
    return is_file(invocation, 0) ? open_file_and_target(sides, invocation, runtime, diff, error)
                                  : open_two_methods(sides, invocation, runtime, tier, diff, error);
}

bool js_sides_add_reruns(js_sides *sides, const js_option_list *paths, js_diff *diff, js_error *error) {
    for (size_t i = 0; i < paths->count; i++) {
        if (!js_vector_push(&sides->reruns, (js_snapshot){0}))
            return js_fail_memory(error);
        if (!js_snapshot_load(paths->items[i], &sides->reruns.items[i], error))
            return false;
    }
    diff->reruns = sides->reruns.items;
    diff->rerun_count = sides->reruns.count;
    return true;
}
