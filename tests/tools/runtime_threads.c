/* runtime_threads PID: prints how many of a process's threads are matched with a record of CoreCLR's. */
#include "runtime/coreclr/coreclr.h"
#include "target/process.h"

#include <stdio.h>

int main(int argc, char **argv) {
    js_error error = {0};
    js_target *target = argc == 2 ? js_process_attach((int)strtol(argv[1], NULL, 10), NULL, &error) : NULL;
    js_runtime *runtime = target ? js_runtime_detect(target, &error) : NULL;
    const js_threads *threads = runtime ? js_target_threads(target, &error) : NULL;
    size_t matched = 0;
    for (size_t i = 0; threads && i < threads->count; i++)
        matched += js_coreclr_thread(js_coreclr_of(runtime), threads->items[i].tid) != 0;
    if (threads)
        printf("%zu\n", matched);
    else
        fprintf(stderr, "%s\n", error.message);
    js_runtime_destroy(runtime);
    js_target_destroy(target);
    return threads ? 0 : 2;
}
