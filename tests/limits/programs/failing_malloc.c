/* Preloaded into a program, makes its allocations fail, those of its libraries too. They count from 1.
 *
 *   FAIL_FIRST, FAIL_LAST   the range of allocations that fail; the fragile libraries' are spared after the
 * first ALLOCATION_LOG          a file that gets a line for each allocation: a hash of the calls that led to
 * it, and
 *                           "!" if it is a fragile library's
 *   SHOW                    if set, the calls that led to the first failure, and to a crash, are printed
 *
 * The programs that it starts are left alone. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CALLERS = 9, SHOWN_CALLERS = 14, HIGH_DESCRIPTOR = 500 };

static unsigned long count, first, last;
static int log_file = -1;
static pid_t watched;

static unsigned long setting(const char *name) {
    const char *value = getenv(name);
    return value ? strtoul(value, NULL, 10) : 0;
}

static void show_callers(int signal) {
    void *callers[SHOWN_CALLERS];
    if (write(STDERR_FILENO, "--\n", 3) > 0)
        backtrace_symbols_fd(callers, backtrace(callers, SHOWN_CALLERS), STDERR_FILENO);
    if (signal)
        _exit(1);
}

__attribute__((constructor)) static void start(void) {
    first = setting("FAIL_FIRST");
    last = setting("FAIL_LAST");
    const char *log_path = getenv("ALLOCATION_LOG");
    if (log_path) {
        int opened = open(log_path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
        log_file = fcntl(opened, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
        close(opened);
    }
    if (getenv("SHOW")) {
        signal(SIGSEGV, show_callers);
        signal(SIGABRT, show_callers);
    }
    /* The first backtrace loads the unwinder, which allocates. */
    backtrace(&(void *){0}, 1);
    unsetenv("LD_PRELOAD");
    watched = getpid();
}

/* These neither report every failure nor survive it. */
static bool is_in_fragile_library(void) {
    static const char *const fragile[] = {"/libdw", "/libelf", "/libcapstone", "/libpopt", "/libstdc++"};
    void *callers[CALLERS];
    struct dl_find_object object;
    for (int i = 0, depth = backtrace(callers, CALLERS); i < depth; i++) {
        const char *path = _dl_find_object(callers[i], &object) == 0 ? object.dlfo_link_map->l_name : "";
        for (size_t j = 0; j < sizeof fragile / sizeof *fragile; j++)
            if (strstr(path, fragile[j]))
                return true;
    }
    return false;
}

static void log_callers(void) {
    void *callers[CALLERS];
    uint64_t hash = 0;
    for (int i = backtrace(callers, CALLERS); i-- > 0;)
        hash = hash * 1000003 + (uintptr_t)callers[i];
    char line[24];
    if (write(log_file, line,
              snprintf(line, sizeof line, "%lx%s\n", hash, is_in_fragile_library() ? "!" : "")) < 0)
        abort();
}

static bool fail(void) {
    if (count == first && getenv("SHOW"))
        show_callers(0);
    errno = ENOMEM;
    return true;
}

static bool must_fail(void) {
    if (!watched || watched != getpid())
        return false;
    if (log_file >= 0)
        log_callers();
    count++;
    return count >= first && count <= last && (count == first || !is_in_fragile_library()) && fail();
}

void *malloc(size_t size) {
    static void *(*next)(size_t);
    next = next ? next : dlsym(RTLD_NEXT, "malloc");
    return must_fail() ? NULL : next(size);
}

void *calloc(size_t items, size_t size) {
    static void *(*next)(size_t, size_t);
    next = next ? next : dlsym(RTLD_NEXT, "calloc");
    return must_fail() ? NULL : next(items, size);
}

void *realloc(void *block, size_t size) {
    static void *(*next)(void *, size_t);
    next = next ? next : dlsym(RTLD_NEXT, "realloc");
    return must_fail() ? NULL : next(block, size);
}
