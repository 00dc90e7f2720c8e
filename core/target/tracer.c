#include "target/tracer.h"

#include "support/map.h"
#include "support/text.h"
#include "target/proc_status.h"
#include "target/refusal.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>

/* A thread in an uninterruptible wait cannot stop, and must not keep the others waiting for long. */
enum { POLL_MICROSECONDS = 50, PATIENCE_SECONDS = 2 };

bool js_list_tids(int pid, js_tids *tids, js_error *error) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT ? js_fail(error, JS_NOT_FOUND, "there is no process %d", pid)
                               : js_fail_errno(error, "cannot list the threads of process %d", pid);
    bool listed = true;
    for (const struct dirent *entry; listed && (entry = readdir(folder));) {
        int tid = (int)strtol(entry->d_name, NULL, 10);
        listed = tid <= 0 || js_vector_push(tids, tid);
    }
    closedir(folder);
    return listed || js_fail_memory(error);
}

/* WNOWAIT leaves a pending signal with the thread, where it survives our death. */
static bool peek_stop(int tid, siginfo_t *stop) {
    *stop = (siginfo_t){0};
    return waitid(P_PID, tid, stop, WSTOPPED | WEXITED | WNOWAIT | WNOHANG | __WALL) != 0 || stop->si_pid;
}

static time_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec;
}

static bool stop_new_threads(int pid, js_map *seen, js_tids *held, time_t deadline, js_error *error) {
    JS_AUTO_FREE js_tids tids = {0};
    if (!js_list_tids(pid, &tids, error))
        return false;
    size_t first = held->count;
    for (size_t i = 0; i < tids.count; i++) {
        int tid = tids.items[i];
        if (js_map_get(seen, tid))
            continue;
        if (!js_map_put(seen, tid, held) || !js_vector_reserve(held, held->count + 1))
            return js_fail_memory(error);
        if (ptrace(PTRACE_SEIZE, tid, NULL, NULL) == 0) {
            held->items[held->count++] = tid;
            ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
        } else if (!js_thread_is_exiting(tid)) {
            return js_fail_refused(pid, tid, error);
        }
    }
    siginfo_t stop;
    for (size_t i = first; i < held->count; i++)
        while (!peek_stop(held->items[i], &stop) && now() <= deadline)
            usleep(POLL_MICROSECONDS);
    return true;
}

bool js_tracer_stop(int pid, js_tids *held, js_error *error) {
    JS_CLEANUP(js_map_deinit) js_map seen = {0};
    time_t deadline = now() + PATIENCE_SECONDS;
    /* A thread can start another before it stops. */
    for (size_t before = SIZE_MAX; before != seen.count;) {
        before = seen.count;
        if (!stop_new_threads(pid, &seen, held, deadline, error))
            return false;
    }
    return held->count || js_fail(error, JS_NOT_FOUND, "process %d has exited", pid);
}

void js_tracer_release(js_tids *held) {
    for (size_t i = 0; i < held->count; i++) {
        siginfo_t stop;
        peek_stop(held->items[i], &stop);
        /* A larger status is a ptrace event rather than a signal on its way. */
        long signal = stop.si_code == CLD_TRAPPED && stop.si_status < NSIG ? stop.si_status : 0;
        ptrace(PTRACE_DETACH, held->items[i], NULL, signal);
    }
    free(held->items);
    *held = (js_tids){0};
}

void js_tracer_registers(const js_cpu *cpu, int tid, js_registers *registers) {
    uint64_t words[64];
    struct iovec set = {words, sizeof words};
    if (ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS, &set) != 0)
        set.iov_len = 0;
    js_registers_from_kernel(cpu, (js_bytes){(const uint8_t *)words, set.iov_len}, registers);
}
