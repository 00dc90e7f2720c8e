#include "target/refusal.h"

#include "support/cleanup.h"
#include "target/proc_status.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <sys/stat.h>

/* Root lacks the capability only in a container. */
static const char *privileged_remedy(const js_refusal *facts) {
    return facts->user == 0 ? "give the container the SYS_PTRACE capability (docker run --cap-add SYS_PTRACE)"
                            : "run jitscope with sudo";
}

static void name_cause(const js_refusal *facts, js_error *error) {
    const char *remedy = privileged_remedy(facts);
    bool is_ordinary = !facts->has_capability;
    bool yama_forbids =
        facts->yama == JS_YAMA_ADMINISTRATOR || (facts->yama == JS_YAMA_CHILDREN && !facts->is_our_child);
    if (facts->is_ourself || facts->is_kernel_thread)
        js_error_set(error, JS_USAGE, "it is %s", facts->is_ourself ? "jitscope itself" : "a kernel thread");
    else if (facts->tracer && facts->is_our_child)
        js_error_set(error, JS_SYSTEM, "process %d traces jitscope's children; run jitscope outside it",
                     facts->tracer);
    else if (facts->tracer)
        js_error_set(error, JS_SYSTEM,
                     "it is being debugged by process %d; run the command in that debugger, or detach it",
                     facts->tracer);
    else if (facts->yama == JS_YAMA_NEVER)
        js_error_set(error, JS_SYSTEM,
                     "kernel.yama.ptrace_scope is 3, which forbids it until the next boot; use a core file");
    else if (is_ordinary && facts->owner != facts->user)
        js_error_set(error, JS_SYSTEM, "it belongs to user %u; be that user, or %s", facts->owner, remedy);
    else if (is_ordinary && facts->is_privileged)
        js_error_set(error, JS_SYSTEM, "it has, or once had, privileges that jitscope lacks; %s", remedy);
    else if (is_ordinary && yama_forbids)
        js_error_set(error, JS_SYSTEM,
                     "kernel.yama.ptrace_scope is %d; %s, or run `sudo sysctl kernel.yama.ptrace_scope=0`",
                     (int)facts->yama, remedy);
    else
        js_error_set(error, JS_SYSTEM,
                     "seccomp, AppArmor, SELinux or a user namespace forbids ptrace; in a container, try "
                     "docker run --cap-add SYS_PTRACE --security-opt seccomp=unconfined");
}

bool js_refusal_explain(const js_refusal *facts, js_error *error) {
    name_cause(facts, error);
    return js_fail_within(error, "cannot attach to process %d", facts->pid);
}

static js_yama_scope yama_scope(void) {
    JS_AUTO_CLOSE int file = open("/proc/sys/kernel/yama/ptrace_scope", O_RDONLY | O_CLOEXEC);
    char digit;
    return file >= 0 && read(file, &digit, 1) == 1 ? digit - '0' : JS_YAMA_OFF;
}

/* The files of a process that is not dumpable belong to root. */
static bool is_dumpable(int tid) {
    char path[32];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/mem", tid);
    return stat(path, &status) != 0 || status.st_uid == getuid();
}

bool js_fail_refused(int pid, int tid, js_error *error) {
    enum { DECIMAL = 10, HEXADECIMAL = 16 };
    uint64_t our_capabilities = js_proc_status_number(getpid(), "CapEff", HEXADECIMAL);
    js_refusal facts = {
        .pid = pid,
        .tracer = (int)js_proc_status_number(tid, "TracerPid", DECIMAL),
        .user = getuid(),
        .owner = js_proc_status_number(tid, "Uid", DECIMAL),
        .yama = yama_scope(),
        .is_ourself = pid == getpid(),
        .is_kernel_thread = js_proc_status_number(tid, "Kthread", DECIMAL),
        .is_our_child = (int)js_proc_status_number(tid, "PPid", DECIMAL) == getpid(),
        .is_privileged = !is_dumpable(tid) || js_proc_status_number(tid, "Gid", DECIMAL) != getgid() ||
                         (js_proc_status_number(tid, "CapPrm", HEXADECIMAL) & ~our_capabilities),
        .has_capability = our_capabilities >> CAP_SYS_PTRACE & 1,
    };
    return js_refusal_explain(&facts, error);
}
