#include "control/borrowed_call.h"

#ifdef __x86_64__

#include "target/native.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>

/* The C library's syscall() has the instruction within its first few. */
static bool find_instruction(js_target *target, uint64_t *address, js_error *error) {
    uint8_t code[64];
    uint64_t function;
    const uint8_t *found = NULL;
    if (js_native_export(target, "syscall", &function) &&
        js_target_read(target, function, code, sizeof code, NULL))
        found = memmem(code, sizeof code, "\x0f\x05", 2);
    if (!found)
        return js_fail(error, JS_UNSUPPORTED, "the process has no C library to make a system call with");
    *address = function + (found - code);
    return true;
}

/* SIGSTOP cannot be blocked. One that was on its way is the debugger's, and is sent again. */
static bool step_once(int tid, bool *was_stopping) {
    for (int status;; *was_stopping = true) {
        if (ptrace(PTRACE_SINGLESTEP, tid, NULL, NULL) != 0)
            return false;
        while (waitpid(tid, &status, __WALL) < 0)
            if (errno != EINTR)
                return false;
        if (!WIFSTOPPED(status) || WSTOPSIG(status) != SIGSTOP)
            return WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP;
    }
}

bool js_borrowed_mprotect(js_target *target, int tid, uint64_t start, uint64_t size, int protection,
                          js_error *error) {
    struct user_regs_struct saved;
    siginfo_t signal;
    uint64_t instruction, mask, all_but_trap = ~(UINT64_C(1) << (SIGTRAP - 1));
    if (!find_instruction(target, &instruction, error))
        return false;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &saved) != 0 ||
        ptrace(PTRACE_GETSIGMASK, tid, sizeof mask, &mask) != 0)
        return js_fail_errno(error, "cannot borrow thread %d", tid);
    bool has_signal = ptrace(PTRACE_GETSIGINFO, tid, NULL, &signal) == 0, was_stopping = false;

    struct user_regs_struct call = saved;
    call.rip = instruction;
    call.rax = SYS_mprotect;
    call.orig_rax = UINT64_MAX; /* so that the kernel does not restart a call that the thread was in */
    call.rdi = start;
    call.rsi = size;
    call.rdx = protection;
    bool has_run = ptrace(PTRACE_SETSIGMASK, tid, sizeof mask, &all_but_trap) == 0 &&
                   ptrace(PTRACE_SETREGS, tid, NULL, &call) == 0 && step_once(tid, &was_stopping) &&
                   ptrace(PTRACE_GETREGS, tid, NULL, &call) == 0 && call.rip != instruction;

    ptrace(PTRACE_SETREGS, tid, NULL, &saved);
    ptrace(PTRACE_SETSIGMASK, tid, sizeof mask, &mask);
    if (has_signal)
        ptrace(PTRACE_SETSIGINFO, tid, NULL, &signal);
    if (was_stopping)
        syscall(SYS_tkill, tid, SIGSTOP);
    if (!has_run)
        return js_fail(error, JS_SYSTEM, "thread %d could not make a system call", tid);
    errno = -(int)call.rax;
    return call.rax == 0 || js_fail_errno(error, "mprotect failed in the process");
}

#else

bool js_borrowed_mprotect(js_target *target, int tid, uint64_t start, uint64_t size, int protection,
                          js_error *error) {
    (void)target, (void)tid, (void)start, (void)size, (void)protection;
    return js_fail(error, JS_UNSUPPORTED, "only an x86-64 process can be made to call mprotect");
}

#endif
