/* usage: near_diff A B
 *
 * Gives the methods that two snapshots share to the built libcoredistools.so, as SuperPMI would. Prints how
 * many there were, how many are equal if any two numbers may match, how many if none may, and how many pairs
 * of instructions the first pass compared. */
#include "diff/diff.h"
#include "jitscope/coredistools.h"
#include "support/text.h"

#include <dlfcn.h>
#include <stdio.h>

typedef __typeof__(NearDiffCodeBlocks) near_diff_function;

static void stay_quiet(const char *format, ...) {
    (void)format;
}

static bool accept_any(const void *data, size_t offset, size_t length, uint64_t left, uint64_t right) {
    (void)data, (void)offset, (void)length, (void)left, (void)right;
    return true;
}

/* The code before any data. */
static size_t code_size(const js_body *body) {
    return body->gap_count ? body->gaps[0].offset : body->code.size;
}

static size_t count_equal(const js_diff *diff, near_diff_function *near_diff, const CorAsmDiff *differ,
                          size_t *instructions) {
    size_t equal = 0;
    for (const js_diff_entry *entry = diff->entries.items; entry < diff->entries.items + diff->entries.count;
         entry++) {
        const js_body *a = entry->bodies[JS_SIDE_A], *b = entry->bodies[JS_SIDE_B];
        if (a && b &&
            near_diff(differ, NULL, (const uint8_t *)a->address, a->code.data, code_size(a),
                      (const uint8_t *)b->address, b->code.data, code_size(b))) {
            equal++;
            *instructions += entry->instruction_counts[JS_SIDE_A];
        }
    }
    return equal;
}

/* The benchmark counts the instructions that run inside this function. */
__attribute__((noinline)) static size_t permissive_pass(const js_diff *diff, near_diff_function *near_diff,
                                                        const CorAsmDiff *differ, size_t *instructions) {
    return count_equal(diff, near_diff, differ, instructions);
}

int main(int count, char **arguments) {
    JS_AUTO_SNAPSHOT a = {0};
    JS_AUTO_SNAPSHOT b = {0};
    JS_CLEANUP(js_diff_deinit) js_diff diff = {.sides = {&a, &b}, .labels = {"A", "B"}};
    js_error error = {.message = "usage: near_diff A B"};
    if (count != 3 || !js_snapshot_load(arguments[1], &a, &error) ||
        !js_snapshot_load(arguments[2], &b, &error) || !js_diff_run(&diff, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    JS_AUTO_BUFFER path = {0};
    js_buffer_printf(&path, "%.*s../lib/libcoredistools.so", (int)(js_path_base(arguments[0]) - arguments[0]),
                     arguments[0]);
    void *library = dlopen(js_buffer_text(&path), RTLD_NOW);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        return 2;
    }
    __typeof__(NewDiffer) *new_differ = dlsym(library, "NewDiffer");
    __typeof__(FinishDiff) *finish = dlsym(library, "FinishDiff");
    near_diff_function *near_diff = dlsym(library, "NearDiffCodeBlocks");
    const PrintControl quiet = {stay_quiet, stay_quiet, stay_quiet, stay_quiet};
    CorAsmDiff *permissive = new_differ(Target_X64, &quiet, accept_any);
    CorAsmDiff *strict = new_differ(Target_X64, &quiet, NULL);

    size_t instructions = 0, unused = 0;
    size_t equal = permissive_pass(&diff, near_diff, permissive, &instructions);
    size_t one_sided = diff.totals.verdicts[JS_VERDICT_ONLY_A] + diff.totals.verdicts[JS_VERDICT_ONLY_B];
    printf("%zu %zu %zu %zu\n", diff.entries.count - one_sided, equal,
           count_equal(&diff, near_diff, strict, &unused), instructions);
    finish(permissive);
    finish(strict);
    return 0;
}
