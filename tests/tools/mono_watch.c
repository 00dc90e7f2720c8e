/* usage: mono_watch COMMAND...
 *
 * Runs Mono as a debugger would to set breakpoints. It prints "code NAME" for each method that is announced,
 * "image" for each announcement of an AOT image, and "assembly FILE" when one is first listed. It fails if
 * the code that it was told of is not what the runtime has by the next announcement. */
#include "runtime/watch.h"
#include "target/native.h"
#include "target/process.h"
#include "tracee.h"

#include <err.h>
#include <stdio.h>

extern const js_runtime_ops js_runtime_mono;

/* False once the program has ended. */
static bool run_to(tracee *thread, js_target *target, uint64_t address) {
    tracee_break_at(thread, address);
    int signal = tracee_continue(thread, NULL);
    while (signal && signal != SIGTRAP)
        signal = tracee_continue(thread, &thread->signal);
    js_target_invalidate(target);
    return signal;
}

static bool print_new_assembly(void *seen, uint64_t handle, js_assembly *assembly, js_error *error) {
    if (!js_map_get(seen, handle))
        printf("assembly %s\n", assembly->file_name);
    return js_map_put(seen, handle, assembly) || js_fail_memory(error);
}

static void confirm(js_runtime *runtime, const js_code *told) {
    js_error error = {.message = "it differs"};
    js_method *method = js_runtime_method_at(runtime, told->start, &error);
    if (!method || method->code.size != told->size ||
        memcmp(method->code.private, told->private, sizeof told->private) != 0)
        errx(1, "the code announced at 0x%" PRIx64 ": %s", told->start, error.message);
    printf("code %s\n", js_method_identity(method)->name);
}

static void print_image(js_runtime *runtime) {
    JS_AUTO_FREE js_methods found = {0};
    bool has_main = js_runtime_match(runtime, "Main", &found, NULL);
    printf("image with %s\n", has_main ? js_method_identity(found.items[0])->name : "no Main");
}

int main(int argc, char **argv) {
    const js_watch_ops *watch = js_runtime_mono.watch;
    js_error error = {.message = "usage: mono_watch COMMAND..."};
    static tracee thread;
    if (argc < 2)
        errx(2, "%s", error.message);
    tracee_launch(&thread, argv + 1);
    uint64_t address;
    js_target *target = js_process_observe(thread.pid, NULL, &error);
    if (!target || !js_native_export(target, watch->started_function, &address) ||
        !run_to(&thread, target, address))
        errx(2, "Mono did not start");
    js_runtime *runtime = js_runtime_detect(target, &error);
    if (!runtime || !watch->hook(runtime, &address, &error))
        errx(2, "%s", error.message);

    js_map seen = {0};
    js_news news = {0};
    while (run_to(&thread, target, address)) {
        if (news.kind == JS_NEWS_CODE)
            confirm(runtime, &news.code);
        if (!watch->news(runtime, &thread.registers, &news, &error) ||
            (news.kind != JS_NEWS_NONE && !watch->assemblies(runtime, print_new_assembly, &seen, &error)))
            errx(2, "%s", error.message);
        if (news.kind == JS_NEWS_ASSEMBLY)
            print_image(runtime);
    }
    js_map_deinit(&seen);
    js_runtime_destroy(runtime);
    js_target_destroy(target);
    return 0;
}
