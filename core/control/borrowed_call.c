#include "control/borrowed_call.h"

#include "target/native.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

typedef struct user_regs_struct registers;

#ifdef __aarch64__

static const uint8_t system_call[] = {0x01, 0x00, 0x00, 0xd4};

/* The kernel has already set the thread up to repeat a call that it was in. */
static void prepare_mprotect(registers *call, uint64_t pc, uint64_t start, uint64_t size, int protection) {
    call->pc = pc;
    call->regs[8] = SYS_mprotect;
    call->regs[0] = start;
    call->regs[1] = size;
    call->regs[2] = protection;
}

static uint64_t pc_of(const registers *call) {
    return call->pc;
}

static int result_of(const registers *call) {
    return (int)call->regs[0];
}

#else

static const uint8_t system_call[] = {0x0f, 0x05};

static void prepare_mprotect(registers *call, uint64_t pc, uint64_t start, uint64_t size, int protection) {
    call->rip = pc;
    call->rax = SYS_mprotect;
    call->orig_rax = UINT64_MAX; /* so that the kernel does not restart a call that the thread was in */
    call->rdi = start;
    call->rsi = size;
    call->rdx = protection;
}

static uint64_t pc_of(const registers *call) {
    return call->rip;
}

static int result_of(const registers *call) {
    return (int)call->rax;
}

#endif

static bool transfer(enum __ptrace_request request, int tid, registers *values) {
    return ptrace(request, tid, (long)NT_PRSTATUS, &(struct iovec){values, sizeof *values}) == 0;
}

/* The C library's syscall() has the instruction within its first few. */
static bool find_instruction(js_target *target, uint64_t *address, js_error *error) {
    uint8_t code[64];
    uint64_t function;
    const uint8_t *found = NULL;
    if (js_native_export(target, "syscall", &function) &&
        js_target_read(target, function, code, sizeof code, NULL))
        found = memmem(code, sizeof code, system_call, sizeof system_call);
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
    registers saved;
    siginfo_t signal;
    uint64_t instruction, mask, all_but_trap = ~(UINT64_C(1) << (SIGTRAP - 1));
    if (!find_instruction(target, &instruction, error))
        return false;
    if (!transfer(PTRACE_GETREGSET, tid, &saved) || ptrace(PTRACE_GETSIGMASK, tid, sizeof mask, &mask) != 0)
        return js_fail_errno(error, "cannot borrow thread %d", tid);
    bool has_signal = ptrace(PTRACE_GETSIGINFO, tid, NULL, &signal) == 0, was_stopping = false;

    registers call = saved;
    prepare_mprotect(&call, instruction, start, size, protection);
    bool has_run = ptrace(PTRACE_SETSIGMASK, tid, sizeof mask, &all_but_trap) == 0 &&
                   transfer(PTRACE_SETREGSET, tid, &call) && step_once(tid, &was_stopping) &&
                   transfer(PTRACE_GETREGSET, tid, &call) && pc_of(&call) != instruction;

    transfer(PTRACE_SETREGSET, tid, &saved);
    ptrace(PTRACE_SETSIGMASK, tid, sizeof mask, &mask);
    if (has_signal)
        ptrace(PTRACE_SETSIGINFO, tid, NULL, &signal);
    if (was_stopping)
        syscall(SYS_tkill, tid, SIGSTOP);
    if (!has_run)
        return js_fail(error, JS_SYSTEM, "thread %d could not make a system call", tid);
    errno = -result_of(&call);
    return errno == 0 || js_fail_errno(error, "mprotect failed in the process");
}
