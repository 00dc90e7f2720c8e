/* Steps through a core's first thread with the public API, for the benchmark to count the instructions.
 *
 *     ia64_walk CORE PROGRAM cached|uncached */
#include "target/core_file.h"
#include "unwind/ia64/linux_thread.h"
#include "unwind/ia64/walk.h"

#include <stdio.h>

static bool count_steps(js_target *target, const js_ia64_host *host, bool cached, js_error *error) {
    const js_threads *threads = js_target_threads(target, error);
    js_ia64_unwinder *unwinder = threads ? js_ia64_create(host, error) : NULL;
    if (!unwinder)
        return false;
    js_ia64_reset_cache(unwinder, cached);
    js_ia64_outcome outcome = JS_IA64_FAILED;
    if (js_ia64_start_thread(unwinder, &threads->items[0], error))
        do
            outcome = js_ia64_step(unwinder, error);
        while (outcome == JS_IA64_STEPPED);
    printf("%zu\n", js_ia64_get_frame(unwinder)->level + 1);
    js_ia64_destroy(unwinder);
    return outcome == JS_IA64_OUTERMOST;
}

int main(int count, char **arguments) {
    js_error error = {.message = "usage: ia64_walk CORE PROGRAM cached|uncached"};
    js_target *target = count == 4 ? js_core_file_open(arguments[1], arguments[2], NULL, &error) : NULL;
    js_ia64_walker *walker = target ? js_ia64_walker_create(target, &error) : NULL;
    bool done = walker &&
                count_steps(target, js_ia64_walker_host(walker), strcmp(arguments[3], "cached") == 0, &error);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    js_ia64_walker_destroy(walker);
    js_target_destroy(target);
    return !done;
}
