#include "cli/allocator.h"

#include "command/command.h"
#include "support/file.h"
#include "support/shortage.h"

#include <dlfcn.h>
#include <signal.h>

/* A sanitizer has to be the first to see each allocation. */
#ifndef JS_HAS_SANITIZER
JS_API void *malloc(size_t size) {
    static void *(*next)(size_t);
    if (!next)
        next = dlsym(RTLD_NEXT, "malloc");
    return js_shortage_if_null(next(size));
}

JS_API void *calloc(size_t nmemb, size_t size) {
    static void *(*next)(size_t, size_t);
    /* Before glibc 2.34 dlsym calls calloc, and does without. */
    static volatile bool has_asked;
    if (!has_asked) {
        has_asked = true;
        next = dlsym(RTLD_NEXT, "calloc");
    }
    return next ? js_shortage_if_null(next(nmemb, size)) : NULL;
}

JS_API void *realloc(void *ptr, size_t size) {
    static void *(*next)(void *, size_t);
    if (!next)
        next = dlsym(RTLD_NEXT, "realloc");
    return size ? js_shortage_if_null(next(ptr, size)) : next(ptr, size);
}
#endif

static void end_if_short(int number) {
    static const uint8_t message[] = "jitscope: out of memory, and a library cannot go on\n";
    if (js_shortage_count()) {
        js_file_write_all(STDERR_FILENO, (js_bytes){message, sizeof message - 1});
        _exit(JS_EXIT_ERROR);
    }
    raise(number);
}

void js_allocator_catch_crashes(void) {
    static const int crashes[] = {SIGSEGV, SIGABRT};
    for (size_t i = 0; i < JS_COUNT(crashes); i++) {
        struct sigaction action;
        if (sigaction(crashes[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(crashes[i], &(struct sigaction){.sa_handler = end_if_short, .sa_flags = SA_RESETHAND},
                      NULL);
    }
}
