#include "control/late_undo.h"

#include "target/proc_status.h"
#include "target/process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>

static bool write_directly(void *memory, uint64_t address, const void *bytes, size_t size) {
    return pwrite(*(const int *)memory, bytes, size, (off_t)address) == (ssize_t)size;
}

/* One that was stopped on its way to a signal would lose that by making a call. 0 if there is none. */
static int thread_to_borrow(js_target *target) {
    const js_threads *threads = js_target_threads(target, NULL);
    siginfo_t stop;
    for (size_t i = 0; threads && i < threads->count; i++)
        if (ptrace(PTRACE_GETSIGINFO, (int)threads->items[i].tid, NULL, &stop) == 0 &&
            stop.si_code >> 8 == PTRACE_EVENT_STOP)
            return (int)threads->items[i].tid;
    return 0;
}

static bool undo_in(js_target *held, js_changes *changes, js_error *error) {
    char path[64];
    int tid = thread_to_borrow(held);
    snprintf(path, sizeof path, "/proc/%d/mem", tid);
    JS_AUTO_CLOSE int memory = open(path, O_WRONLY | O_CLOEXEC);
    if (memory < 0)
        return js_fail(error, JS_SYSTEM, "no thread of the process could be stopped");
    const js_changes usual = *changes;
    changes->host = &(js_host){.context = &memory, .write_memory = write_directly};
    changes->target = held;
    changes->tid = tid;
    bool undone = js_changes_undo(changes, error);
    changes->host = usual.host;
    changes->target = usual.target;
    return undone;
}

bool js_changes_undo_late(js_changes *changes, int pid, js_error *error) {
    if (!js_changes_remain(changes) || js_proc_status_number(pid, "TracerPid", 10))
        return true;
    js_target *held = js_process_attach(pid, NULL, error);
    bool undone = held && undo_in(held, changes, error);
    js_target_destroy(held);
    js_changes_deinit(changes);
    return undone;
}
